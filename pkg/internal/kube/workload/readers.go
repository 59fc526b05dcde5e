package workload

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/health"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/podstate"
)

// Readers returns, for each ConfigMap and Secret of a namespace that is still needed, one pod or Job that needs it. A pod
// reads them each time that one of its containers starts, and a Job may start more pods.
func Readers(ctx context.Context, client *cluster.Client, namespace string) (map[object.ID]object.ID, error) {
	readers := map[object.ID]object.ID{}
	note := func(reader object.ID, spec *corev1.PodSpec) {
		for _, id := range configurationOf(spec) {
			id.Namespace = namespace
			readers[id] = cmp.Or(readers[id], reader)
		}
	}
	err := client.EachPod(ctx, namespace, "", func(pod *corev1.Pod) {
		if !podstate.Ended(pod) && pod.DeletionTimestamp == nil {
			note(object.ID{Kind: object.Pod.Kind, Namespace: namespace, Name: pod.Name}, &pod.Spec)
		}
	})
	if err != nil {
		return readers, err
	}
	return readers, Each(ctx, client, object.Job, []string{namespace}, func(job *unstructured.Unstructured) error {
		if health.Finished(job) || job.GetDeletionTimestamp() != nil {
			return nil
		}
		var template corev1.PodTemplateSpec
		err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.PodTemplate(job), &template)
		note(object.IDOf(job), &template.Spec)
		return err
	})
}

// configurationOf returns the ConfigMaps and Secrets that a pod names, without their namespace.
func configurationOf(spec *corev1.PodSpec) (ids []object.ID) {
	configMap := func(name string) { ids = append(ids, object.ID{Kind: object.ConfigMap.Kind, Name: name}) }
	secret := func(name string) { ids = append(ids, object.ID{Kind: object.Secret.Kind, Name: name}) }
	for _, reference := range spec.ImagePullSecrets {
		secret(reference.Name)
	}
	for _, container := range slices.Concat(spec.InitContainers, spec.Containers) {
		for _, from := range container.EnvFrom {
			if from.ConfigMapRef != nil {
				configMap(from.ConfigMapRef.Name)
			}
			if from.SecretRef != nil {
				secret(from.SecretRef.Name)
			}
		}
		for _, variable := range container.Env {
			if from := variable.ValueFrom; from != nil && from.ConfigMapKeyRef != nil {
				configMap(from.ConfigMapKeyRef.Name)
			} else if from != nil && from.SecretKeyRef != nil {
				secret(from.SecretKeyRef.Name)
			}
		}
	}
	for _, volume := range spec.Volumes {
		switch {
		case volume.ConfigMap != nil:
			configMap(volume.ConfigMap.Name)
		case volume.Secret != nil:
			secret(volume.Secret.SecretName)
		case volume.CSI != nil && volume.CSI.NodePublishSecretRef != nil:
			secret(volume.CSI.NodePublishSecretRef.Name)
		case volume.Projected != nil:
			for _, source := range volume.Projected.Sources {
				if source.ConfigMap != nil {
					configMap(source.ConfigMap.Name)
				}
				if source.Secret != nil {
					secret(source.Secret.Name)
				}
			}
		}
	}
	return ids
}
