package execute

import (
	"context"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/engine/drift"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/engine/work"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// component applies a step's objects wave by wave, and waits for their health.
// One that is done runs again only if its objects have changed.
func (e *Executor) component(ctx context.Context, run *work.Run, s plan.Step) (step.Outcome, error) {
	hash := plan.Digest(s.Objects)
	if run.Progress.Steps[s.Key].Finished(hash) {
		return step.Outcome{}, nil
	}
	if e.attempt.waves[s.Key] == nil {
		waves, err := e.waves(s)
		if err != nil {
			return step.Outcome{}, err
		}
		e.attempt.waves[s.Key] = waves
	}
	if err := e.mark(ctx, run, s.Key, s.Stage, s.Objects); err != nil {
		return step.Outcome{}, err
	}
	for _, wave := range e.attempt.waves[s.Key] {
		if outcome, err := e.wave(ctx, wave); !outcome.Done() || err != nil {
			return outcome, err
		}
	}
	if !s.NoWait {
		if outcome, err := e.Await(ctx, s.Objects); !outcome.Done() || err != nil {
			return outcome, err
		}
	}
	if err := e.finishDefinitions(ctx, run, s.Objects); err != nil {
		return step.Outcome{}, err
	}
	run.Begin(s.Key).FinishWith(hash)
	e.Record.NoteLag(s.Objects)
	return step.Outcome{}, nil
}

// mark puts the objects that a step will write in the inventory, once in each attempt. They are stored before the first write.
func (e *Executor) mark(ctx context.Context, run *work.Run, key plan.Key, stage int, objects []*object.Object) error {
	if e.attempt.marked[key] {
		return nil
	}
	left, err := e.Ownership().LeftToOthers(ctx, run.Release, objects)
	if err != nil {
		return err
	}
	objects = slices.DeleteFunc(slices.Clone(objects), func(o *object.Object) bool {
		_, isLeft := left[o.ID]
		return isLeft
	})
	for id := range left {
		e.Record.Inventory.Forget(id)
	}
	if err := e.prepareDefinitions(ctx, run, objects); err != nil {
		return err
	}
	for _, o := range objects {
		if err := e.markObject(ctx, run.Release, o, stage, run.Progress.Steps[key] == nil); err != nil {
			return err
		}
	}
	if err := e.NoteBaselines(ctx, objects); err != nil {
		return err
	}
	run.Begin(key).Unfinish()
	e.attempt.marked[key] = true
	return nil
}

func (e *Executor) markObject(ctx context.Context, release *render.Release, o *object.Object, stage int, first bool) error {
	yields, err := e.yields(ctx, o)
	if yields {
		e.Record.Inventory.Forget(o.ID)
	}
	if yields || err != nil {
		return err
	}
	if stale, err := e.Stale(ctx, release, o, first); !stale || err != nil {
		return err
	}
	policy, err := e.Policy(ctx, release, o)
	if err != nil {
		return err
	}
	item, err := e.Live(ctx, o)
	if err == nil {
		e.Record.Inventory.Intend(o, stage, policy.Prune, item != nil)
	}
	return err
}

// yields is Yields for a step, which has asked about all its CRDs at once.
func (e *Executor) yields(ctx context.Context, o *object.Object) (bool, error) {
	if o.ID.GroupKind() == object.CRD {
		return false, nil
	}
	return e.Yields(ctx, o)
}

// Stale reports whether a hop to a release must write o. What an action disturbed is put back by the first attempt alone.
func (e *Executor) Stale(ctx context.Context, release *render.Release, o *object.Object, first bool) (bool, error) {
	entry := e.Record.Inventory.Get(o.ID)
	if !entry.Holds(o) || entry.State == record.Adopted && !entry.Finished {
		return true, nil
	}
	if entry.Disturbed {
		return first, nil
	}
	policy, err := e.Policy(ctx, release, o)
	if err != nil || entry.Ruled > 0 && !slices.Equal(entry.Ignore[:entry.Ruled], policy.Ignore) {
		return true, err
	}
	if failed, err := e.JobFailed(ctx, entry); failed || err != nil {
		return true, err
	}
	finding, err := e.drift.Check(ctx, entry)
	return finding != drift.Intact, err
}
