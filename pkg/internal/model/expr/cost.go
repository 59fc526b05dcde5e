package expr

import (
	"time"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/interpreter"
)

// costLimit allows some hundreds of steps for each of 10,000 objects.
const costLimit = 3_000_000

// timeLimit bounds the work that neither the steps nor the weights count.
const timeLimit = time.Minute

func costOptions(checked *cel.Ast) []cel.ProgramOption {
	rangeOfStep := map[int64]int64{}
	ast.PreOrderVisit(checked.NativeRep().Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		if e.Kind() == ast.ComprehensionKind {
			rangeOfStep[e.AsComprehension().LoopStep().ID()] = e.AsComprehension().IterRange().ID()
		}
	}))
	markSteps := func(i interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
		if rangeID, isStep := rangeOfStep[i.ID()]; isStep {
			return loopStep{i, rangeID}, nil
		}
		return i, nil
	}
	return []cel.ProgramOption{cel.CostLimit(costLimit), cel.CostTracking(joinCost{}), cel.CustomDecoratorV2(markSteps)}
}

// A loopStep keeps a loop's time in line with its cost. cel-go's cost tracker
// leaves values on a stack in each round and searches that stack at each step,
// so a loop takes quadratic time. To the tracker, a loopStep is a call that
// consumes the loop's range and takes its place, which clears the round's values.
type loopStep struct {
	interpreter.InterpretableV2
	rangeID int64
}

func (s loopStep) ID() int64                           { return s.rangeID }
func (s loopStep) Args() []interpreter.InterpretableV2 { return []interpreter.InterpretableV2{s} }
func (loopStep) Function() string                      { return "" }
func (loopStep) OverloadID() string                    { return "" }

// joinCost charges + for what it adds. cel-go charges one step for lists, and
// for strings whose type it did not know, which lets a value double for free.
type joinCost struct{}

func (joinCost) CallCost(function, _ string, args []ref.Val, _ ref.Val) *uint64 {
	if function != operators.Add {
		return nil
	}
	added, hasSize := args[1].(traits.Sizer)
	if !hasSize {
		return nil
	}
	cost := 1 + uint64(added.Size().(types.Int))
	return &cost
}
