package owned

import (
	"context"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/seen"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/kube/workload"
	"hopwise.dev/hopwise/pkg/internal/model/health"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/podstate"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
)

// restInterval is how often the workloads of custom resources are looked at when no hop is under way.
const restInterval = time.Minute

// Rest is the health of a release that no hop is changing.
type Rest struct {
	step.Outcome
	// Restarting is set if a container keeps restarting.
	Restarting bool
}

// restCheck is the result of the last check of a release's pods. It is valid until its outcome's Wake, or until the live
// objects change.
type restCheck struct {
	Rest
	// digest is a digest of the live objects. earliest is the earliest time at which a change to them causes a new
	// check.
	digest   string
	earliest time.Time
}

// LastStatus is what the last status said of a release.
type LastStatus struct {
	// Degraded is set if the release was unhealthy, and Lasting is set if people have been told so.
	Degraded, Lasting bool
}

// AtRest judges the installed release. A pod that is added or replaced is not a fault while another pod is ready. A
// container that keeps restarting is a fault, even at a moment when it is ready. A healthy release of plain workloads
// costs no request.
func (v *View) AtRest(ctx context.Context, earlier LastStatus) (Rest, error) {
	objects := v.Pass.Record.Installed.Objects()
	unhealthy, custom, err := v.judgeAll(ctx, objects)
	if err != nil {
		return Rest{}, err
	}
	custom = slices.DeleteFunc(custom, func(j judged) bool { return j.evidence == rules.NoStatus })
	maps.DeleteFunc(v.current().lagging, func(id object.ID, _ time.Time) bool { return !v.current().health[id].unhealthy() })
	if len(unhealthy)+len(custom) == 0 && !earlier.Degraded {
		return Rest{}, nil
	}
	var states []string
	for _, j := range slices.Concat(unhealthy, custom) {
		states = append(states, j.entry.Object.ID.String(), j.result.Message)
		if j.item != nil {
			states = append(states, j.item.GetResourceVersion())
		}
	}
	last := &v.current().rest
	began := v.Pass.Timer.Now()
	digest := object.DigestOf([]any{states, earlier})
	if last.digest == digest && (last.Wake.IsZero() || began.Before(last.Wake)) {
		return last.Rest, nil
	}
	if began.Before(last.earliest) {
		return Rest{last.WakeBy(last.earliest), last.Restarting}, nil
	}
	rest, err := v.checkPods(ctx, objects, unhealthy, custom, earlier)
	if err != nil {
		return Rest{}, err
	}
	now := v.Pass.Timer.Now()
	*last = restCheck{Rest: rest, digest: digest, earliest: now.Add(10 * now.Sub(began))}
	return rest, nil
}

func (v *View) checkPods(ctx context.Context, objects []*object.Object, unhealthy, custom []judged, earlier LastStatus) (Rest, error) {
	var ids []object.ID
	for _, o := range objects {
		if o.ID.KeepsPods() || o.ID.GroupKind() == object.Pod {
			ids = append(ids, o.ID)
		}
	}
	for _, j := range slices.Concat(unhealthy, custom) {
		if id := j.entry.Object.ID; id.Custom() {
			ids = append(ids, id)
		}
	}
	survey, err := v.Pass.Survey(ctx, workload.Scope(ids))
	if err != nil {
		return Rest{}, err
	}
	now := v.Pass.Timer.Now()
	if rest := v.crashLoop(ctx, survey, earlier); rest.Restarting {
		return rest, nil
	}
	var again step.Outcome
	unhealthy = slices.DeleteFunc(unhealthy, func(j judged) bool {
		onlyReplacing, until := v.onlyReplacesPods(j, survey)
		again = again.WakeBy(until)
		return onlyReplacing
	})
	if len(unhealthy) > 0 {
		outcome := v.describe(ctx, unhealthy, len(objects)).WakeBy(again.Wake)
		if outcome.Poll {
			outcome = outcome.WakeBy(now.Add(5 * time.Second))
		}
		return Rest{Outcome: outcome}, nil
	}
	for _, j := range custom {
		for _, w := range survey.Controlled(j.item.UID) {
			again = again.WakeBy(now.Add(restInterval))
			if w.Trouble == "" {
				continue
			}
			pods := survey.Pods[w.ID]
			if w.ID.GroupKind() == object.Pod { // Its siblings are the other pods of the resource.
				pods = survey.PodsOf(j.entry.Object.ID, j.item.UID)
			}
			if replacing, _ := podstate.Replacing(pods, now); !replacing {
				outcome := seen.Unfinished(ctx, v.Pass, w).In(j.entry.Object.ID.String())
				return Rest{Outcome: outcome.WakeBy(now.Add(restInterval / 6))}, nil
			}
		}
	}
	return Rest{Outcome: again}, nil
}

// crashLoop finds a container that keeps restarting. Once people have been told that the release is unhealthy, any
// recent crash is enough to keep it unhealthy.
func (v *View) crashLoop(ctx context.Context, survey *workload.Survey, earlier LastStatus) Rest {
	now := v.Pass.Timer.Now()
	for _, entry := range v.Pass.Record.Inventory.Where(func(e *record.Entry) bool { return e.Settled() }) {
		id := entry.Object.ID
		if !id.KeepsPods() && !id.Custom() && id.GroupKind() != object.Pod {
			continue
		}
		for _, pod := range survey.PodsOf(id, entry.UID) {
			crashedRecently := earlier.Lasting && !pod.Stopping && now.Before(pod.CalmAt)
			if !pod.KeepsRestarting(now) && !crashedRecently {
				continue
			}
			cause := v.Pass.Explainer().Crash(ctx, pod.Namespace, pod.Name)
			outcome := step.Is(step.Failed, "%s: its pod %s keeps restarting%s", id, pod.Name, cause).WakeBy(now.Add(restInterval / 2))
			if pod.CalmAt.After(now) {
				outcome = outcome.WakeBy(pod.CalmAt)
			}
			return Rest{Outcome: outcome, Restarting: true}
		}
	}
	return Rest{}
}

// onlyReplacesPods reports whether an object is unhealthy only because a pod of it comes or goes, and when to ask again.
func (v *View) onlyReplacesPods(j judged, survey *workload.Survey) (onlyReplacing bool, until time.Time) {
	id := j.entry.Object.ID
	now := v.Pass.Timer.Now()
	if j.item == nil || j.result.State == health.Failed || j.item.GetDeletionTimestamp() != nil {
		return false, time.Time{}
	}
	if paused, _, _ := unstructured.NestedBool(j.item.Object, "spec", "paused"); paused {
		return false, time.Time{}
	}
	pods := survey.PodsOf(id, j.item.UID)
	replacing, deadline := podstate.Replacing(pods, now)
	if !replacing {
		return false, time.Time{}
	}
	if !deadline.IsZero() { // The new pod may crash, which no watch would tell of.
		delete(v.current().lagging, id)
		return true, step.Outcome{Wake: deadline}.WakeBy(now.Add(restInterval / 6)).Wake
	}
	// All its pods are ready. Either its status lags behind them, or a pod is yet to be created.
	memo := v.current()
	if memo.lagging[id].IsZero() {
		memo.lagging[id] = now
	}
	if end := memo.lagging[id].Add(statusLag); now.Before(end) {
		return true, end
	}
	return false, time.Time{}
}

// statusLag is how long a controller may take to create a pod, or to count one that is ready.
const statusLag = 10 * time.Second
