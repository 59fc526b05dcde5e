package rollout

import (
	"context"
	"encoding/json"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/engine/work"
	"hopwise.dev/hopwise/pkg/internal/model/expr"
	"hopwise.dev/hopwise/pkg/internal/model/health"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
	"hopwise.dev/hopwise/pkg/internal/plan"
)

func (r *Rollout) key(unit Unit) plan.Key { return r.Key.For(unit.ID) }

// recorded returns a unit's state according to the record. A unit that has failed counts as in flight, since it may
// still recover.
func (r *Rollout) recorded(unit Unit) State {
	s := r.Run.Progress.Steps[r.key(unit)]
	switch {
	case s != nil && !s.Done:
		return Changing
	case s != nil && s.Hash == unit.Hash, unit.Current, unit.Stays:
		return Done
	}
	return Pending
}

// start stores that a unit is in flight, so that the concurrency limit holds even after the process is killed.
func (r *Rollout) start(ctx context.Context, unit Unit) error {
	current, err := r.Work.Current(ctx, unit)
	if err != nil {
		return err
	}
	s := r.Run.Progress.Restart(r.key(unit), r.Run.Pass.Timer.Now())
	s.Choose(unit.Hash, nil)
	if current == nil {
		s.Finish()
	} else if err := recordUnit(s, current); err != nil {
		return err
	}
	return r.Run.Pass.Save(ctx)
}

func recordUnit(s *record.Step, u *unstructured.Unstructured) error {
	u = u.DeepCopy()
	u.SetManagedFields(nil)
	data, err := json.Marshal(u.Object)
	s.KeepUnit(data)
	return err
}

func (r *Rollout) advanceUnit(ctx context.Context, unit Unit) (State, step.Outcome) {
	key := r.key(unit)
	s := r.Run.Progress.Steps[key]
	if s.Done {
		return Done, step.Outcome{}
	}
	outcome := r.runActions(ctx, unit, plan.BeforePart, r.Spec.BeforeEach)
	if outcome.Done() {
		outcome = r.Run.Limit(key, r.Timeout, work.OutcomeFromError(r.change(ctx, unit)))
	}
	if outcome.Done() {
		outcome = r.runActions(ctx, unit, plan.AfterPart, r.Spec.AfterEach)
	}
	switch {
	case outcome.Done():
		r.Run.Progress.FinishUnit(key, unit.Hash)
		return Done, outcome
	case outcome.State == step.Failed:
		s.Fail(r.Run.Pass.Hide(outcome.Message), r.Run.Pass.Spec.Retry)
	}
	if s.Failure != "" { // A failed unit stops the other units until it is done, in this run or a later run.
		return Failed, outcome.In(unit.Name)
	}
	return Changing, outcome.In(unit.Name)
}

func (r *Rollout) runActions(ctx context.Context, unit Unit, part plan.Part, actions []api.Action) step.Outcome {
	for _, a := range actions {
		key := r.key(unit).At(part, a.Name)
		if s := r.Run.Progress.Steps[key]; s != nil && s.Done && s.TTL == nil {
			continue
		}
		fixed, current, err := r.views(ctx, unit)
		if err != nil {
			return r.Run.Limit(key, r.Timeout, work.OutcomeFromError(step.Outcome{}, err))
		}
		if outcome := r.Act(
			ctx,
			key,
			a,
			&Subject{unit.Name, r.Run.Progress.Steps[r.key(unit)].Started, fixed.Object, current.Object},
		); !outcome.Done() {
			return outcome.In(a.Name)
		}
	}
	return step.Outcome{}
}

// views returns the unit as it was recorded, and as it is now. If the unit is gone, both are the recorded unit.
func (r *Rollout) views(ctx context.Context, unit Unit) (fixed, current *unstructured.Unstructured, err error) {
	fixed = &unstructured.Unstructured{}
	if err := kjson.Unmarshal(r.Run.Progress.Steps[r.key(unit)].Unit, &fixed.Object); err != nil {
		return nil, nil, err
	}
	if current, err = r.Work.Current(ctx, unit); current == nil {
		current = fixed
	}
	return fixed, current, err
}

func (r *Rollout) change(ctx context.Context, unit Unit) (step.Outcome, error) {
	s := r.Run.Begin(r.key(unit).At(plan.SettledPart, ""))
	if s.Finished(unit.Hash) {
		return step.Outcome{}, nil
	}
	if outcome, err := r.Work.Change(ctx, r.key(unit).At(plan.ChangePart, ""), unit); !outcome.Done() || err != nil {
		return outcome, err
	}
	before, current, err := r.views(ctx, unit)
	if err != nil {
		return step.Outcome{}, err
	}
	if outcome, err := r.settled(ctx, unit, before, current); !outcome.Done() || err != nil {
		return outcome, err
	}
	s.FinishWith(unit.Hash)
	return step.Outcome{}, recordUnit(r.Run.Progress.Steps[r.key(unit)], current)
}

func (r *Rollout) settled(ctx context.Context, unit Unit, before, current *unstructured.Unstructured) (step.Outcome, error) {
	if r.Spec.Done == "" || r.Run.Pass.Skips(r.Spec.Done) {
		return r.Work.Settled(ctx, unit, before)
	}
	if result, stale := health.Unobserved(current); stale && current != before {
		return step.Is(step.Working, "%s", result.Message).Polled(), nil
	}
	done, why, err := rules.Holds(ctx, r.Spec.Done, r.vars(current))
	if err != nil {
		return step.Outcome{}, err
	}
	seen, err := r.Work.Seen(ctx, unit, done)
	if done {
		return seen, err
	}
	return step.Is(step.Working, "waiting until %s", why).Polled(), err
}

func (r *Rollout) vars(unit *unstructured.Unstructured) expr.Vars {
	vars := r.Run.Vars()
	vars.Object = unit.Object
	vars.Unit = unit.Object
	return vars
}
