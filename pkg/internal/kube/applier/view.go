package applier

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/cli-utils/pkg/apis/actuation"
	"sigs.k8s.io/cli-utils/pkg/common"
	"sigs.k8s.io/cli-utils/pkg/inventory"
	cliobject "sigs.k8s.io/cli-utils/pkg/object"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// Record is the part of an installation's record that an apply needs. Only one call is made at a time, and no call is
// made after Apply returns.
type Record interface {
	// Has reports whether the inventory has an object.
	Has(id object.ID) bool
	// StoreIntent returns once the stored record says that these objects may be written.
	StoreIntent(ctx context.Context, ids []object.ID) error
}

// Reconciled is what a run has found out about an object that it wrote.
type Reconciled struct {
	ID      object.ID
	UID     types.UID
	Healthy bool
}

// view is cli-utils' inventory client. It shows a run only that run's own objects in the record, so no run can drop the
// entries of another run.
type view struct {
	batch *batch
	// ctx is the run's context, which cli-utils does not pass on.
	ctx      context.Context
	recorded cliobject.ObjMetadataSet
	results  chan<- []Reconciled
}

func (b *batch) newView(ctx context.Context, objects []*unstructured.Unstructured, results chan<- []Reconciled) *view {
	b.mu.Lock()
	defer b.mu.Unlock()
	v := &view{batch: b, ctx: ctx, results: results}
	for _, u := range objects {
		if b.record.Has(object.IDOf(u)) {
			v.recorded = append(v.recorded, cliobject.UnstructuredToObjMetadata(u))
		}
	}
	return v
}

func idOf(m cliobject.ObjMetadata) object.ID {
	return object.ID{Group: m.GroupKind.Group, Kind: m.GroupKind.Kind, Namespace: m.Namespace, Name: m.Name}
}

// Namespace is empty. The record is not an object, so a run never has to create a namespace for it.
func (v *view) Namespace() string            { return "" }
func (v *view) Name() string                 { return v.batch.Installation }
func (v *view) ID() string                   { return v.batch.Inventory }
func (v *view) Strategy() inventory.Strategy { return inventory.LabelStrategy }

func (v *view) GetClusterObjs(inventory.Info) (cliobject.ObjMetadataSet, error) {
	return v.recorded, nil
}

// Merge is called after planning, and before the first write. It returns what the run could prune.
func (v *view) Merge(_ inventory.Info, objects cliobject.ObjMetadataSet, _ common.DryRunStrategy) (cliobject.ObjMetadataSet, error) {
	ids := make([]object.ID, len(objects))
	for i, m := range objects {
		ids[i] = idOf(m)
	}
	v.batch.mu.Lock()
	defer v.batch.mu.Unlock()
	return v.recorded.Diff(objects), v.batch.record.StoreIntent(v.ctx, ids)
}

// Replace is called once the waits are over, and returns when the record has taken their results.
func (v *view) Replace(_ inventory.Info, _ cliobject.ObjMetadataSet, statuses []actuation.ObjectStatus, _ common.DryRunStrategy) error {
	var results []Reconciled
	for _, s := range statuses {
		if s.Actuation == actuation.ActuationSucceeded {
			id := idOf(inventory.ObjMetadataFromObjectReference(s.ObjectReference))
			results = append(results, Reconciled{id, s.UID, s.Reconcile == actuation.ReconcileSucceeded})
		}
	}
	select {
	case v.results <- results:
		return nil
	case <-v.ctx.Done():
		return v.ctx.Err()
	}
}

// The rest of inventory.Client is for destroying, and for inventories that are objects. No task of a run calls it.

func (v *view) DeleteInventoryObj(inventory.Info, common.DryRunStrategy) error {
	return errors.ErrUnsupported
}

func (v *view) ApplyInventoryNamespace(*unstructured.Unstructured, common.DryRunStrategy) error {
	return errors.ErrUnsupported
}

func (v *view) GetClusterInventoryInfo(inventory.Info) (*unstructured.Unstructured, error) {
	return nil, errors.ErrUnsupported
}

func (v *view) GetClusterInventoryObjs(inventory.Info) (cliobject.UnstructuredSet, error) {
	return nil, errors.ErrUnsupported
}

func (v *view) ListClusterInventoryObjs(context.Context) (map[string]cliobject.ObjMetadataSet, error) {
	return nil, errors.ErrUnsupported
}
