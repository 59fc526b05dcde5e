package execute

import (
	"context"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/engine/work"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/changeset"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// component applies a step's objects wave by wave, and waits for their health.
// A step that is done runs again only if its objects have changed.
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
		if outcome, err := e.writer.Await(ctx, s.Objects); !outcome.Done() || err != nil {
			return outcome, err
		}
	}
	if err := e.finishDefinitions(ctx, run, s.Objects); err != nil {
		return step.Outcome{}, err
	}
	run.Begin(s.Key).FinishWith(hash)
	e.pass.Record.NoteLag(s.Objects)
	return step.Outcome{}, nil
}

// mark puts the objects that a step will write in the inventory, once in each attempt. The inventory is stored before
// the first write.
func (e *Executor) mark(ctx context.Context, run *work.Run, key plan.Key, stage int, objects []*object.Object) error {
	if e.attempt.marked[key] {
		return nil
	}
	set, err := e.changes.OfStep(ctx, run.Hop, objects, run.Progress.Steps[key] == nil)
	if err != nil {
		return err
	}
	for _, shared := range set.LeftToOthers {
		e.pass.Record.Inventory.Forget(shared.Object.ID)
	}
	objects = slices.DeleteFunc(slices.Clone(objects), func(o *object.Object) bool {
		return slices.ContainsFunc(set.LeftToOthers, func(shared changeset.Shared) bool { return shared.Object == o })
	})
	if err := e.prepareDefinitions(ctx, run, objects); err != nil {
		return err
	}
	for _, o := range set.Written() {
		if err := e.intend(ctx, run.Hop.Release, o, stage); err != nil {
			return err
		}
	}
	if err := e.writer.NoteBaselines(ctx, objects); err != nil {
		return err
	}
	run.Begin(key).Unfinish()
	e.attempt.marked[key] = true
	return nil
}

func (e *Executor) intend(ctx context.Context, release *render.Release, o *object.Object, stage int) error {
	policy, err := e.view.Policy(ctx, release, o)
	if err != nil {
		return err
	}
	item, err := e.view.Live(ctx, o)
	if err != nil {
		return err
	}
	inventory := e.pass.Record.Inventory
	inventory.Intend(o, stage, policy.Prune, item != nil)
	if e.view.IsKey(ctx, o.ID) {
		inventory.NoteKey(inventory.Get(o.ID))
	}
	return nil
}
