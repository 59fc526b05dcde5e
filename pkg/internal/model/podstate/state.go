// Package podstate reads what a pod's status says: whether it has started, still runs, keeps restarting, and why it
// is not ready. It is pure.
package podstate

import (
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// Ready reports whether a pod is ready, and is not being deleted.
func Ready(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && condition(pod, corev1.PodReady).Status == corev1.ConditionTrue
}

// Ended reports whether none of a pod's containers runs, or will run again.
func Ended(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

// Started reports whether one of a pod's containers runs, or has run.
func Started(pod *corev1.Pod) bool {
	statuses := containers(pod)
	if len(statuses) == 0 {
		// A pod that has failed with no containers' statuses was turned away by its node.
		return pod.Status.Phase == corev1.PodRunning || pod.Status.Phase == corev1.PodSucceeded
	}
	return slices.ContainsFunc(statuses, hasRun)
}

func hasRun(container corev1.ContainerStatus) bool {
	if container.State.Running != nil {
		return true
	}
	if last := container.LastTerminationState.Terminated; last != nil && !failedToStart(last) {
		return true
	}
	end := container.State.Terminated
	if end == nil || failedToStart(end) {
		return false
	}
	// The kubelet gives this reason to a container that was still waiting when its pod was deleted.
	return end.Reason != statusUnknown || container.ContainerID != ""
}

const statusUnknown = "ContainerStatusUnknown"

// failedToStart reports whether the runtime could not run a container's command at all.
func failedToStart(end *corev1.ContainerStateTerminated) bool {
	return end.Reason == "StartError" || end.Reason == "ContainerCannotRun"
}

// BacksOff reports whether the kubelet has given up on a container for now, after a failed pull or a crash.
func BacksOff(pod *corev1.Pod) bool {
	return slices.ContainsFunc(containers(pod), func(container corev1.ContainerStatus) bool {
		return strings.HasSuffix(waitingReason(container), "BackOff")
	})
}

// Workload returns the workload that a pod belongs to. If no workload of Kubernetes controls the pod, it returns the
// pod itself.
func Workload(pod *corev1.Pod) object.ID {
	id := object.ID{Kind: object.Pod.Kind, Namespace: pod.Namespace, Name: pod.Name}
	controller := metav1.GetControllerOfNoCopy(pod)
	if controller == nil {
		return id
	}
	kind := schema.FromAPIVersionAndKind(controller.APIVersion, controller.Kind)
	owner := object.ID{Group: kind.Group, Kind: kind.Kind, Namespace: pod.Namespace, Name: controller.Name}
	if owner.Custom() {
		return id
	}
	// A Deployment names each ReplicaSet after itself and the hash of the template.
	name, ofDeployment := strings.CutSuffix(owner.Name, "-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey])
	if owner.Kind == "ReplicaSet" && ofDeployment {
		owner.Kind = "Deployment"
		owner.Name = name
	}
	return owner
}

func containers(pod *corev1.Pod) []corev1.ContainerStatus {
	return slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
}

func waitingReason(container corev1.ContainerStatus) string {
	if container.State.Waiting == nil {
		return ""
	}
	return container.State.Waiting.Reason
}

func condition(pod *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	for _, c := range pod.Status.Conditions {
		if c.Type == kind {
			return c
		}
	}
	return corev1.PodCondition{}
}

// specOf returns the container of this name, as the pod's spec has it.
func specOf(pod *corev1.Pod, name string) corev1.Container {
	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		if container.Name == name {
			return container
		}
	}
	return corev1.Container{}
}
