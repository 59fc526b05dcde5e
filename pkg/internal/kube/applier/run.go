package applier

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/cli-utils/pkg/apply/event"

	"hopwise.dev/hopwise/pkg/internal/kube/live"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// Run takes a part of one wave through cli-utils' tasks: it adds the objects to the inventory, applies them, waits for
// their health, and stores the results. Once a Run is returned, it has made its writes.
type Run struct {
	// Written has what each of the run's writes gave.
	Written map[object.ID]Revision

	watcher *statusWatcher
	results chan []Reconciled
	ended   chan struct{}
	cancel  context.CancelFunc

	// mu guards waits, which has the latest status that cli-utils' wait task has given each object. Each new status
	// sends a signal on answered.
	mu       sync.Mutex
	waits    map[object.ID]event.WaitEventStatus
	answered chan struct{}
}

// Revision identifies one spec of one object.
type Revision struct {
	UID        types.UID
	Generation int64
}

// Cancel ends the run's waits. The run records nothing more.
func (r *Run) Cancel() { r.cancel() }

// WroteAny reports whether the run has written one of some objects.
func (r *Run) WroteAny(ids sets.Set[object.ID]) bool {
	for id := range r.Written {
		if ids.Has(id) {
			return true
		}
	}
	return false
}

// AwaitsAny reports whether the run has written one of some objects, and cli-utils' wait has not found that object healthy.
func (r *Run) AwaitsAny(ids sets.Set[object.ID]) bool {
	for id := range r.Written {
		if ids.Has(id) && r.waitStatus(id) != event.ReconcileSuccessful {
			return true
		}
	}
	return false
}

func (r *Run) waitStatus(id object.ID) event.WaitEventStatus {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.waits[id]
}

// Collect lets the wait task process the reports so far. If the wait is then over, Collect returns its results.
func (r *Run) Collect() (results []Reconciled, over bool) {
	pending := false
	for id := range r.Written {
		r.awaitAnswer(id)
		pending = pending || r.waitStatus(id) == event.ReconcilePending
	}
	if pending {
		select {
		case <-r.ended:
			return nil, true
		default:
			return nil, false
		}
	}
	select {
	case results = <-r.results:
		return results, true
	case <-r.ended:
		return nil, true
	case <-time.After(answerTimeout): // A report that is still on its way has reopened the wait.
		return nil, false
	}
}

// answerTimeout is far more than cli-utils needs to answer a report.
const answerTimeout = time.Second

// awaitAnswer waits until cli-utils has answered the report that an object is healthy, or has failed.
func (r *Run) awaitAnswer(id object.ID) {
	if last := r.watcher.last[id].status; last != status.CurrentStatus && last != status.FailedStatus {
		return
	}
	for r.waitStatus(id) == event.ReconcilePending {
		select {
		case <-r.answered:
		case <-r.ended:
			return
		case <-time.After(answerTimeout):
			return
		}
	}
}

// readWaits notes the status that the wait task gives each object. The run goes on only while its events are read.
func (r *Run) readWaits(events <-chan event.Event) {
	for e := range events {
		if e.Type != event.WaitType {
			continue
		}
		r.mu.Lock()
		r.waits[idOf(e.WaitEvent.Identifier)] = e.WaitEvent.Status
		r.mu.Unlock()
		select {
		case r.answered <- struct{}{}:
		default:
		}
	}
	r.cancel()
	close(r.ended)
}

// start applies a shard in one run, and returns once each write has its result.
func (b *batch) start(ctx context.Context, shard []*write) error {
	mapper := meta.NewDefaultRESTMapper(nil)
	writes := map[object.ID]*write{}
	var objects []*unstructured.Unstructured
	for _, w := range shard {
		mapping, err := b.Client.Kinds.Find(ctx, w.Object.GVK())
		w.Live = nil
		w.Err = err
		if err == nil {
			b.Cache.Warm(ctx, w.Object.GVK())
			mapper.AddSpecific(mapping.GroupVersionKind, mapping.Resource, mapping.Resource, mapping.Scope)
			writes[w.Object.ID] = w
			objects = append(objects, w.desired)
		}
	}
	if len(objects) == 0 {
		return nil
	}
	ctx, cancel := context.WithCancel(ctx)
	r := &Run{
		Written: map[object.ID]Revision{}, watcher: newStatusWatcher(),
		results: make(chan []Reconciled), ended: make(chan struct{}), cancel: cancel,
		waits: map[object.ID]event.WaitEventStatus{}, answered: make(chan struct{}, 1),
	}
	failures := &failures{client: b.client.Bound(ctx)}
	events := b.runTasks(ctx, objects, r, mapper, failures)
	err := cmp.Or(r.readWrites(events, writes, failures), ctx.Err())
	go r.readWaits(events)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.runs = append(b.runs, r)
	return err
}

// readWrites stores the result of each write in that write. It returns when the run begins to wait, or ends.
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
			r.Written[w.Object.ID] = Revision{w.Live.UID, w.Live.GetGeneration()}
		} else {
			w.Err = failures.cause(w.Object.ID, e.ApplyEvent.Error)
		}
	}
	return nil
}
