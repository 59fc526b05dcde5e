package applier

import (
	"cmp"
	"context"

	"sigs.k8s.io/cli-utils/pkg/kstatus/polling/event"
	"sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/cli-utils/pkg/kstatus/watcher"
	cliobject "sigs.k8s.io/cli-utils/pkg/object"

	"hopwise.dev/hopwise/pkg/internal/kube/live"
	"hopwise.dev/hopwise/pkg/internal/model/health"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// statusWatcher is cli-utils' StatusWatcher. It opens no watch of its own: it
// passes on the health that the installation finds in the shared cache.
type statusWatcher struct {
	updates chan *event.ResourceStatus
	// last has the latest report of each object.
	last map[object.ID]*event.ResourceStatus
}

func newStatusWatcher() *statusWatcher {
	return &statusWatcher{updates: make(chan *event.ResourceStatus), last: map[object.ID]*event.ResourceStatus{}}
}

func (w *statusWatcher) Watch(ctx context.Context, _ cliobject.ObjMetadataSet, _ watcher.Options) <-chan event.Event {
	events := make(chan event.Event) // cli-utils reads until it is closed.
	go func() {
		defer close(events)
		events <- event.Event{Type: event.SyncEvent}
		for {
			select {
			case <-ctx.Done():
				return
			case update := <-w.updates:
				events <- event.Event{Type: event.ResourceUpdateEvent, Resource: update}
			}
		}
	}()
	return events
}

var statuses = map[health.State]status.Status{
	health.Healthy: status.CurrentStatus, health.Progressing: status.InProgressStatus, health.Failed: status.FailedStatus,
	health.Unknown: status.CurrentStatus, // The engine waits for a reaction once the run has ended.
}

// Report tells the run's wait task the health of one of the run's objects. Item is nil if the object is gone.
func (r *Run) Report(id object.ID, item *live.Item, result health.Result) {
	written := r.Written[id]
	update := &event.ResourceStatus{
		Identifier: cliobject.ObjMetadata{GroupKind: id.GroupKind(), Namespace: id.Namespace, Name: id.Name},
		Resource:   cmp.Or(item, written).Unstructured, Status: statuses[result.State], Message: result.Message,
	}
	switch {
	case item == nil && result.State == health.Progressing:
		update.Resource = nil
		update.Status = status.NotFoundStatus
	case item != nil && item.UID == written.UID && item.GetGeneration() < written.GetGeneration():
		update.Status = status.InProgressStatus // The cache has yet to see the write.
	}
	if last := r.watcher.last[id]; last != nil && last.Status == update.Status && last.Resource == update.Resource {
		return
	}
	r.watcher.last[id] = update
	select {
	case r.watcher.updates <- update:
	case <-r.ended:
	}
}
