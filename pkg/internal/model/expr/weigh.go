package expr

import (
	"fmt"
	"slices"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
)

// cel-go counts a call's cost after the call, and does not look inside values. But [x, x] doubles a value in one
// step, and one comparison of the result may never end. So macros have such calls weigh their operands first.

// weightLimit is for one evaluation. A value weighs 1, and a text 1 more for each 8 bytes.
const weightLimit = 10_000_000

// counterVariable is a name that cannot be written in CEL, like clusterVariable.
const counterVariable = "@scales"

var (
	counterType = cel.OpaqueType("scales")
	errTooHeavy = fmt.Errorf("the expression compares, flattens or formats more than the limit of %d values; "+
		"give it smaller ones", weightLimit)
)

// growth says how a call's work follows from its operands.
type growth int64

const (
	// bySum reads each operand once. bySearch looks for the first operand in the second. byProduct reads the second
	// operand for each part of the first.
	bySum growth = iota
	bySearch
	byProduct
	// bySquare compares each part of its one operand with every other part.
	bySquare
)

var weighedMethods = map[string]growth{
	"flatten": bySum, "format": bySum, "sort": bySum, "split": bySum, "distinct": bySquare,
	"join": byProduct, "replace": byProduct, "indexOf": byProduct, "lastIndexOf": byProduct, "matches": byProduct,
	"contains": byProduct, "equivalent": byProduct, "intersects": byProduct,
}

func weighing() []cel.EnvOption {
	macros := []cel.Macro{
		weighed(operators.Equals, bySum),
		weighed(operators.NotEquals, bySum),
		weighed(operators.In, bySearch),
		weighed("matches", byProduct),
	}
	for name, g := range weighedMethods {
		macros = append(macros, cel.ReceiverVarArgMacro(name, expander(name, g)))
	}
	t := cel.TypeParamType("T")
	call := func(args ...ref.Val) ref.Val {
		return args[0].(*weightCounter).charge(args[1].(types.Int), growth(args[2].(types.Int)), args[3] == types.True, args[4])
	}
	return []cel.EnvOption{
		cel.Variable(counterVariable, counterType),
		cel.Macros(macros...),
		cel.Function(
			"@weigh",
			cel.Overload("weigh", []*cel.Type{counterType, cel.IntType, cel.IntType, cel.BoolType, t}, t, cel.FunctionBinding(call)),
		),
	}
}

func weighed(function string, g growth) cel.Macro {
	return cel.GlobalMacro(function, 2, expander(function, g))
}

func expander(function string, g growth) cel.MacroFactory {
	return func(f cel.MacroExprFactory, target ast.Expr, args []ast.Expr) (ast.Expr, *common.Error) {
		isLiteral := func(e ast.Expr) bool { return e.Kind() == ast.LiteralKind }
		inSets := target != nil && target.Kind() == ast.IdentKind && target.AsIdent() == "sets"
		isMethod := target != nil && !inSets
		operands := slices.Clone(args)
		if isMethod {
			operands = append([]ast.Expr{target}, args...)
		}
		// Comparing with a literal ends at once, and a text's own contains is linear.
		comparesWithLiteral := target == nil && g == bySum && slices.ContainsFunc(args, isLiteral)
		isTextContains := function == "contains" && isMethod
		if comparesWithLiteral || isTextContains || len(operands) == 0 {
			return nil, nil
		}
		site := operands[0].ID()
		for i, e := range operands {
			if i == 0 || function != "matches" || !isLiteral(e) { // A literal pattern is compiled once.
				operands[i] = f.NewCall("@weigh", f.NewIdent(counterVariable),
					f.NewLiteral(types.Int(site)), f.NewLiteral(types.Int(g)), f.NewLiteral(types.Bool(i == 0)), e)
			}
		}
		switch {
		case isMethod:
			return f.NewMemberCall(function, operands[0], operands[1:]...), nil
		case inSets:
			return f.NewMemberCall(function, target, operands...), nil
		}
		return f.NewCall(function, operands...), nil
	}
}

// A weightCounter adds up the weights of the operands in one evaluation.
type weightCounter struct {
	// Val is never called: it only lets a weightCounter pass through CEL as a value.
	ref.Val
	total int64
	// first has the weight of each call's first operand.
	first map[types.Int]int64
}

func (*weightCounter) Type() ref.Type { return counterType }

// charge adds an operand's weight to the total, and returns the operand. It returns an error if the total is then over
// the limit.
func (c *weightCounter) charge(site types.Int, g growth, isFirst bool, operand ref.Val) ref.Val {
	if c.first == nil {
		c.first = map[types.Int]int64{}
	}
	_, isMap := operand.(traits.Mapper)
	list, isList := operand.(traits.Lister)
	var weight int64
	switch {
	case g == bySearch && !isFirst && isMap:
	case g == bySearch && !isFirst && isList:
		weight = int64(list.Size().(types.Int)) * c.first[site] / 4
	default:
		weight = weigh(operand, weightLimit-c.total)
	}
	switch {
	case isFirst && g == bySquare && isList:
		weight *= 1 + int64(list.Size().(types.Int))/8
	case isFirst:
		c.first[site] = weight
	case g == byProduct:
		weight *= c.first[site]
	}
	c.total += weight
	if c.total > weightLimit {
		c.total = weightLimit + 1
		return types.WrapErr(errTooHeavy)
	}
	return operand
}

// weigh returns the weight of a value. It stops counting once the weight is past a limit.
func weigh(value ref.Val, limit int64) int64 {
	weight := int64(1)
	switch value := value.(type) {
	case types.String:
		weight += int64(len(value) / 8)
	case types.Bytes:
		weight += int64(len(value) / 8)
	case *types.Optional:
		if value.HasValue() {
			weight += weigh(value.GetValue(), limit)
		}
	case traits.Iterable:
		fields, isMap := value.(traits.Mapper)
		for items := value.Iterator(); weight <= limit && items.HasNext() == types.True; {
			item := items.Next()
			weight += weigh(item, limit-weight)
			if isMap {
				weight += weigh(fields.Get(item), limit-weight)
			}
		}
	}
	return weight
}

// unweighed returns the operand that a macro has wrapped.
func unweighed(e ast.Expr) ast.Expr {
	if e.Kind() == ast.CallKind && e.AsCall().FunctionName() == "@weigh" {
		return e.AsCall().Args()[4]
	}
	return e
}
