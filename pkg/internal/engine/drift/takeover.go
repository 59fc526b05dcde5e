package drift

import (
	"context"
	"fmt"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"hopwise.dev/hopwise/pkg/internal/engine/owned"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/kube/applier"
	"hopwise.dev/hopwise/pkg/internal/model/parallel"
)

// TakeOver marks the objects that were adopted. It runs after the record is stored, so that a kill leaves no marked
// object that the record lacks. It returns the entries that must now be repaired: their objects are missing, or a
// person has accepted the content from git for them.
func (r *Repairer) TakeOver(ctx context.Context) ([]*record.Entry, error) {
	inventory := r.pass.Record.Inventory
	entries := inventory.Where(func(e *record.Entry) bool { return e.State == record.Adopting })
	if len(entries) == 0 {
		return nil, nil
	}
	r.memory.Settling = true // A new annotation gives a Deployment a new generation.
	changes, err := r.view.Changes(ctx, r.pass.Record.Installed, record.Objects(entries)...)
	if err != nil {
		return nil, err
	}
	var mu sync.Mutex
	scalers := r.view.Applier.Autoscalers()
	err = parallel.Each(ctx, r.pass.Client.Concurrency, changes, func(ctx context.Context, change applier.Change) error {
		ignore, err := scalers.Ignored(ctx, change)
		if err != nil {
			return err
		}
		item, err := r.view.Applier.TakeOver(ctx, change)
		if apierrors.IsNotFound(err) { // It has just gone, as a Job with a short time to live does.
			item = nil
		} else if err != nil {
			return fmt.Errorf("adopting %s: %w", change.Object.ID, err)
		}
		mu.Lock()
		defer mu.Unlock()
		if entry := inventory.Get(change.Object.ID); item == nil {
			inventory.ConfirmMissing(entry)
		} else {
			inventory.ConfirmAdopted(entry, item.UID, owned.BaselineOf(item, ignore, len(change.Policy.Ignore)))
		}
		return nil
	})
	return slices.DeleteFunc(entries, func(e *record.Entry) bool { return e.State != record.Drifted }), err
}
