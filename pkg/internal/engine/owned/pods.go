package owned

import (
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/podstate"
)

// oldPodsGone is done once no pod is still stopping that a workload had before the hop changed it.
func (v *View) oldPodsGone(ctx context.Context, objects []*object.Object) (step.Outcome, error) {
	var ids []object.ID
	changed := map[object.ID]time.Time{}
	for _, o := range objects {
		entry := v.Pass.Record.Inventory.Get(o.ID)
		if entry == nil || !entry.Respecified || !o.ID.KeepsPods() {
			continue
		}
		ids = append(ids, o.ID)
		if item, _ := v.Live(ctx, o); item != nil { // The health check has met the same error.
			changed[o.ID] = item.Owned.Applied
		}
	}
	if len(ids) == 0 {
		return step.Outcome{}, nil
	}
	return v.Pass.Timer.Throttle(fmt.Sprintf("old pods of %s and %d more", ids[0], len(ids)-1), func() (step.Outcome, error) {
		pods, err := v.Pass.Pods(ctx, ids)
		for _, id := range ids {
			if pod := pods.Stopping(id, changed[id]); pod != "" {
				return step.Is(step.Working, "%s: its old pod %s is still stopping", id, pod), err
			}
		}
		return step.Outcome{}, err
	})
}

// Started reports whether a workload or hook of the hop under way may have run. What an
// operator makes of a custom resource cannot be seen, so a custom resource counts as started once it exists.
func (v *View) Started(ctx context.Context) (bool, error) {
	var workloads []record.Target
	for _, s := range v.Pass.Record.Journal.Hop.Steps {
		if s.Token != "" && s.Targets[0].Runs() && !s.NeverRan {
			if s.Done {
				return true, nil
			}
			workloads = append(workloads, s.Targets[0])
		}
	}
	for entry := range v.Pass.Record.Inventory.All() {
		id := entry.Object.ID
		if id.HasPods() && (entry.Healthy || entry.Finished) {
			return true, nil
		}
		if id.HasPods() || id.Custom() {
			workloads = append(workloads, record.Target{ID: id, Version: entry.Object.Version})
		}
	}
	for _, w := range workloads {
		if started, err := v.started(ctx, w); started || err != nil {
			return started, err
		}
	}
	return false, nil
}

// AnyStarted reports whether a pod of one of the objects has started.
func (v *View) AnyStarted(ctx context.Context, objects []*object.Object) (bool, error) {
	for _, o := range objects {
		if o.ID.HasPods() {
			if started, err := v.started(ctx, record.Target{ID: o.ID, Version: o.Version}); started || err != nil {
				return started, err
			}
		}
	}
	return false, nil
}

func (v *View) started(ctx context.Context, workload record.Target) (bool, error) {
	u, err := v.Applier.Observer.Read(ctx, workload.ID, workload.Version)
	if u == nil || workload.Custom() {
		return u != nil, err
	}
	if object.Number(u.Object, "status", "succeeded")+object.Number(u.Object, "status", "failed") > 0 {
		return true, nil // A Job's pods may be gone.
	}
	pods, err := v.Applier.Observer.Pods(ctx, u)
	if apierrors.IsForbidden(err) {
		return true, nil
	}
	return slices.ContainsFunc(pods, podstate.Started), err
}
