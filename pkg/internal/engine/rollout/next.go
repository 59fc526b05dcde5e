// Package rollout changes units a few at a time.
package rollout

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

// State is the state of a unit. Its values are the words that the status shows.
type State string

// The states.
const (
	Pending  State = "Pending"
	Deferred State = "Deferred"
	Held     State = "Held"
	Changing State = "Changing"
	Failed   State = "Failed"
	Done     State = "Done"
)

// nextUnits returns the indexes of the units to start. It calls stateOf for a pending unit only when that unit's turn
// has come, and the answer is Pending, Deferred or Held.
func nextUnits(states []State, concurrency int, stateOf func(i int) (State, error)) ([]int, error) {
	if slices.Contains(states, Failed) {
		return nil, nil
	}
	free := max(concurrency, 1)
	for _, state := range states {
		if state == Changing {
			free--
		}
	}
	var start []int
	for i := 0; i < len(states) && len(start) < free; i++ {
		if states[i] != Pending {
			continue
		}
		state, err := stateOf(i)
		if err != nil || state == Held {
			return start, err
		}
		if state == Pending {
			start = append(start, i)
		}
	}
	return start, nil
}

// Sort puts items in an order: listed, name or label:KEY. Numbers sort as
// numbers, and items that lack the label go last.
func Sort[T any](items []T, order string, describe func(T) (name string, labels map[string]string)) {
	if order == "listed" {
		return
	}
	key, byLabel := strings.CutPrefix(order, "label:")
	slices.SortStableFunc(items, func(a, b T) int {
		nameA, labelsA := describe(a)
		nameB, labelsB := describe(b)
		valueA, hasA := labelsA[key]
		valueB, hasB := labelsB[key]
		switch {
		case !byLabel:
			return cmp.Compare(nameA, nameB)
		case hasA && !hasB:
			return -1
		case hasB && !hasA:
			return 1
		}
		return cmp.Or(cmp.Compare(number(valueA), number(valueB)), cmp.Compare(valueA, valueB), cmp.Compare(nameA, nameB))
	})
}

// number parses a label's value for sorting. Text that is not a number sorts after all numbers.
func number(text string) float64 {
	if n, err := strconv.ParseFloat(text, 64); err == nil && !math.IsNaN(n) {
		return n
	}
	return math.Inf(1)
}
