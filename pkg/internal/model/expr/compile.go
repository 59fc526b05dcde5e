package expr

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/ext"
	"github.com/google/cel-go/interpreter"
	"k8s.io/utils/lru"
)

const (
	// sourceLimit is the greatest length of an expression, in characters.
	sourceLimit = 20_000
	// cacheSize bounds the cache of programs, because templates make a new expression for each unit.
	cacheSize = 4096
)

// A program is a compiled expression.
type program struct {
	cel.Program
	// names are the identifiers that the expression reads.
	names []string
	// terms are the operands of the expression's top-level &&, if it has such an operator.
	terms []string
}

var programs = sync.OnceValue(func() *lru.Cache { return lru.New(cacheSize) })

var environment = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(append(slices.Concat(clusterFunctions(), promqlFunction(), weighing()),
		cel.Variable("object", cel.DynType),
		cel.Variable("unit", cel.DynType),
		cel.Variable("values", cel.MapType(cel.StringType, cel.DynType)),
		cel.Variable("version", cel.StringType),
		cel.Variable("from", cel.StringType),
		cel.Variable("now", cel.TimestampType),
		cel.CrossTypeNumericComparisons(true),
		cel.ParserExpressionSizeLimit(sourceLimit),
		cel.OptionalTypes(),
		ext.Strings(),
		ext.Lists(),
		ext.Sets(),
	)...)
})

// Check reports whether source compiles, and could be true or false.
func Check(source string) error {
	_, err := compile(source)
	return err
}

// Reads reports whether source compiles and reads the variable.
func Reads(source, variable string) bool {
	p, err := compile(source)
	return err == nil && slices.Contains(p.names, variable)
}

func compile(source string) (*program, error) {
	if cached, ok := programs().Get(source); ok {
		return cached.(*program), nil
	}
	p, err := build(source)
	if err == nil {
		programs().Add(source, p)
	}
	return p, err
}

func build(source string) (*program, error) {
	if strings.TrimSpace(source) == "" {
		return nil, errors.New("the expression is empty; write a condition, such as object.status.ready")
	}
	env, err := environment()
	if err != nil {
		return nil, err
	}
	ast, issues := env.Compile(source)
	if issues.Err() != nil {
		return nil, firstIssue(issues)
	}
	if t := ast.OutputType(); !t.IsAssignableType(cel.BoolType) {
		return nil, notACondition(t.String())
	}
	p := &program{names: freeNames(ast), terms: terms(env, source, ast)}
	p.Program, err = env.Program(ast, append(costOptions(ast),
		cel.InterruptCheckFrequency(100),
		cel.OptimizeRegex(interpreter.MatchesRegexOptimization),
	)...)
	return p, err
}

// firstIssue returns the first issue as an error. It leaves out the issues that follow from the first, and cel-go's
// drawing of the place.
func firstIssue(issues *cel.Issues) error {
	first := issues.Errors()[0]
	message, _, _ := strings.Cut(strings.TrimSuffix(first.Message, " (in container '')"), " expecting {")
	remedy := "correct the expression"
	if strings.HasPrefix(message, "undeclared reference") || strings.Contains(message, "overload for 'list'") {
		remedy = "CEL sees object, unit, values, version, from, now, " +
			"get(apiVersion, kind, namespace, name), list(apiVersion, kind, namespace) and promql(query)"
	}
	if first.Location.Line() < 1 {
		return fmt.Errorf("bad CEL: %s; %s", message, remedy)
	}
	return fmt.Errorf("bad CEL at %d:%d: %s; %s", first.Location.Line(), first.Location.Column()+1, message, remedy)
}

func notACondition(typeName string) error {
	return fmt.Errorf("the expression gives a %s, not true or false; compare it with something", typeName)
}
