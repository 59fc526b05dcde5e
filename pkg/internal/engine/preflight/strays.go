package preflight

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/model/fields"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
)

// written reports whether Hopwise has applied an object for this installation.
func (w Ownership) written(live *metav1.ObjectMeta) bool {
	return fields.Applied(live.ManagedFields) && live.Annotations[object.OwnerAnnotation] == w.Applier.Inventory
}

// stray reports whether Hopwise wrote an object that the record lacks. An object that a prune would keep does not
// count, as it may be left from before an adoption.
func (w Ownership) stray(id object.ID, live *metav1.ObjectMeta) bool {
	if w.Inventory.Get(id) != nil || !w.written(live) || live.DeletionTimestamp != nil || id.Shared() {
		return false
	}
	u := &unstructured.Unstructured{}
	u.SetGroupVersionKind(id.GroupKind().WithVersion("v1"))
	u.SetLabels(live.Labels)
	u.SetAnnotations(live.Annotations)
	return !rules.IsData(u) && rules.FateOf(rules.Leaving{States: []*unstructured.Unstructured{u}}).Kept == ""
}

// CheckStrays refuses the record if Hopwise wrote one of these objects, and the record lacks it.
func (w Ownership) CheckStrays(ctx context.Context, objects []*object.Object) error {
	ids, found, err := w.probe(ctx, objects)
	if err != nil {
		return err
	}
	return w.strays(slices.DeleteFunc(ids, func(id object.ID) bool { return found[id] == nil || !w.stray(id, found[id]) }))
}

func (w Ownership) strays(ids []object.ID) error {
	if len(ids) == 0 {
		return nil
	}
	return fmt.Errorf("%w\nif the record is right, and this is a leftover, delete it: %s",
		w.OlderRecord(ids, "which the record lacks"), ids[0].Kubectl("delete"))
}

// OlderRecord is the refusal of a record that does not know what Hopwise has written.
func (w Ownership) OlderRecord(ids []object.ID, how string) error {
	return fmt.Errorf("the record is older than the cluster, or is from another backup: Hopwise has written %s, %s\n"+
		"going on could run a migration again; delete the Installation %s, and set adopt to the version that runs",
		list(ids), how, w.Applier.Inventory)
}
