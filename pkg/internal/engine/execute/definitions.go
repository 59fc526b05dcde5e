package execute

import (
	"context"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/engine/preflight"
	"hopwise.dev/hopwise/pkg/internal/engine/work"
	"hopwise.dev/hopwise/pkg/internal/kube/livecrd"
	"hopwise.dev/hopwise/pkg/internal/model/crd"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/parallel"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/approval"
)

func rewriteKey(definition *object.Object) plan.Key {
	return plan.Key{Kind: plan.RewriteStep, Name: definition.ID.Name}
}

// prepareDefinitions is called before a step changes its CRDs. It checks the CRDs against the objects as earlier steps
// have left them, and rewrites the objects that are stored in a version that is being dropped.
func (e *Executor) prepareDefinitions(ctx context.Context, run *work.Run, objects []*object.Object) error {
	changing := slices.DeleteFunc(slices.Clone(objects), func(o *object.Object) bool {
		if o.ID.GroupKind() != object.CRD || e.pass.Record.Inventory.Get(o.ID).Holds(o) {
			return true
		}
		return !e.checksObjectsAgain(run) && livecrd.KeepsShape(ctx, e.view.Applier.Cache, crd.Read(o))
	})
	read := func(ctx context.Context, o *object.Object) (*crd.Definition, error) {
		return livecrd.Read(ctx, e.view.Applier.Observer, o.ID)
	}
	liveDefinitions, err := parallel.Map(ctx, e.pass.Client.Concurrency, changing, read)
	for i, live := range liveDefinitions {
		if live != nil && err == nil {
			err = e.prepareDefinition(ctx, run, *live, crd.Read(changing[i]))
		}
	}
	return err
}

// checksObjectsAgain reports whether the preflight's check of existing objects may not hold: a rollback has no such
// check, and an action may have migrated the objects.
func (e *Executor) checksObjectsAgain(run *work.Run) bool {
	return run.Hop.Kind == plan.Rollback ||
		slices.ContainsFunc(e.attempt.steps, func(s plan.Step) bool { return s.Verb == plan.Act || s.Verb == plan.RunHooks })
}

func (e *Executor) prepareDefinition(ctx context.Context, run *work.Run, live, next crd.Definition) error {
	if err := livecrd.CheckShape(ctx, e.view.Applier.Observer, live, next); err != nil {
		return err
	}
	accepted := e.pass.Approvals().Has(run.Hop.Request(approval.CRDs))
	if !accepted && e.checksObjectsAgain(run) {
		set, err := e.changes.Of(ctx, run.Hop, nil)
		if err != nil {
			return err
		}
		if err := preflight.CheckObjects(ctx, e.view.Applier, e.pass.Record, run.Hop, set.Departures, live, next); err != nil {
			return err
		}
	}
	dropped := live.Dropped(next)
	if len(dropped) == 0 {
		return nil
	}
	progress := run.Begin(rewriteKey(next.Object))
	// Until the CRD changes, others can still write in a version that is served.
	progress.SetDropped(slices.DeleteFunc(slices.Clone(dropped), func(v string) bool { return !slices.Contains(live.Served, v) }))
	e.pass.Announce(rewriteKey(next.Object).String())
	if err := e.pass.Save(ctx); err != nil {
		return err
	}
	if err := livecrd.Retire(ctx, e.pass.Client, live, dropped); err != nil {
		return err
	}
	progress.Finish()
	return nil
}

// finishDefinitions rewrites what was written in a dropped version after the first rewrite.
func (e *Executor) finishDefinitions(ctx context.Context, run *work.Run, objects []*object.Object) error {
	for _, o := range objects {
		progress := run.Progress.Steps[rewriteKey(o)]
		if o.ID.GroupKind() != object.CRD || progress == nil || len(progress.Dropped) == 0 {
			continue
		}
		live, err := livecrd.Read(ctx, e.view.Applier.Observer, o.ID)
		if live != nil {
			err = livecrd.Retire(ctx, e.pass.Client, *live, progress.Dropped)
		}
		if err != nil {
			return err
		}
		progress.SetDropped(nil)
	}
	return nil
}
