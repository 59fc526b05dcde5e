package podstate

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

const (
	// StartupTime is how long a new pod may take to get ready before that is a fault.
	StartupTime = 5 * time.Minute
	// shortRun is the longest run of a container that can be part of a crash loop. The kubelet resets its back-off
	// after a longer run.
	shortRun = 10 * time.Minute
)

// Summary is the small part of a pod that is kept when many pods are listed.
type Summary struct {
	Namespace, Name string
	UID             types.UID
	Created         time.Time
	Ready           bool
	// Stopping is set from the pod's deletion until it has ended.
	Stopping bool
	// Restarts is the sum of the restarts of the pod's containers.
	Restarts int32
	// Down is set while a container that has crashed waits to be started again.
	Down bool
	// Looping is set if a container has restarted more than once, and has not run for long since.
	Looping bool
	// CalmAt is when the containers that have lately crashed will have run long enough to count as recovered.
	CalmAt time.Time
}

// Summarize returns a pod's summary.
func Summarize(pod *corev1.Pod, now time.Time) Summary {
	s := Summary{
		Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID, Created: pod.CreationTimestamp.Time,
		Ready: Ready(pod), Stopping: pod.DeletionTimestamp != nil,
	}
	for _, container := range containers(pod) {
		s.Restarts += container.RestartCount
		if waitingReason(container) == "CrashLoopBackOff" {
			s.Down = true
		}
		calm := calmAt(container, now)
		if calm.After(s.CalmAt) {
			s.CalmAt = calm
		}
		if container.RestartCount >= 2 && now.Before(calm) {
			s.Looping = true
		}
	}
	return s
}

// calmAt returns when a container that has crashed counts as recovered. It must run for twice the length of its last
// run, at least a minute, and at most shortRun. The time is zero if the container has not crashed after a short run.
func calmAt(container corev1.ContainerStatus, now time.Time) time.Time {
	last := container.LastTerminationState.Terminated
	if last == nil {
		return time.Time{}
	}
	var ran time.Duration
	if !last.StartedAt.IsZero() {
		ran = last.FinishedAt.Sub(last.StartedAt.Time)
	}
	if ran >= shortRun {
		return time.Time{}
	}
	since := now
	switch state := container.State; {
	case state.Running != nil:
		since = state.Running.StartedAt.Time
	case state.Terminated != nil && !state.Terminated.FinishedAt.IsZero(): // An init container may have ended well by now.
		since = state.Terminated.FinishedAt.Time
	}
	return since.Add(min(max(2*ran, time.Minute), shortRun))
}

// KeepsRestarting reports whether the pod is in a crash loop, even if it is ready at this moment.
func (s Summary) KeepsRestarting(now time.Time) bool {
	return !s.Stopping && (s.Down || (s.Looping && now.Before(s.CalmAt)))
}

// Replacing reports whether all that is wrong with some pods is that a pod starts or stops while another pod is ready.
// It also returns when the first of the new pods must be ready, which is zero if there are no new pods.
func Replacing(pods []Summary, now time.Time) (replacing bool, deadline time.Time) {
	for _, pod := range pods {
		due := pod.Created.Add(StartupTime)
		switch {
		case pod.Ready:
			replacing = true
		case pod.Stopping:
		case pod.Restarts > 0, pod.Down, !now.Before(due):
			return false, time.Time{}
		case deadline.IsZero() || due.Before(deadline):
			deadline = due
		}
	}
	return replacing, deadline
}
