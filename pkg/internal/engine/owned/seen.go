package owned

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/seen"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/kube/workload"
	"hopwise.dev/hopwise/pkg/internal/model/health"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
)

// NoteBaselines notes the present state of the custom resources that a step is about to write, so that the reaction of
// their controllers can be recognised.
func (w *Writer) NoteBaselines(ctx context.Context, objects []*object.Object) error {
	var entries []*record.Entry
	var ids []object.ID
	for _, entry := range w.pass.Record.Inventory.Entries(objects) {
		if entry.Object.ID.Custom() && entry.State == record.Pending && entry.Unseen == nil && w.pass.Settle() > 0 {
			entries = append(entries, entry)
			ids = append(ids, entry.Object.ID)
		}
	}
	scope := workload.Scope(ids)
	for _, entry := range entries {
		policy, err := w.view.Policy(ctx, w.pass.Record.Release(), entry.Object)
		if err != nil {
			return err
		}
		item, err := w.view.Live(ctx, entry.Object)
		if err != nil {
			return err
		}
		var current *unstructured.Unstructured
		if item != nil {
			current = item.Unstructured
		}
		baseline, err := seen.Baseline(ctx, w.pass, current, policy, scope)
		if err != nil {
			return err
		}
		w.pass.Record.Inventory.NoteUnseen(entry, baseline)
	}
	return nil
}

// AwaitSeen waits for the controller and the old pods of an object whose health is judged by another condition. Holds
// says whether that condition holds.
func (w *Writer) AwaitSeen(ctx context.Context, o *object.Object, holds bool) (step.Outcome, error) {
	entry := w.pass.Record.Inventory.Get(o.ID)
	item, err := w.view.Live(ctx, o)
	switch {
	case entry == nil, item == nil:
		return step.Outcome{}, err
	case !holds:
		if entry.Unseen.EndsWithTrouble() {
			w.pass.Record.Inventory.NoteUnseen(entry, nil)
			w.pass.Record.ForgetSilence(o.ID)
		}
		return step.Outcome{}, nil
	case entry.Unseen == nil:
		return w.view.oldPodsGone(ctx, []*object.Object{o})
	}
	return seen.Await(ctx, w.pass, []seen.Resource{{
		Live: item.Unstructured, State: health.Healthy, Evidence: rules.Policy{}.Evidence(ctx, item.Unstructured),
		Content: o, Unseen: entry.Unseen, Changed: entry.Respecified,
		Seen: func() { w.pass.Record.Inventory.NoteUnseen(entry, nil) },
	}})
}
