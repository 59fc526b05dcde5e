package applier

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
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
	last map[object.ID]report
}

type report struct {
	status status.Status
	of     Revision
}

func newStatusWatcher() *statusWatcher {
	return &statusWatcher{updates: make(chan *event.ResourceStatus), last: map[object.ID]report{}}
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
		Status:     statuses[result.State], Message: result.Message,
	}
	seen := written
	if item != nil {
		seen = Revision{item.UID, item.GetGeneration()}
	}
	switch {
	case item == nil && result.State == health.Progressing:
		update.Status = status.NotFoundStatus
	case seen.UID == written.UID && seen.Generation < written.Generation:
		update.Status = status.InProgressStatus // The cache has yet to see the write.
	}
	if r.watcher.last[id] == (report{update.Status, seen}) {
		return
	}
	r.watcher.last[id] = report{update.Status, seen}
	if update.Status != status.NotFoundStatus { // The wait task reads only these two fields of an object.
		update.Resource = &unstructured.Unstructured{}
		update.Resource.SetUID(seen.UID)
		update.Resource.SetGeneration(seen.Generation)
	}
	select {
	case r.watcher.updates <- update:
	case <-r.ended:
	}
}
