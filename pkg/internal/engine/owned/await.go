package owned

import (
	"context"
	"fmt"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/kube/applier"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// Runs has the runs of cli-utils that still wait for what they wrote. They outlast a pass. The zero value has no runs.
type Runs struct {
	open []*applier.Run
}

// Cancel ends all waits. Later passes judge those objects from the cache alone.
func (r *Runs) Cancel() { r.end(func(*applier.Run) bool { return true }) }

func (r *Runs) end(ends func(*applier.Run) bool) {
	r.open = slices.DeleteFunc(r.open, func(run *applier.Run) bool {
		if !ends(run) {
			return false
		}
		run.Cancel()
		return true
	})
}

// awaitAny reports whether the wait of a run has yet to find one of some objects healthy.
func (r *Runs) awaitAny(objects []*object.Object) bool {
	ids := idsOf(objects)
	return slices.ContainsFunc(r.open, func(run *applier.Run) bool { return run.AwaitsAny(ids) })
}

// Ready is done once cli-utils' waits have found objects healthy, and the controllers of custom resources have finished
// their changes. An object that no open run has written, as after a restart, is judged from the cache.
func (w *Writer) Ready(ctx context.Context, objects []*object.Object) (step.Outcome, error) {
	if len(objects) == 0 {
		return step.Outcome{}, nil
	}
	if err := w.Report(ctx); err != nil {
		return step.Outcome{}, err
	}
	if w.runs.awaitAny(objects) {
		return w.view.whyAwaited(ctx, objects)
	}
	return w.view.healthy(ctx, objects)
}

// Await is done once objects are ready, and their old pods are gone.
func (w *Writer) Await(ctx context.Context, objects []*object.Object) (step.Outcome, error) {
	outcome, err := w.Ready(ctx, objects)
	switch {
	case err != nil:
		return outcome, err
	case outcome.Done():
		return w.view.oldPodsGone(ctx, objects)
	case w.view.isRepair():
		return outcome, nil
	}
	return outcome, w.replaceStuckPods(ctx, objects)
}

// Report tells each open run the health of its objects, and collects the results of the runs whose waits are then over.
func (w *Writer) Report(ctx context.Context) error {
	inventory := w.pass.Record.Inventory
	w.runs.end(func(run *applier.Run) bool { return !w.stillWanted(run) })
	for _, run := range w.runs.open {
		for id := range run.Written {
			j, err := w.view.health(ctx, inventory.Get(id))
			if err != nil {
				return fmt.Errorf("%s: %w", id, err)
			}
			run.Report(id, j.item, j.result)
		}
	}
	w.runs.open = slices.DeleteFunc(w.runs.open, func(run *applier.Run) bool {
		results, over := run.Collect()
		for _, r := range results {
			inventory.Reconciled(inventory.Get(r.ID), r.UID, r.Healthy)
		}
		return over
	})
	return nil
}

// stillWanted reports whether each of a run's objects is still meant to be as the run wrote it.
func (w *Writer) stillWanted(run *applier.Run) bool {
	for id := range run.Written {
		if entry := w.pass.Record.Inventory.Get(id); !entry.Settled() || entry.Disturbed {
			return false
		}
	}
	return true
}
