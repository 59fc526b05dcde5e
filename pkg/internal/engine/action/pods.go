package action

import (
	"context"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/model/health"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/podstate"
	"hopwise.dev/hopwise/pkg/internal/plan"
)

// run is one attempt of a task, as the cluster has it.
type run struct {
	// current is the attempt's object, or nil. other is another object with the same name, or nil.
	current, other *unstructured.Unstructured
	pods           []*corev1.Pod
	// started is set if one of the attempt's containers has started, or may have started.
	started bool
}

// runningPod returns the name of a pod that has not ended, or "".
func (r run) runningPod() string {
	for _, pod := range r.pods {
		if !podstate.Ended(pod) {
			return pod.Name
		}
	}
	return ""
}

// stuck reports whether none of the attempt's pods is about to start.
func (r run) stuck() bool { return !slices.ContainsFunc(r.pods, podstate.Starting) }

// readRun reads a task's object and its pods, and notes in the record whether the task has started.
func (r Runner) readRun(ctx context.Context, key plan.Key, s *record.Step) (run, error) {
	var found run
	target := &s.Targets[0]
	u, err := r.Pass.Client.Read(ctx, target.ID, target.Version)
	if err != nil {
		return found, err
	}
	if u != nil && u.GetAnnotations()[object.RunAnnotation] == s.Token {
		found.current = u
		target.Created(u.GetUID())
	} else {
		found.other = u
	}
	if !target.Runs() || target.UID == "" {
		return found, nil
	}
	switch {
	case found.current != nil:
		found.pods, err = r.Pass.Observer.Pods(ctx, found.current)
	case target.GroupKind() == object.Job: // Its pods may outlive it.
		found.pods, err = r.Pass.Observer.PodsLabelled(ctx, target.Namespace, batchv1.ControllerUidLabel+"="+string(target.UID))
	}
	if err != nil && !apierrors.IsForbidden(err) {
		return found, err
	}
	found.started = err != nil || r.mayHaveStarted(key, s, found)
	if found.started {
		r.Progress.MarkStarted(key)
	}
	return found, nil
}

// watchedGap is the longest gap between two reads of a task's pods that still counts as continuous watching. If a pod
// that had not started disappears within this gap, it is assumed that the pod never ran.
const watchedGap = 10 * time.Second

// mayHaveStarted is false only on evidence: every pod that the task has had was seen not to start.
func (r Runner) mayHaveStarted(key plan.Key, s *record.Step, found run) bool {
	if slices.ContainsFunc(found.pods, podstate.Started) {
		return true
	}
	if found.current != nil && object.Number(found.current.Object, "status", "succeeded") > 0 {
		return true
	}
	if s.NeverRan {
		return false
	}
	var idle []types.UID
	ended := 0
	for _, pod := range found.pods {
		idle = append(idle, pod.UID)
		if podstate.Ended(pod) || pod.DeletionTimestamp != nil {
			ended++
		}
	}
	gone := slices.DeleteFunc(slices.Clone(s.Idle), func(uid types.UID) bool { return slices.Contains(idle, uid) })
	watched := r.Pass.Timer.Lap(key.String()+" pods", watchedGap) > 0
	if !watched && (len(gone) > 0 || found.current == nil) {
		return true
	}
	s.NoteIdle(idle, len(gone))
	if found.current != nil && object.Number(found.current.Object, "status", "failed") > int64(s.Lost+ended) {
		return true // The Job has had a pod that was never seen.
	}
	if found.current == nil || health.Finished(found.current) {
		s.NoteNeverRan()
	}
	return false
}
