package podstate

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Secrets names the Secrets that a pod's containers can read, through variables or volumes. The value for each Secret
// is true if the pod needs that Secret in order to start.
func Secrets(pod *corev1.Pod) map[string]bool {
	needed := map[string]bool{}
	add := func(name string, optional *bool) {
		needed[name] = needed[name] || optional == nil || !*optional
	}
	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		for _, source := range container.EnvFrom {
			if source.SecretRef != nil {
				add(source.SecretRef.Name, source.SecretRef.Optional)
			}
		}
		for _, variable := range container.Env {
			if from := variable.ValueFrom; from != nil && from.SecretKeyRef != nil {
				add(from.SecretKeyRef.Name, from.SecretKeyRef.Optional)
			}
		}
	}
	for _, volume := range pod.Spec.Volumes {
		if volume.Secret != nil {
			add(volume.Secret.SecretName, volume.Secret.Optional)
		}
		if volume.Projected == nil {
			continue
		}
		for _, source := range volume.Projected.Sources {
			if source.Secret != nil {
				add(source.Secret.Name, source.Secret.Optional)
			}
		}
	}
	return needed
}
