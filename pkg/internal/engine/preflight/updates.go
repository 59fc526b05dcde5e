package preflight

import (
	"context"
	"sync"

	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/kube/livecrd"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/parallel"
)

// knownUpdate says which checks of a changed CRD cannot fail, and so need not be sent. For a large CRD, each of them
// costs the server about as much as the write.
type knownUpdate struct {
	// fitsObjects is set if the CRD cannot harm the objects that exist, and isAccepted if its dry run would pass.
	fitsObjects, isAccepted bool
}

// judgeUpdates looks at each CRD that Hopwise has applied before, and that the hop changes.
func (h *HopCheck) judgeUpdates(ctx context.Context) (map[object.ID]knownUpdate, error) {
	var updated []change
	for _, c := range h.changes {
		entry := h.Inventory.Get(c.Object.ID)
		wasApplied := entry != nil && entry.State == record.Applied
		if c.Object.ID.GroupKind() == object.CRD && wasApplied && len(c.Policy.Ignore) == 0 {
			updated = append(updated, c)
		}
	}
	observer := h.Applier.Observer
	onlyValidationJudges := sync.OnceValue(func() bool { return livecrd.OnlyValidationJudges(ctx, observer) })
	results, err := parallel.Map(ctx, observer.Concurrency, updated, func(ctx context.Context, c change) (knownUpdate, error) {
		update := livecrd.ReadUpdate(ctx, observer, c.Object)
		if update == nil {
			return knownUpdate{}, nil
		}
		return knownUpdate{fitsObjects: update.OnlyGrows(), isAccepted: onlyValidationJudges() && update.IsValid(ctx)}, nil
	})
	if err != nil {
		return nil, err
	}
	known := map[object.ID]knownUpdate{}
	for i, c := range updated {
		known[c.Object.ID] = results[i]
	}
	return known, nil
}
