package applier

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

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
