package expr

import (
	"reflect"
	"testing"

	"github.com/google/cel-go/cel"
)

// loops use each macro that cel-go expands to a loop, with values.n rounds.
var loops = []string{
	"lists.range(values.n).all(i, i >= 0)",
	"lists.range(values.n).exists(i, i < 0)",
	"lists.range(values.n).exists_one(i, i == 1)",
	"lists.range(values.n).map(i, i * 2)",
	"lists.range(values.n).map(i, i % 2 == 0, i * 2)",
	"lists.range(values.n).filter(i, i % 2 == 0)",
	"lists.range(values.n).sortBy(i, -i)",
	"lists.range(values.n).all(i, [1, 2].exists(j, j > 1) && values.?n.optMap(n, n > i).value())",
}

// measured is one evaluation. Its depth is the room that cel-go's cost tracker took for its stack.
type measured struct {
	result any
	cost   uint64
	depth  int
}

func measure(t *testing.T, source string, rounds int, options func(*cel.Ast) []cel.ProgramOption) measured {
	t.Helper()
	env, err := environment()
	if err != nil {
		t.Fatal(err)
	}
	checked, issues := env.Compile("'%s'.format([" + source + "])")
	if issues.Err() != nil {
		t.Fatal(issues)
	}
	p, err := env.Program(checked, options(checked)...)
	if err != nil {
		t.Fatal(err)
	}
	result, details, err := p.Eval(map[string]any{"values": map[string]any{"n": rounds}, counterVariable: &weightCounter{}})
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	tracker := reflect.ValueOf(details).Elem().FieldByName("costTracker")
	if !tracker.IsValid() || tracker.Elem().FieldByName("stack").Kind() != reflect.Slice {
		t.Fatal("cel-go's cost tracker has changed: read it again, and see whether loopStep still works or is still needed")
	}
	return measured{result.Value(), *details.ActualCost(), tracker.Elem().FieldByName("stack").Cap()}
}

func withoutLoopSteps(*cel.Ast) []cel.ProgramOption {
	return []cel.ProgramOption{cel.CostTracking(joinCost{})}
}

// A loopStep leans on how cel-go's tracker works inside. These tests fail when a new version works otherwise.
func TestLoopStepsKeepTheTrackersStackShort(t *testing.T) {
	for _, source := range loops {
		short := measure(t, source, 10, costOptions)
		long := measure(t, source, 500, costOptions)
		if long.depth > short.depth {
			t.Errorf("%s: the stack grows from %d to %d, so the loop takes quadratic time", source, short.depth, long.depth)
		}
	}
	if plain := measure(t, loops[0], 500, withoutLoopSteps); plain.depth < 500 {
		t.Errorf("cel-go's own stack stays at %d: remove loopStep", plain.depth)
	}
}

func TestLoopStepsChangeNoResultAndKeepTheCost(t *testing.T) {
	const rounds = 50
	for _, source := range loops {
		ours := measure(t, source, rounds, costOptions)
		plain := measure(t, source, rounds, withoutLoopSteps)
		// A step costs 1, even the one of map, which joinCost would charge 2 for the item that it adds.
		if ours.result != plain.result || ours.cost+rounds < plain.cost || ours.cost > 2*plain.cost {
			t.Errorf("%s: got %v for %d, and cel-go alone %v for %d", source, ours.result, ours.cost, plain.result, plain.cost)
		}
	}
}
