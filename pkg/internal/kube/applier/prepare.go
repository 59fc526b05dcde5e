package applier

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"hopwise.dev/hopwise/pkg/internal/model/crd"
	"hopwise.dev/hopwise/pkg/internal/model/fields"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/parallel"
)

// write is a change that is being applied, with the content to send and the result so far.
type write struct {
	Result
	desired *unstructured.Unstructured
}

func (a *Applier) prepare(ctx context.Context, changes []Change) ([]*write, error) {
	writes := make([]*write, len(changes))
	for i, change := range changes {
		writes[i] = &write{Result: Result{Change: change}}
	}
	scalers := a.Autoscalers()
	return writes, parallel.Each(ctx, a.Client.Concurrency, writes, func(ctx context.Context, w *write) error {
		w.desired = a.Marked(w.Object)
		if w.KeepsStorage {
			if item, err := a.Cache.Get(ctx, w.Object.ID, w.Object.Version); err != nil {
				return err
			} else if item != nil {
				crd.SetStorage(w.desired.Object, crd.StorageOf(item.Object))
			}
		}
		if err := a.keepAssigned(ctx, w); err != nil {
			return err
		}
		if err := a.checkHeadless(ctx, w); err != nil {
			return err
		}
		return a.leaveToOthers(ctx, w, scalers)
	})
}

// Marked returns an object with Hopwise's marks. It adds nothing that changes with the version or the commit. It leaves
// out a Job's TTL, so that the Job cannot vanish before its outcome is recorded.
func (a *Applier) Marked(o *object.Object) *unstructured.Unstructured {
	u := o.Content()
	object.Mark(u, a.labels(), map[string]string{object.OwnerAnnotation: a.Inventory})
	fields.DropRepeats(u)
	if o.ID.GroupKind() == object.Job {
		fields.Drop(u, []string{object.TTLPointer})
	}
	return u
}

// labels returns the labels of every object that the installation creates.
func (a *Applier) labels() map[string]string {
	return map[string]string{object.InstallationLabel: a.Installation}
}

// assigned has the fields of claims and volumes that the cluster fills in where they are empty, and that cannot be emptied.
var assigned = map[schema.GroupKind][]string{
	object.Claim:  {"storageClassName", "volumeName", "volumeMode", "volumeAttributesClassName", "dataSource", "dataSourceRef"},
	object.Volume: {"claimRef"},
}

// keepAssigned sends the live value of such a field if the release has a null for it, or had one before. A null makes
// Hopwise the field's owner, so the write would otherwise empty the field.
func (a *Applier) keepAssigned(ctx context.Context, w *write) error {
	names := assigned[w.Object.ID.GroupKind()]
	spec, _ := w.desired.Object["spec"].(map[string]any)
	if len(names) == 0 || spec == nil {
		return nil
	}
	item, err := a.Cache.Get(ctx, w.Object.ID, w.Object.Version)
	for _, name := range names {
		value, listed := spec[name]
		if value != nil {
			continue
		}
		delete(spec, name)
		if item == nil || !item.Owned.Has(item.Object, "/spec/"+name) {
			continue
		}
		// A volume's claimRef that the release has dropped is meant to go.
		if live, set := fields.At(item.Object, "/spec/"+name); set && (listed || w.Object.ID.GroupKind() == object.Claim) {
			spec[name] = runtime.DeepCopyJSONValue(live)
		}
	}
	return transientOnly(err)
}
