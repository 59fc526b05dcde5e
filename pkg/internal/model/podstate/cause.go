package podstate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// Cause is why a pod is not ready, or has not ended well, as far as its status tells.
type Cause struct {
	// Text is "" if the status shows nothing wrong.
	Text string
	// Said is the container's termination message. Like the container's log, it may hold anything that the container
	// knows.
	Said string
	// Log names the container whose log would say more. Previous is set if that is the log of the container's previous
	// run.
	Log      string
	Previous bool
	// Events has the reasons of the Events that would say more. AnyEvent is set if every warning would.
	Events   []string
	AnyEvent bool
}

// CauseOf returns a pod's cause. A container that has failed comes before a container that waits, as the failure is
// often the reason for the wait.
func CauseOf(pod *corev1.Pod) Cause {
	statuses := mainContainersFirst(pod)
	for _, find := range []func(*corev1.Pod, corev1.ContainerStatus) Cause{exitCause, waitingCause} {
		for _, container := range statuses {
			if cause := find(pod, container); cause.Text != "" {
				cause.Text += imageNote(pod, container.Name) + sidecarNote(pod)
				return cause
			}
		}
	}
	scheduled := condition(pod, corev1.PodScheduled)
	switch {
	case scheduled.Status == corev1.ConditionFalse:
		return Cause{Text: join(scheduled.Reason, scheduled.Message)}
	case pod.Status.Phase == corev1.PodFailed:
		return Cause{Text: cmp.Or(join(pod.Status.Reason, pod.Status.Message), "has failed")}
	case pod.Status.Phase == corev1.PodSucceeded:
		return Cause{}
	case sidecarNote(pod) != "":
		return Cause{Text: "a container has ended well" + sidecarNote(pod)}
	}
	return unreadyCause(pod)
}

// mainContainersFirst returns the statuses of a pod's main containers, and then of its init containers. It leaves out
// the native sidecars once the main containers have ended, since the kubelet has then killed the sidecars.
func mainContainersFirst(pod *corev1.Pod) []corev1.ContainerStatus {
	statuses := slices.Clone(pod.Status.ContainerStatuses)
	for _, container := range pod.Status.InitContainerStatuses {
		if !isNativeSidecar(pod, container.Name) || !mainContainersEnded(pod) {
			statuses = append(statuses, container)
		}
	}
	return statuses
}

func isNativeSidecar(pod *corev1.Pod, name string) bool {
	policy := specOf(pod, name).RestartPolicy
	return policy != nil && *policy == corev1.ContainerRestartPolicyAlways
}

func mainContainersEnded(pod *corev1.Pod) bool {
	return Ended(pod) || !slices.ContainsFunc(pod.Status.ContainerStatuses, func(container corev1.ContainerStatus) bool {
		return container.State.Terminated == nil
	})
}

func exitCause(pod *corev1.Pod, container corev1.ContainerStatus) Cause {
	end := container.State.Terminated
	restarts := pod.Spec.RestartPolicy == corev1.RestartPolicyAlways &&
		slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool { return c.Name == container.Name })
	cause := Cause{Log: container.Name, Events: []string{"Unhealthy"}}
	switch {
	case end != nil && end.ExitCode == 0 && !restarts:
		return Cause{}
	case end == nil && (container.Ready || cannotStart(container)):
		return Cause{}
	case end == nil:
		end = container.LastTerminationState.Terminated
		cause.Previous = true
	}
	if end == nil || end.Reason == statusUnknown {
		return Cause{}
	}
	cause.Text = describeExit(container.Name, end)
	if reason := waitingReason(container); reason != "" {
		cause.Text = reason + ": " + cause.Text
	}
	cause.Said = end.Message
	return cause
}

// CrashOf returns the cause of a pod's latest restart, even if it is ready again.
func CrashOf(pod *corev1.Pod) Cause {
	var cause Cause
	var latest *corev1.ContainerStateTerminated
	for _, container := range containers(pod) {
		end := container.LastTerminationState.Terminated
		if end == nil || (latest != nil && !end.FinishedAt.After(latest.FinishedAt.Time)) {
			continue
		}
		latest = end
		cause = Cause{
			Text: describeExit(container.Name, end) + imageNote(pod, container.Name), Said: end.Message,
			Log: container.Name, Previous: container.State.Terminated == nil, Events: []string{"Unhealthy"},
		}
	}
	return cause
}

func describeExit(container string, end *corev1.ContainerStateTerminated) string {
	text := fmt.Sprintf("the container %s exited with code %d", container, end.ExitCode)
	if end.Reason != "" && end.Reason != "Error" && end.Reason != "Completed" {
		text += ", " + end.Reason
	}
	return text
}

// cannotStart reports whether a container waits for a reason other than its own crash, or the pod's normal start.
func cannotStart(container corev1.ContainerStatus) bool {
	return !slices.Contains([]string{"", "CrashLoopBackOff", "PodInitializing", "ContainerCreating"}, waitingReason(container))
}

func waitingCause(_ *corev1.Pod, container corev1.ContainerStatus) Cause {
	if !cannotStart(container) && waitingReason(container) != "CrashLoopBackOff" {
		return Cause{}
	}
	return Cause{Text: join(container.State.Waiting.Reason, container.State.Waiting.Message), Events: []string{"Failed"}}
}

func unreadyCause(pod *corev1.Pod) Cause {
	if !Started(pod) && len(pod.Spec.Containers) > 0 {
		return Cause{Text: "has not started" + imageNote(pod, pod.Spec.Containers[0].Name), AnyEvent: true}
	}
	for _, container := range pod.Status.InitContainerStatuses {
		if container.State.Running != nil && !isNativeSidecar(pod, container.Name) {
			return Cause{Text: "the init container " + container.Name + " still runs" + imageNote(pod, container.Name), Log: container.Name}
		}
	}
	for _, container := range containers(pod) {
		if container.State.Running != nil && !container.Ready {
			text := "the container " + container.Name + " is not ready" + imageNote(pod, container.Name)
			return Cause{Text: text, Events: []string{"Unhealthy"}}
		}
	}
	if ready := condition(pod, corev1.PodReady); ready.Status == corev1.ConditionFalse {
		return Cause{Text: cmp.Or(join(ready.Reason, ready.Message), "is not ready"), AnyEvent: true}
	}
	return Cause{}
}

// sidecarNote names the ordinary containers that keep a Job's pod from ending, once another container has ended.
func sidecarNote(pod *corev1.Pod) string {
	var running, ended []string
	for _, container := range pod.Status.ContainerStatuses {
		if container.State.Running != nil {
			running = append(running, container.Name)
		} else if container.State.Terminated != nil {
			ended = append(ended, container.Name)
		}
	}
	if pod.Spec.RestartPolicy == corev1.RestartPolicyAlways || len(running) == 0 || len(ended) == 0 {
		return ""
	}
	return fmt.Sprintf(", but %s still runs after %s, and keeps the pod from ending; "+
		"if it is a sidecar, move it to initContainers, with restartPolicy: Always",
		strings.Join(running, " and "), strings.Join(ended, " and "))
}

// imageNote names a container's image. It takes the image from the spec, as the status may give any tag that the node
// has for the same content.
func imageNote(pod *corev1.Pod, container string) string {
	return " (image " + specOf(pod, container).Image + ")"
}

func join(reason, message string) string { return strings.Trim(reason+": "+message, ": ") }

// Starting reports whether a pod has a node, and nothing is known to keep its containers from starting.
func Starting(pod *corev1.Pod) bool {
	return pod.Spec.NodeName != "" && !Ended(pod) && !slices.ContainsFunc(containers(pod), cannotStart)
}
