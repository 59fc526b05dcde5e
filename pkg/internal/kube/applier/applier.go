// Package applier writes a release's objects, by server-side apply through cli-utils.
package applier

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	_ "hopwise.dev/hopwise/pkg/internal/kube/applier/untranslated" // For a quick start.
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/kube/holdings"
	"hopwise.dev/hopwise/pkg/internal/kube/live"
	"hopwise.dev/hopwise/pkg/internal/model/fields"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/parallel"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
)

// shardSize is the most objects in one run of cli-utils, whose set operations take quadratic time.
const shardSize = 32

// ErrRecreating means that an object was deleted to get past an immutable field, and is not yet gone.
var ErrRecreating = errors.New("is being deleted, to be created again")

// Applier writes the objects of one installation.
type Applier struct {
	// Client has the installation's rights, and Observer has Hopwise's own rights.
	Client, Observer *cluster.Client
	Cache            *live.Cache
	// Holdings may be nil.
	Holdings     *holdings.Finder
	Installation string
	// Inventory is the value of cli-utils' inventory annotation.
	Inventory string
}

// Change is an object to write.
type Change struct {
	Object *object.Object
	Policy rules.Policy
	// Scaled is set if the release has an autoscaler for the object. The autoscaler need not exist yet.
	Scaled bool
	// KeepsStorage makes a CRD keep the storage version that it has in the cluster.
	KeepsStorage bool
	// IsRepair is set for a write that no commit asks for. Such a write must not delete the object.
	IsRepair bool
}

// Result is the outcome of a change.
type Result struct {
	Change
	// Live is the object as it was written, and is nil where Err is set.
	Live *live.Item
	// Answer is the whole object that a dry run returned.
	Answer *unstructured.Unstructured
	// Recreates is set if a dry run finds that the live object would be deleted first.
	Recreates bool
	// Clears has the fields that others have set and that are removed, because they conflict with the new content.
	Clears []fields.Foreign
	// Ignore has the JSON pointers of the fields that were left to other managers.
	Ignore []string
	Err    error
}

// Apply writes changes in parallel, and returns once the cache has seen them. The runs of cli-utils that wrote the
// objects then go on, and wait for the objects to become healthy.
func (a *Applier) Apply(ctx context.Context, record Record, changes []Change) ([]Result, []*Run, error) {
	writes, err := a.prepare(ctx, changes)
	if err != nil {
		return nil, nil, err
	}
	b := &batch{Applier: a, record: record, client: a.Client.Limited(a.Client.Concurrency)}
	err = b.write(ctx, slices.DeleteFunc(slices.Clone(writes), func(w *write) bool { return w.Err != nil }))
	if err == nil {
		err = b.retry(ctx, writes)
	}
	results := make([]Result, 0, len(writes))
	for _, w := range writes {
		if w.Live != nil || w.Err != nil {
			results = append(results, w.Result)
		}
	}
	return results, b.runs, err
}

// batch is one call of Apply.
type batch struct {
	*Applier
	record Record
	// client bounds the requests of all the runs together.
	client *cluster.Client

	// mu is held while a run uses the record, and while a run is added to runs.
	mu   sync.Mutex
	runs []*Run
}

// write starts a run for each shard at once, and waits for their writes.
func (b *batch) write(ctx context.Context, writes []*write) error {
	var calls []func() error
	for _, shard := range shards(writes, b.Client.Concurrency) {
		calls = append(calls, func() error { return b.start(ctx, shard) })
	}
	if err := cmp.Or(parallel.Together(calls...)...); err != nil {
		return err
	}
	return parallel.Each(ctx, b.Client.Concurrency, writes, b.confirm)
}

// confirm waits until the cache has seen a write. If the object was restored from a copy, confirm first takes the
// object's fields from the manager that restored it.
func (b *batch) confirm(ctx context.Context, w *write) error {
	if w.Live == nil {
		return nil
	}
	if w.Live.Copied {
		w.Live, w.Err = b.dropCopiers(ctx, w.Object)
		if w.Err != nil {
			return nil
		}
	}
	return b.Cache.Await(ctx, w.Object.GVK(), w.Live.GetResourceVersion())
}

// shards divides the writes evenly among runs. Unless there are too few writes, the number of runs is a multiple of
// appliers, so that the appliers all end at about the same time.
func shards(writes []*write, appliers int) [][]*write {
	rounds := (len(writes)-1)/(appliers*shardSize) + 1
	groups := make([][]*write, min(rounds*appliers, len(writes)))
	for i, w := range largestFirst(writes) {
		groups[i%len(groups)] = append(groups[i%len(groups)], w)
	}
	return groups
}

// largestFirst sorts the writes into the order in which to send them, as the server takes longest over large objects.
func largestFirst(writes []*write) []*write {
	return slices.SortedStableFunc(slices.Values(writes), func(a, b *write) int {
		return cmp.Compare(len(b.Object.JSON), len(a.Object.JSON))
	})
}
