package changes

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/engine/action"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/approval"
	"hopwise.dev/hopwise/pkg/internal/plan/changeset"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// Losses returns the data that a hop would delete or leave behind, by its change set and by the actions among steps.
func (f Finder) Losses(ctx context.Context, hop plan.Hop, steps []plan.Step) ([]changeset.Loss, error) {
	set, err := f.Of(ctx, hop, nil)
	if err != nil {
		return nil, err
	}
	byActions, err := f.deletedByActions(ctx, hop, steps)
	if err != nil {
		return nil, err
	}
	outdated, err := f.outdated(ctx, hop)
	return slices.Concat(set.Losses, byActions, outdated), err
}

// deletedByActions looks at what the patch and delete actions would select now. An action checks again when it runs.
func (f Finder) deletedByActions(ctx context.Context, hop plan.Hop, steps []plan.Step) (losses []changeset.Loss, err error) {
	pass := f.View.Pass
	for _, s := range steps {
		kind := plan.Selector(s.Action, "").Kind
		deletes := s.Action.Delete != nil && kind != object.Pod.Kind
		if !deletes && (s.Action.Patch == nil || kind != object.StatefulSet.Kind) {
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
		taken, err := pass.LossesBy(ctx, s.Action.Patch, selected)
		if err != nil {
			return nil, err
		}
		losses = append(losses, taken...)
	}
	return losses, nil
}

// outdated returns the data that an earlier hop left behind at another version, and that a hop would use again.
func (f Finder) outdated(ctx context.Context, hop plan.Hop) (losses []changeset.Loss, err error) {
	if hop.Kind == plan.Uninstall {
		return nil, nil
	}
	var ids []object.ID
	for _, left := range f.View.Pass.Record.LeftBehindFor(hop.Release) {
		if !left.Version.Equal(hop.Start()) && !left.Version.Equal(hop.To) {
			ids = append(ids, left.Data)
			losses = append(losses, changeset.Loss{Data: left.Data, LeftAt: left.Version})
		}
	}
	if len(ids) == 0 {
		return nil, nil
	}
	found, err := f.View.Pass.Observer.Probe(ctx, ids)
	return slices.DeleteFunc(losses, func(l changeset.Loss) bool { return found[l.Data] == nil }), err
}

// Notes says what a hop does that no diff of an object shows: what it waits for, what it keeps, and what becomes of data.
func (f Finder) Notes(ctx context.Context, hop plan.Hop) ([]string, error) {
	set, err := f.Of(ctx, hop, nil)
	if err != nil {
		return nil, err
	}
	var notes []string
	if hop.Unvouched != nil {
		notes = append(notes, "it is a downgrade that needs the approval "+hop.Request(approval.Downgrade).ID())
	}
	prune := hop.Request(approval.Prune)
	for _, d := range set.Departures {
		if d.Deleted() && !f.View.Pass.Record.Inventory.Get(d.Object.ID).Counted {
			prune.Leaving = append(prune.Leaving, d.Object.ID)
		}
	}
	total := len(plan.IDs(f.View.Pass.Record.Installed))
	mayBeLarge := hop.Kind == plan.Upgrade || hop.Kind == plan.Change || hop.Kind == plan.Downgrade
	if mayBeLarge && rules.LargePrune(len(prune.Leaving), total) && !f.View.Pass.Approvals().Has(prune) {
		notes = append(notes, fmt.Sprintf("its prune of %d of the product's %d objects would wait for the approval %s",
			len(prune.Leaving), total, prune.ID()))
	}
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
