package expr

import (
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
)

// terms cuts source at each top-level &&, so that a term reads as its author wrote it.
func terms(env *cel.Env, source string, checked *cel.Ast) (all []string) {
	text := []rune(source)
	start := 0 // cel-go's offsets count characters.
	for _, at := range conjunctions(checked.NativeRep().Expr(), checked.NativeRep().SourceInfo()) {
		// The tree has no trace of parentheses, but the text before an && within them does not parse.
		term := strings.TrimSpace(string(text[start:at]))
		if _, issues := env.Parse(term); issues.Err() == nil {
			all = append(all, term)
			start = at + len("&&")
		}
	}
	if len(all) == 0 {
		return nil
	}
	return append(all, strings.TrimSpace(string(text[start:])))
}

// conjunctions returns, in order, the offset of each && that has only other && operators above it in the tree.
func conjunctions(e ast.Expr, source *ast.SourceInfo) []int {
	place, known := source.GetOffsetRange(e.ID())
	if !known || e.Kind() != ast.CallKind || e.AsCall().FunctionName() != operators.LogicalAnd {
		return nil
	}
	operands := e.AsCall().Args()
	return append(append(conjunctions(operands[0], source), int(place.Start)), conjunctions(operands[1], source)...)
}
