package expr

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
)

// ErrUnknown marks a condition that depends on a query with no usable answer. The condition is neither true nor false.
var ErrUnknown = errors.New("unknown")

// Metrics returns the one number that a PromQL query gives.
type Metrics func(ctx context.Context, query string) (float64, error)

// metricsVariable is a name that cannot be written in CEL, like clusterVariable.
const metricsVariable = "@metrics"

var metricsType = cel.OpaqueType("metrics")

// queries serves promql for one evaluation. It keeps each answer, so a repeated query gets the same answer.
type queries struct {
	// Val is never called: it only lets queries pass through CEL as a value.
	ref.Val
	ctx     context.Context
	ask     Metrics
	answers map[string]float64
	// values has the answers in the order in which they were asked for.
	values []string
	// operands has the values that went into the queries.
	operands []string
	// err is the first failure. CEL might ignore it, as it does when one side of || fails and the other is true.
	err error
}

func (*queries) Type() ref.Type { return metricsType }

// Queries reports whether source compiles and calls promql.
func Queries(source string) bool { return Reads(source, metricsVariable) }

// promqlFunction declares promql. Its macro passes each operand of a + separately, and says of each operand whether the
// author wrote it as a literal.
func promqlFunction() []cel.EnvOption {
	expand := func(f cel.MacroExprFactory, _ ast.Expr, args []ast.Expr) (ast.Expr, *common.Error) {
		pieces := operands(f, args[0])
		written := make([]ast.Expr, len(pieces))
		for i, piece := range pieces {
			written[i] = f.NewLiteral(types.Bool(piece.Kind() == ast.LiteralKind))
		}
		return f.NewMemberCall("promql", f.NewIdent(metricsVariable), f.NewList(pieces...), f.NewList(written...)), nil
	}
	call := func(args ...ref.Val) ref.Val {
		var pieces []piece
		for i := range args[1].(traits.Lister).Size().(types.Int) {
			text, isText := args[1].(traits.Lister).Get(i).ConvertToType(types.StringType).(types.String)
			if !isText {
				return types.NewErr("a part of promql's query is no text or number")
			}
			pieces = append(pieces, piece{string(text), args[2].(traits.Lister).Get(i) == types.True})
		}
		return args[0].(*queries).answer(pieces)
	}
	// The result is dyn, so that it can be compared with 0 as well as with 0.0.
	overload := cel.MemberOverload("metrics_promql",
		[]*cel.Type{metricsType, cel.ListType(cel.DynType), cel.ListType(cel.BoolType)}, cel.DynType, cel.FunctionBinding(call))
	return []cel.EnvOption{
		cel.Variable(metricsVariable, metricsType),
		cel.Macros(cel.GlobalMacro("promql", 1, expand)),
		cel.Function("promql", overload),
	}
}

var formatVerb = regexp.MustCompile(`%[sd]`)

// operands takes apart a chain of +, and a format whose verbs are all %s or %d.
func operands(f cel.MacroExprFactory, e ast.Expr) []ast.Expr {
	if e.Kind() != ast.CallKind {
		return []ast.Expr{e}
	}
	call := e.AsCall()
	if call.FunctionName() == operators.Add {
		return append(operands(f, call.Args()[0]), operands(f, call.Args()[1])...)
	}
	if call.FunctionName() != "format" || !call.IsMemberFunction() || len(call.Args()) != 1 {
		return []ast.Expr{e}
	}
	pattern := unweighed(call.Target())
	list := unweighed(call.Args()[0])
	text, isText := pattern.AsLiteral().(types.String)
	parts := formatVerb.Split(string(text), -1)
	if !isText || list.Kind() != ast.ListKind || len(parts) != list.AsList().Size()+1 ||
		strings.Count(string(text), "%") != len(parts)-1 {
		return []ast.Expr{e}
	}
	pieces := []ast.Expr{f.NewLiteral(types.String(parts[0]))}
	for i, value := range list.AsList().Elements() {
		pieces = append(pieces, f.NewCall("string", value), f.NewLiteral(types.String(parts[i+1])))
	}
	return pieces
}

func (q *queries) answer(pieces []piece) ref.Val {
	for _, p := range pieces {
		q.operands = append(q.operands, p.text)
	}
	query, err := joinQuery(pieces)
	if value, known := q.answers[query]; known {
		return types.Double(value)
	}
	var value float64
	switch {
	case err != nil, q.err != nil:
	case q.ask == nil:
		err = errors.New("promql cannot be asked here")
	default:
		value, err = q.ask(q.ctx, query)
	}
	if err != nil && q.err == nil {
		q.err = fmt.Errorf("%w: %s", ErrUnknown, err.Error()) // Not wrapped, or it could pass for an error of the API server.
	}
	if q.err != nil {
		return types.WrapErr(q.err)
	}
	q.answers[query] = value
	q.values = append(q.values, strconv.FormatFloat(value, 'g', 6, 64))
	return types.Double(value)
}

// describe returns the answers, as text to append to a condition in a message.
func (q *queries) describe() string {
	if len(q.values) == 0 {
		return ""
	}
	return " (promql gives " + strings.Join(q.values[:min(len(q.values), 10)], ", ") + ")"
}
