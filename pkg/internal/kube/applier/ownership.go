package applier

import (
	"cmp"
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"

	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/kube/gitops"
	"hopwise.dev/hopwise/pkg/internal/kube/live"
	"hopwise.dev/hopwise/pkg/internal/model/fields"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// TakeOver marks an object that another tool installed, removes that tool's marks, and inherits its
// fields. It changes only metadata, so it restarts nothing. It returns nil if the object is gone.
func (a *Applier) TakeOver(ctx context.Context, change Change) (item *live.Item, err error) {
	o := change.Object
	annotations := map[string]string{object.OwnerAnnotation: a.Inventory, object.AdoptedAnnotation: "true"}
	err = retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		current, err := a.Observer.Read(ctx, o.ID, o.Version)
		if current == nil {
			return err
		}
		if current.GetLabels()[object.InstallationLabel] != a.Installation ||
			current.GetAnnotations()[object.OwnerAnnotation] != a.Inventory ||
			!fields.Applied(current.GetManagedFields()) {
			if current, err = a.inherit(ctx, change, current, annotations); err != nil {
				return err
			}
		}
		item = live.NewItem(current)
		return a.Cache.Await(ctx, o.GVK(), item.GetResourceVersion())
	})
	return item, err
}

// inherit takes two writes, because the server gives a field to the manager that changes it, whatever managedFields the
// same request sends.
func (a *Applier) inherit(
	ctx context.Context,
	change Change,
	current *unstructured.Unstructured,
	annotations map[string]string,
) (*unstructured.Unstructured, error) {
	var applied *unstructured.Unstructured
	if fields.HasStrangers(current) { // Only the server knows which fields the release sets.
		results, err := a.DryRun(ctx, []Change{change})
		if err == nil && cluster.Transient(results[0].Err) && !change.Policy.NoDryRun {
			err = results[0].Err
		}
		if err != nil {
			return nil, err
		}
		applied = results[0].Answer
	}
	options := metav1.PatchOptions{FieldManager: object.Manager}
	oldLabels, oldAnnotations := gitops.Marks(current)
	rendered := change.Object.Content()
	current, err := a.Client.Patch(ctx, current, types.MergePatchType, metadataPatch(current, map[string]any{
		"labels":      replaceMarks(oldLabels, a.labels(), rendered.GetLabels()),
		"annotations": replaceMarks(oldAnnotations, annotations, rendered.GetAnnotations()),
	}), options)
	if err != nil {
		return nil, err
	}
	managed, err := fields.Inherit(current, applied, object.Manager)
	if err != nil {
		return nil, err
	}
	return a.Client.SetManagedFields(ctx, current, managed)
}

// replaceMarks returns a merge patch of labels or annotations. It sets Hopwise's marks, and removes the old tools' marks
// unless the release sets them.
func replaceMarks(old []string, ours, rendered map[string]string) map[string]any {
	patch := map[string]any{}
	for _, key := range old {
		if _, isRendered := rendered[key]; !isRendered {
			patch[key] = nil
		}
	}
	for key, value := range ours {
		patch[key] = value
	}
	return patch
}

// dropCopiers makes Hopwise the only owner of an object that was restored from a copy, and has just been applied.
func (a *Applier) dropCopiers(ctx context.Context, o *object.Object) (item *live.Item, err error) {
	err = retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		current, err := a.Observer.Read(ctx, o.ID, o.Version)
		if current == nil {
			return cmp.Or(err, error(apierrors.NewServiceUnavailable("it was deleted just after it was applied")))
		}
		current, err = a.Client.SetManagedFields(ctx, current, fields.WithoutCopiers(current))
		if err == nil {
			item = live.NewItem(current)
		}
		return err
	})
	return item, err
}

// MarkKept takes Hopwise's marks off an object that an uninstall keeps, and notes the release whose data it holds.
func (a *Applier) MarkKept(ctx context.Context, current *unstructured.Unstructured, release string) error {
	labels := map[string]any{object.InstallationLabel: nil}
	annotations := map[string]any{object.OwnerAnnotation: nil, object.KeptAnnotation: a.Installation, object.KeptVersionAnnotation: release}
	patch := metadataPatch(current, map[string]any{"labels": labels, "annotations": annotations})
	_, err := a.Client.Patch(ctx, current, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: object.Manager})
	return err
}

// LetGo takes Hopwise's marks off an object that someone else has taken over.
func (a *Applier) LetGo(ctx context.Context, current *unstructured.Unstructured) error {
	patch := metadataPatch(current, map[string]any{
		"labels":      map[string]any{object.InstallationLabel: nil},
		"annotations": map[string]any{object.OwnerAnnotation: nil, object.AdoptedAnnotation: nil},
	})
	_, err := a.Client.Patch(ctx, current, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: object.Manager})
	return err
}

// UnmarkKept removes the annotations of MarkKept from a kept object that is in use again.
func (a *Applier) UnmarkKept(ctx context.Context, current *unstructured.Unstructured) error {
	annotations := map[string]any{object.KeptAnnotation: nil, object.KeptVersionAnnotation: nil}
	patch := map[string]any{"metadata": map[string]any{"annotations": annotations}}
	_, err := a.Client.Patch(ctx, current, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: object.Manager})
	return err
}

// metadataPatch returns a merge patch of metadata. The patch succeeds only if the object is still as it was read.
func metadataPatch(current *unstructured.Unstructured, metadata map[string]any) map[string]any {
	metadata["resourceVersion"] = current.GetResourceVersion()
	return map[string]any{"metadata": metadata}
}

// CommonKinds are the kinds in which an earlier version has most likely left objects.
var CommonKinds = []schema.GroupVersionKind{
	{Group: "apps", Version: "v1", Kind: "Deployment"}, {Group: "apps", Version: "v1", Kind: "StatefulSet"},
	{Group: "apps", Version: "v1", Kind: "DaemonSet"}, {Version: "v1", Kind: "ConfigMap"},
}

// Applied returns the live objects that Hopwise applied for the installation, whatever the record says. It searches the
// kinds of the objects in like, and the kinds in others.
func (a *Applier) Applied(ctx context.Context, like []*object.Object, others ...schema.GroupVersionKind) ([]*live.Item, error) {
	kinds := map[schema.GroupKind]schema.GroupVersionKind{}
	for _, kind := range others {
		kinds[kind.GroupKind()] = kind
	}
	for _, o := range like {
		kinds[o.ID.GroupKind()] = o.GVK()
	}
	for _, kind := range kinds {
		a.Cache.Warm(ctx, kind)
	}
	var applied []*live.Item
	for _, kind := range kinds {
		items, err := a.Cache.AppliedBy(ctx, a.Installation, kind)
		if err != nil && !apierrors.IsForbidden(err) {
			return nil, err
		}
		for _, item := range items {
			if item.GetAnnotations()[object.OwnerAnnotation] == a.Inventory {
				applied = append(applied, item)
			}
		}
	}
	return applied, nil
}
