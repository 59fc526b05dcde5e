package applier

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/cli-utils/pkg/apply/cache"
	"sigs.k8s.io/cli-utils/pkg/apply/event"
	"sigs.k8s.io/cli-utils/pkg/apply/info"
	"sigs.k8s.io/cli-utils/pkg/apply/task"
	"sigs.k8s.io/cli-utils/pkg/apply/taskrunner"
	"sigs.k8s.io/cli-utils/pkg/common"
	cliobject "sigs.k8s.io/cli-utils/pkg/object"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

var serverSide = common.ServerSideOptions{ServerSideApply: true, ForceConflicts: true, FieldManager: object.Manager}

// runTasks gives cli-utils' runner the tasks that its Applier makes for one layer of its graph. That graph has already
// sorted the whole component into waves. The Applier itself would sort again, and refuse a depends-on that names an
// object of an earlier wave. Ownership is checked before a run, and pruning comes only after a whole hop.
func (b *batch) runTasks(
	ctx context.Context, objects []*unstructured.Unstructured, run *Run, mapper meta.RESTMapper, failures *failures,
) <-chan event.Event {
	inventory := b.newView(ctx, objects, run.results)
	ids := cliobject.UnstructuredSetToObjMetadataSet(objects)
	tasks := []taskrunner.Task{
		&task.InvAddTask{TaskName: "inventory-add", InvClient: inventory, InvInfo: inventory, Objects: objects},
		&task.ApplyTask{
			TaskName: "apply", Objects: objects, ServerSideOptions: serverSide, Mapper: mapper,
			DynamicClient: b.Client.Dynamic, OpenAPIGetter: b.Client.Kinds.Discovery, InfoHelper: info.NewHelper(mapper, failures.clientFor),
		},
		taskrunner.NewWaitTask("wait", ids, taskrunner.AllCurrent, 0, mapper), // The step has the timeout.
		&task.DeleteOrUpdateInvTask{TaskName: "inventory-set", InvClient: inventory, InvInfo: inventory, PrevInventory: inventory.recorded},
	}
	queue := make(chan taskrunner.Task, len(tasks))
	for _, t := range tasks {
		queue <- t
	}
	events := make(chan event.Event)
	taskContext := taskrunner.NewTaskContext(events, cache.NewResourceCacheMap())
	for _, id := range ids {
		taskContext.InventoryManager().AddPendingApply(id)
	}
	go func() {
		defer close(events)
		if err := taskrunner.NewTaskStatusRunner(ids, run.watcher).Run(ctx, taskContext, queue, taskrunner.Options{}); err != nil {
			events <- event.Event{Type: event.ErrorType, ErrorEvent: event.ErrorEvent{Err: err}}
		}
	}()
	return events
}
