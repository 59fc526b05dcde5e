package expr

import (
	"slices"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
)

// freeNames lists the identifiers of an expression, except for the names of its loop variables.
func freeNames(checked *cel.Ast) []string {
	var names, bound []string
	ast.PreOrderVisit(checked.NativeRep().Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		switch e.Kind() {
		case ast.IdentKind:
			names = append(names, e.AsIdent())
		case ast.ComprehensionKind:
			bound = append(bound, e.AsComprehension().IterVar(), e.AsComprehension().AccuVar())
		}
	}))
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(bound, name) })
}
