package changes

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/engine/action"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/changeset"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// Losses returns the data that a hop would delete or leave behind, by its change set and by the delete actions among steps.
func (f Finder) Losses(ctx context.Context, hop plan.Hop, steps []plan.Step) ([]changeset.Loss, error) {
	set, err := f.Of(ctx, hop, nil)
	if err != nil {
		return nil, err
	}
	byActions, err := f.deletedByActions(ctx, hop, steps)
	return append(set.Losses, byActions...), err
}

// deletedByActions looks at what the delete actions would select now. An action checks again when it runs.
func (f Finder) deletedByActions(ctx context.Context, hop plan.Hop, steps []plan.Step) ([]changeset.Loss, error) {
	pass := f.View.Pass
	var targets []*unstructured.Unstructured
	for _, s := range steps {
		if s.Action.Delete == nil || s.Action.Delete.Select.Kind == object.Pod.Kind {
			continue
		}
		filled, err := hop.Release.Fill(ctx, s.Action, render.Moment{From: s.From})
		var selected []*unstructured.Unstructured
		if err == nil {
			selected, err = action.Select(ctx, pass.Client, plan.Selector(filled, hop.Release.Scope.Namespace), pass.GuardVars(hop))
		}
		if cluster.Transient(err) { // The preflight reports any other error.
			return nil, err
		}
		targets = append(targets, selected...)
	}
	return pass.LossesBy(ctx, targets)
}

// Notes says what a hop does that no diff of an object shows: what it keeps, and what becomes of data.
func (f Finder) Notes(ctx context.Context, hop plan.Hop) ([]string, error) {
	set, err := f.Of(ctx, hop, nil)
	if err != nil {
		return nil, err
	}
	var notes []string
	for _, d := range set.Departures {
		switch id := d.Object.ID; {
		case f.View.Pass.Record.Inventory.Get(id).State == record.Kept && !d.Deleted():
		case !d.Deleted():
			notes = append(notes, fmt.Sprintf("%s leaves the release, and is kept: %s", id, d.Fate.Kept))
		case d.Fate.Doubt != "":
			notes = append(notes, fmt.Sprintf("%s leaves the release, and is kept for now: %s", id, d.Fate.Doubt))
		case len(d.Fate.Takes) > 0:
			notes = append(notes, fmt.Sprintf("%s is deleted, with the data of %s", id, object.Some(d.Fate.Takes, 40)))
		}
	}
	return notes, nil
}
