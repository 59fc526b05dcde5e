package execute

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/engine/action"
	"hopwise.dev/hopwise/pkg/internal/engine/owned"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/work"
	"hopwise.dev/hopwise/pkg/internal/kube/live"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// finish does what must come before a hop is recorded as done.
func (e *Executor) finish(ctx context.Context, run *work.Run) error {
	if err := (action.Runner{Run: run}).Tidy(ctx); err != nil || run.Hop.Kind == plan.Uninstall {
		return err
	}
	if err := e.writer.NoteJobs(ctx); err != nil {
		return err
	}
	if err := e.unmarkKept(ctx, run); err != nil {
		return err
	}
	return e.restage(ctx, run.Hop.Release)
}

// unmarkKept removes the kept mark from the objects that an uninstall had kept, and that the release uses again.
func (e *Executor) unmarkKept(ctx context.Context, run *work.Run) (err error) {
	var used []*unstructured.Unstructured
	if run.Hop.Kind == plan.Install {
		if used, err = e.claimsOf(ctx, run.Hop.Release.Objects()); err != nil {
			return err
		}
	}
	for _, o := range run.Hop.Release.Objects() {
		if item, _ := e.view.Live(ctx, o); item != nil && item.Installation == e.pass.Name { // Its health was just read from the cache.
			used = append(used, item.Unstructured)
		}
	}
	for _, u := range used {
		if object.Text(u.Object, "metadata", "annotations", object.KeptAnnotation) != "" {
			if err := e.view.Applier.UnmarkKept(ctx, u); err != nil {
				return fmt.Errorf("%s: %w", object.IDOf(u), err)
			}
		}
	}
	return nil
}

// restage gives each entry its stage and its prune rule in this release, which are needed if a later release drops the
// object. If an action has changed an object, drift is from now on measured from what the action left.
func (e *Executor) restage(ctx context.Context, release *render.Release) error {
	inventory := e.pass.Record.Inventory
	for stage, c := range release.Components {
		for _, entry := range inventory.Entries(c.Objects) {
			policy, err := e.view.Policy(ctx, release, entry.Object)
			if err != nil {
				return err
			}
			inventory.Restage(entry, stage, policy.Prune)
			if e.view.IsKey(ctx, entry.Object.ID) {
				inventory.NoteKey(entry)
			}
			if !entry.Disturbed {
				continue
			}
			current, err := e.view.Applier.Observer.Read(ctx, entry.Object.ID, entry.Object.Version)
			if err != nil {
				return err
			}
			var left *record.Baseline
			if current != nil && current.GetUID() == entry.UID {
				left = new(owned.BaselineOf(live.NewItem(current), entry.Ignore, entry.Ruled))
			}
			inventory.AcceptAction(entry, left)
		}
	}
	return nil
}
