package rollout

import (
	"context"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/engine/work"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
	"hopwise.dev/hopwise/pkg/internal/plan"
)

// Unit is one object of a rollout.
type Unit struct {
	ID object.ID
	// Name is the name that users call the unit by.
	Name string
	// Content is what the release gives a component's unit. It is nil for the unit of an action.
	Content *object.Object
	// Hash is the hash of the new content of a component's unit. A unit that is done runs again if the hash changes.
	Hash string
	// Version is the version that a component's unit is at.
	Version string
	// Current is set if the unit needs no change, Stays if this hop leaves it
	// behind, and MayLag if the hop can end without it.
	Current, Stays, MayLag bool
}

// Work is what a rollout does to its units.
type Work interface {
	// Current returns the unit as it is now, or nil if it is gone.
	Current(ctx context.Context, unit Unit) (*unstructured.Unstructured, error)
	// Change makes the change, once, and is done when it has been made. Its progress goes under key.
	Change(ctx context.Context, key plan.Key, unit Unit) (step.Outcome, error)
	// Settled is used if the rollout has no done condition. Before is the unit as it was when its change started.
	Settled(ctx context.Context, unit Unit, before *unstructured.Unstructured) (step.Outcome, error)
	// Seen is told whether the rollout's own done condition holds. It is done unless the condition may reflect the
	// unit's state before the change, or the unit's old pods are still stopping.
	Seen(ctx context.Context, unit Unit, holds bool) (step.Outcome, error)
}

// Subject is the unit that an action runs for.
type Subject struct {
	Name string
	// Started tells this rollout of the unit from an earlier rollout, as a fix may roll a unit out again.
	Started time.Time
	// Fixed is the unit's object for templates, and stays the same while the action runs. Current is the unit's present
	// object, for CEL.
	Fixed, Current map[string]any
}

// Rollout is one step that changes units.
type Rollout struct {
	Run     *work.Run
	Key     plan.Key
	Spec    api.Rollout
	Timeout time.Duration
	Units   []Unit
	Work    Work
	// Act runs one action of beforeEach or afterEach.
	Act func(ctx context.Context, key plan.Key, a api.Action, subject *Subject) step.Outcome
}

// UnitName returns an object's name as a unit.
func UnitName(id object.ID, spansNamespaces bool) string {
	if spansNamespaces && id.Namespace != "" {
		return id.Namespace + "/" + id.Name
	}
	return id.Name
}

// Advance moves the units in flight on, and starts the units whose turn has come.
func (r *Rollout) Advance(ctx context.Context) (step.Outcome, error) {
	states := make([]State, len(r.Units))
	outcomes := make([]step.Outcome, len(r.Units))
	for i, unit := range r.Units {
		states[i] = r.recorded(unit)
		if states[i] == Changing {
			states[i], outcomes[i] = r.advanceUnit(ctx, unit)
		}
	}
	checkedStates := map[int]State{}
	for {
		start, err := nextUnits(states, r.Spec.Concurrency, func(i int) (state State, err error) {
			state = checkedStates[i]
			if state == "" {
				state, outcomes[i], err = r.StateOf(ctx, r.Units[i], r.Work.Current)
				checkedStates[i] = state
			}
			return state, err
		})
		if err != nil {
			return step.Outcome{}, err
		}
		if len(start) == 0 {
			return r.summary(states, checkedStates, outcomes), nil
		}
		for _, i := range start {
			if slices.Contains(states, Failed) {
				break
			}
			if err := r.start(ctx, r.Units[i]); err != nil {
				return step.Outcome{}, err
			}
			states[i], outcomes[i] = r.advanceUnit(ctx, r.Units[i])
		}
	}
}

// summary combines the outcomes of the units. It is done once no unit is in flight, and all remaining units may lag.
func (r *Rollout) summary(states []State, checkedStates map[int]State, outcomes []step.Outcome) step.Outcome {
	var all step.Outcome
	var held []string
	var remedies []problem.Remedy
	unfinished := false
	for i, unit := range r.Units {
		state := states[i]
		outcome := outcomes[i]
		if state == Pending {
			state = checkedStates[i]
			if state == "" {
				state, outcome = r.listed(unit)
			}
		}
		if outcome.State == step.Held {
			held = append(held, outcome.Message)
			remedies = append(remedies, outcome.Remedies...)
		}
		mayBeLeft := states[i] == Pending && unit.MayLag
		if states[i] != Done && !mayBeLeft {
			unfinished = true
		}
		if unit.Stays && state == Done {
			state = Pending
		} else if state == Done && unit.Version != "" {
			unit.Version = r.Run.Hop.To.String()
		}
		outcome.Units = []api.UnitStatus{{Name: unit.Name, State: string(state), Version: unit.Version, Message: outcome.Message}}
		all = all.And(outcome)
	}
	if !unfinished {
		return step.Outcome{Units: all.Units}
	}
	if all.State == step.Held {
		all.Message = strings.Join(held[:min(len(held), 5)], "\n")
		all.Remedies = remedies
	} else {
		all.Remedies = slices.Concat(all.Remedies, remedies)
	}
	return all
}
