package changes

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/kube/applier"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/kube/livecrd"
	"hopwise.dev/hopwise/pkg/internal/model/crd"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/changeset"
)

// Difference is a live object before and after a hop. Before or After is nil if the object does not exist then.
type Difference struct{ Before, After *unstructured.Unstructured }

// Differences returns what a change set would make of the live objects, by server-side dry run.
func (f Finder) Differences(ctx context.Context, hop plan.Hop, set changeset.ChangeSet) ([]Difference, error) {
	written, err := f.written(ctx, hop, set)
	if err != nil {
		return nil, err
	}
	deleted, err := f.deleted(ctx, hop, set)
	return append(written, deleted...), err
}

func (f Finder) written(ctx context.Context, hop plan.Hop, set changeset.ChangeSet) ([]Difference, error) {
	objects := set.Written()
	changes, err := f.View.ChangesOf(ctx, hop, objects)
	if err != nil {
		return nil, err
	}
	current, err := f.View.Applier.Observer.ReadAll(ctx, objects)
	if err != nil {
		return nil, err
	}
	results, err := f.View.Applier.DryRun(ctx, changes)
	redefined := map[schema.GroupKind]bool{}
	for _, d := range crd.Definitions(objects) {
		redefined[d.Kind] = true
	}
	var differences []Difference
	for _, r := range results {
		after := r.Object.Content() // The server cannot answer for what needs the hop's own CRDs or namespaces.
		switch {
		case redefined[r.Object.ID.GroupKind()]:
		case r.Err == nil:
			after = r.Answer
		case !cluster.Absent(r.Err) && !livecrd.AwaitsRewrite(r.Err):
			return nil, fmt.Errorf("%s: %s: %w", r.Object.Source, r.Object.ID, applier.Explain(r.Object, r.Err))
		}
		differences = append(differences, Difference{current[r.Object.ID], after})
	}
	return differences, err
}

// deleted returns the differences for the objects that the hop deletes. It leaves out an object that a mark on the live
// object, or a rule's condition, would keep.
func (f Finder) deleted(ctx context.Context, hop plan.Hop, set changeset.ChangeSet) ([]Difference, error) {
	var entries []*record.Entry
	for _, departure := range set.Departures {
		if departure.Deleted() {
			entries = append(entries, f.View.Pass.Record.Inventory.Get(departure.Object.ID))
		}
	}
	current, err := f.View.ReadOwn(ctx, entries)
	if err != nil {
		return nil, err
	}
	var differences []Difference
	others := f.View.Others.Snapshot(ctx)
	for _, entry := range entries {
		u := current[entry.Object.ID]
		if u == nil {
			continue
		}
		stay, err := f.View.Stays(ctx, hop, entry, u, others)
		if err != nil {
			return nil, err
		}
		if stay.Reason == "" {
			differences = append(differences, Difference{Before: u})
		}
	}
	return differences, nil
}
