package applier

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/fields"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// Server-side apply keeps a field that a default or another manager has set, even where the field conflicts with the
// new content: a rollingUpdate beside Recreate, a second handler in a probe, a second source in a volume. Only the
// server knows which fields exclude each other, so the code in this file asks the server.

// findClears looks for the fewest foreign fields whose removal makes a refused write valid. If there are such fields,
// it stores them and the server's answer in the write, removes the write's error, and returns the live object.
func (a *Applier) findClears(ctx context.Context, w *write) (*unstructured.Unstructured, error) {
	isStorage := w.Object.ID.HoldsData() && w.Object.ID.GroupKind() != object.CRD
	if !apierrors.IsInvalid(w.Err) || len(immutableFields(w.Err)) > 0 || isStorage {
		return nil, nil
	}
	current, err := a.Observer.Read(ctx, w.Object.ID, w.Object.Version)
	if current == nil || !fields.Applied(current.GetManagedFields()) {
		return nil, err
	}
	kept := fields.ForeignTo(current, w.desired)
	candidates := []fields.Foreign(nil)
	refusal := w.Err
	var answer *unstructured.Unstructured
	for refusal != nil {
		near := func(f fields.Foreign) bool { return slices.ContainsFunc(cluster.InvalidFields(refusal), f.Near) }
		if !slices.ContainsFunc(kept, near) {
			return nil, transientOnly(refusal)
		}
		candidates = append(candidates, slices.DeleteFunc(slices.Clone(kept), func(f fields.Foreign) bool { return !near(f) })...)
		kept = slices.DeleteFunc(kept, near)
		answer, refusal = a.try(ctx, current, fields.With(w.desired, kept))
	}
	var clears []fields.Foreign
	for _, candidate := range candidates {
		more := append(slices.Clip(kept), candidate)
		with, err := a.try(ctx, current, fields.With(w.desired, more))
		switch {
		case err == nil:
			kept = more
			answer = with
		case apierrors.IsInvalid(err):
			clears = append(clears, candidate)
		default:
			return nil, transientOnly(err)
		}
	}
	if len(clears) == 0 {
		return nil, nil
	}
	w.Clears = clears
	w.Answer = answer
	w.Err = nil
	return current, nil
}

func transientOnly(err error) error {
	if cluster.Transient(err) {
		return err
	}
	return nil
}

// try asks the server, by a dry run, whether current may become next. It sends a patch, so that it needs no other right
// than an apply needs.
func (a *Applier) try(ctx context.Context, current, next *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	var patch []cluster.Operation
	for name, value := range next.Object {
		if name != "metadata" {
			patch = append(patch, cluster.Set("/"+name, value))
		}
	}
	marked := current.DeepCopy()
	object.Mark(marked, next.GetLabels(), next.GetAnnotations())
	patch = append(patch, cluster.Set("/metadata/labels", marked.GetLabels()),
		cluster.Set("/metadata/annotations", marked.GetAnnotations()))
	return a.Client.Patch(ctx, current, types.JSONPatchType, patch,
		metav1.PatchOptions{DryRun: []string{metav1.DryRunAll}, FieldManager: object.Manager})
}

// clearConflicts makes Hopwise the owner of the conflicting fields, which changes only managedFields. The apply then
// removes those fields in the same write that sets the new fields.
func (b *batch) clearConflicts(ctx context.Context, w *write) error {
	current, err := b.findClears(ctx, w)
	if current == nil {
		return err
	}
	_, w.Err = b.Client.SetManagedFields(ctx, current, fields.Seize(current, w.Clears))
	if w.Err != nil {
		return nil
	}
	return b.write(ctx, []*write{w})
}
