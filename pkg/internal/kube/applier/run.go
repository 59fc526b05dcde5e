package applier

import (
	"cmp"
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/discovery/cached/memory"
	"sigs.k8s.io/cli-utils/pkg/apply"
	"sigs.k8s.io/cli-utils/pkg/apply/event"
	"sigs.k8s.io/cli-utils/pkg/common"
	"sigs.k8s.io/cli-utils/pkg/inventory"

	"hopwise.dev/hopwise/pkg/internal/kube/live"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// Ownership is checked before a run, and pruning comes only after a whole hop has succeeded.
var runOptions = apply.ApplierOptions{
	ServerSideOptions: common.ServerSideOptions{ServerSideApply: true, ForceConflicts: true, FieldManager: object.Manager},
	InventoryPolicy:   inventory.PolicyAdoptAll,
	NoPrune:           true,
}

// Run is one run of cli-utils' Applier that has made its writes, and waits for their health.
type Run struct {
	// Written has each object as the run wrote it.
	Written map[object.ID]*live.Item

	watcher *statusWatcher
	results chan []Reconciled
	ended   chan struct{}
	cancel  context.CancelFunc
}

// Cancel ends the run's waits. It records nothing more.
func (r *Run) Cancel() { r.cancel() }

// Collect returns what the run has found of its objects, once its waits are over. They
// are over soon after all were reported as healthy, and then Collect waits for that.
func (r *Run) Collect() (results []Reconciled, over bool) {
	if !r.watcher.allCurrent(len(r.Written)) {
		select {
		case results = <-r.results:
			return results, true
		case <-r.ended:
			return nil, true
		default:
			return nil, false
		}
	}
	select {
	case results = <-r.results:
	case <-r.ended:
	}
	return results, true
}

// start applies a shard with one Applier, and returns once each write has its result.
func (b *batch) start(ctx context.Context, shard []*write) error {
	mapper, writes := meta.NewDefaultRESTMapper(nil), map[object.ID]*write{}
	var objects []*unstructured.Unstructured
	for _, w := range shard {
		mapping, err := b.Client.Kinds.Find(ctx, w.Object.GVK())
		w.Live, w.Err = nil, err
		if err == nil {
			b.Cache.Warm(ctx, w.Object.GVK())
			mapper.AddSpecific(mapping.GroupVersionKind, mapping.Resource, mapping.Resource, mapping.Scope)
			writes[w.Object.ID], objects = w, append(objects, w.desired)
		}
	}
	if len(objects) == 0 {
		return nil
	}
	ctx, cancel := context.WithCancel(ctx)
	r := &Run{
		Written: map[object.ID]*live.Item{}, watcher: newStatusWatcher(),
		results: make(chan []Reconciled), ended: make(chan struct{}), cancel: cancel,
	}
	view, failures := b.newView(ctx, objects, r.results), &failures{client: b.client.Bound(ctx)}
	applier, err := apply.NewApplierBuilder().
		WithInventoryClient(view).WithStatusWatcher(r.watcher).WithRestMapper(mapper).
		WithRestConfig(b.Client.Config).WithDynamicClient(b.Client.Dynamic).
		WithDiscoveryClient(memory.NewMemCacheClient(b.Client.Kinds.Discovery)).
		WithUnstructuredClientForMapping(failures.clientFor).Build()
	if err != nil {
		cancel()
		return err
	}
	events := applier.Run(ctx, view, objects, runOptions)
	err = cmp.Or(r.readWrites(events, writes, failures), ctx.Err())
	go func() {
		for range events { // The run goes on only while its events are read.
		}
		cancel()
		close(r.ended)
	}()
	b.mu.Lock()
	defer b.mu.Unlock()
	b.runs = append(b.runs, r)
	return err
}

// readWrites notes each write's result in it, until the run begins to wait, or ends.
func (r *Run) readWrites(events <-chan event.Event, writes map[object.ID]*write, failures *failures) error {
	for e := range events {
		switch {
		case e.Type == event.ErrorType:
			return fmt.Errorf("applying: %w", e.ErrorEvent.Err)
		case e.Type == event.ActionGroupType && e.ActionGroupEvent.Action == event.WaitAction:
			return nil
		case e.Type != event.ApplyType:
			continue
		}
		w := writes[idOf(e.ApplyEvent.Identifier)]
		if e.ApplyEvent.Status == event.ApplySuccessful {
			w.Live = live.NewItem(e.ApplyEvent.Resource.DeepCopy())
			r.Written[w.Object.ID] = w.Live
		} else {
			w.Err = failures.cause(w.Object.ID, e.ApplyEvent.Error)
		}
	}
	return nil
}
