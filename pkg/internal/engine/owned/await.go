package owned

import (
	"context"
	"fmt"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/kube/applier"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// Await is done once objects are healthy, their old pods are gone, and the runs of cli-utils that wrote them have seen that and ended.
func (w *Writer) Await(ctx context.Context, objects []*object.Object) (step.Outcome, error) {
	if err := w.Report(ctx); err != nil {
		return step.Outcome{}, err
	}
	outcome, err := w.Healthy(ctx, objects)
	if !outcome.Done() && err == nil && !w.unasked() {
		err = w.replaceStuckPods(ctx, objects)
	}
	if outcome.Done() && err == nil {
		outcome, err = w.oldPodsGone(ctx, objects)
	}
	if !outcome.Done() || err != nil || len(w.runs) == 0 {
		return outcome, err
	}
	for _, run := range w.runs {
		awaited := 0
		for _, o := range objects {
			if run.Written[o.ID] != nil {
				awaited++
			}
		}
		if awaited == len(run.Written) {
			return step.Is(step.Working, "waiting for health").Polled(), nil
		}
	}
	return outcome, nil
}

// Report tells each open run how its objects stand, and takes the results of those whose waits are then over.
func (w *Writer) Report(ctx context.Context) error {
	w.endRuns(func(run *applier.Run) bool { return !w.awaitsAll(run) })
	for _, run := range w.runs {
		for id := range run.Written {
			j, err := w.health(ctx, w.Record.Inventory.Get(id))
			if err != nil {
				return fmt.Errorf("%s: %w", id, err)
			}
			run.Report(id, j.item, j.result)
		}
	}
	w.runs = slices.DeleteFunc(w.runs, func(run *applier.Run) bool {
		results, over := run.Collect()
		for _, r := range results {
			w.Record.Inventory.Reconciled(w.Record.Inventory.Get(r.ID), r.UID, r.Healthy)
		}
		return over
	})
	return nil
}

// awaitsAll reports whether each of a run's objects is still meant to be as the run wrote it.
func (w *Writer) awaitsAll(run *applier.Run) bool {
	for id := range run.Written {
		if entry := w.Record.Inventory.Get(id); !entry.Settled() || entry.Disturbed {
			return false
		}
	}
	return true
}

// CancelRuns ends all waits. Later passes judge those objects from the cache alone.
func (w *Writer) CancelRuns() { w.endRuns(func(*applier.Run) bool { return true }) }

func (w *Writer) endRuns(ends func(*applier.Run) bool) {
	w.runs = slices.DeleteFunc(w.runs, func(run *applier.Run) bool {
		if !ends(run) {
			return false
		}
		run.Cancel()
		return true
	})
}
