package rollout

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/model/expr"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// Reader returns a unit as it is now, or nil if it is gone.
type Reader func(context.Context, Unit) (*unstructured.Unstructured, error)

// StateOf says whether a unit may start now: Pending if so, and otherwise Deferred or Held, and why.
func (r *Rollout) StateOf(ctx context.Context, unit Unit, read Reader) (State, step.Outcome, error) {
	state, why, err := r.stateOf(ctx, unit, read)
	if why.Awaits == "" && !why.Done() {
		why = why.For(step.AwaitsUnit)
	}
	return state, why, err
}

func (r *Rollout) stateOf(ctx context.Context, unit Unit, read Reader) (State, step.Outcome, error) {
	if state, why := r.listed(unit); state == Held {
		return state, why, nil
	}
	u, err := read(ctx, unit)
	if u == nil || err != nil {
		return Pending, step.Outcome{}, err
	}
	if marked(u, object.HoldAnnotation) {
		return Held, annotated(unit, "held", object.HoldAnnotation), nil
	}
	if state, why := r.listed(unit); state == Deferred {
		return state, why, nil
	}
	if marked(u, object.DeferAnnotation) {
		return Deferred, annotated(unit, "deferred", object.DeferAnnotation), nil
	}
	if closure, closed := r.Run.Pass.Calendar.ClosedForUnit(r.Run.Pass.Timer.Now(), u.GetLabels()); closed {
		if wait := r.Run.Pass.Approvals().AwaitWindow(closure, r.Run.Hop); !wait.Done() {
			return Deferred, wait.In(unit.Name), nil
		}
	}
	if r.Spec.Defer != "" && !r.Run.Pass.Skips(r.Spec.Defer) {
		// A mistyped kind is an error here, since "not yet" would let the unit start.
		deferred, err := expr.Eval(ctx, r.Spec.Defer, r.vars(u))
		failed := err != nil && !errors.Is(err, expr.ErrNotYet)
		if deferred || failed {
			why := step.Is(step.Held, "%s is deferred while %s", unit.Name, r.Spec.Defer).Polled()
			if errors.Is(err, expr.ErrUnknown) {
				why.Message = fmt.Sprintf("%s (%v)", why.Message, err)
				err = nil
			}
			return Deferred, why, err
		}
	}
	return Pending, step.Outcome{}, nil
}

// listed returns the state that the cluster file's hold and defer lists give a unit.
func (r *Rollout) listed(unit Unit) (State, step.Outcome) {
	switch {
	case Names(r.Run.Pass.Entry.Hold, unit.ID):
		return Held, step.Is(step.Held, "%s is held; to go on, take it out of hold in the cluster file", unit.Name)
	case Names(r.Run.Pass.Entry.Defer, unit.ID):
		return Deferred, step.Is(step.Held, "%s is deferred; to go on, take it out of defer in the cluster file", unit.Name)
	}
	return Pending, step.Outcome{}
}

// Names reports whether a list has a unit, as NAME or NAMESPACE/NAME, with or without its KIND/ in front.
func Names(list []string, id object.ID) bool {
	return slices.ContainsFunc(list, func(name string) bool {
		name = strings.TrimPrefix(name, id.Kind+"/")
		return name == id.Name || name == id.Namespace+"/"+id.Name
	})
}

func marked(u *unstructured.Unstructured, annotation string) bool {
	value, ok := u.GetAnnotations()[annotation]
	return ok && !strings.EqualFold(value, "false")
}

func annotated(unit Unit, state, annotation string) step.Outcome {
	command := unit.ID.Kubectl("annotate", annotation+"-")
	return step.Is(step.Held, "%s is %s; to go on: %s", unit.Name, state, command).Polled()
}
