package podstate

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Pull is how far a node has come with a pod's images.
type Pull struct {
	// Pending has the images that are yet to be pulled. Failed has each image that cannot be pulled, with the reason.
	Pending, Failed []string
	// Unplaced says why no node works on the pod. It is "" if a node does.
	Unplaced string
}

var (
	// pullFailures and afterPull are the kubelet's reasons for a container that waits. The kubelet gives a reason of
	// afterPull only once it has the image.
	pullFailures = []string{
		"ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull", "ImageInspectError",
		"RegistryUnavailable", "SignatureValidationFailed",
	}
	afterPull = []string{"CreateContainerConfigError", "CreateContainerError", "RunContainerError"}
)

// PullOf reads from a pod's status how far its images have been pulled.
func PullOf(pod *corev1.Pod) Pull {
	statuses := map[string]corev1.ContainerStatus{}
	for _, container := range pod.Status.ContainerStatuses {
		statuses[container.Name] = container
	}
	var pull Pull
	for _, container := range pod.Spec.Containers {
		switch status := statuses[container.Name]; {
		case slices.Contains(pullFailures, waitingReason(status)):
			pull.Failed = append(pull.Failed, container.Image+": "+join(status.State.Waiting.Reason, status.State.Waiting.Message))
		case !hasImage(status):
			pull.Pending = append(pull.Pending, container.Image)
		}
	}
	if pod.Spec.NodeName == "" {
		pull.Unplaced = join("no node takes its pod", condition(pod, corev1.PodScheduled).Message)
	} else if Ended(pod) && len(pull.Pending) > 0 {
		pull.Unplaced = join("the node has turned its pod away", pod.Status.Message)
	}
	return pull
}

func hasImage(container corev1.ContainerStatus) bool {
	if end := container.State.Terminated; end != nil && end.Reason != statusUnknown {
		return true
	}
	return container.ImageID != "" || container.State.Running != nil || slices.Contains(afterPull, waitingReason(container))
}
