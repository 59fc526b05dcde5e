package action

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"

	"hopwise.dev/hopwise/pkg/internal/cluster"
	"hopwise.dev/hopwise/pkg/internal/health"
	"hopwise.dev/hopwise/pkg/internal/object"
)

// Pods returns those that a workload selects, newest first. A pod is its own.
func Pods(ctx context.Context, client *cluster.Client, workload *unstructured.Unstructured) ([]*unstructured.Unstructured, error) {
	if workload.GroupVersionKind().GroupKind() == object.Pod {
		return []*unstructured.Unstructured{workload}, nil
	}
	var selector metav1.LabelSelector
	content, _, _ := unstructured.NestedMap(workload.Object, "spec", "selector")
	if runtime.DefaultUnstructuredConverter.FromUnstructured(content, &selector) != nil || len(selector.MatchLabels)+len(selector.MatchExpressions) == 0 {
		return nil, nil
	}
	all, err := client.All(ctx, object.Pod.WithVersion("v1"), workload.GetNamespace(), metav1.FormatLabelSelector(&selector))
	pods := make([]*unstructured.Unstructured, len(all))
	for i := range all {
		pods[i] = &all[i]
	}
	slices.SortStableFunc(pods, func(a, b *unstructured.Unstructured) int {
		return b.GetCreationTimestamp().Compare(a.GetCreationTimestamp().Time)
	})
	return pods, err
}

// Trouble returns the first pod's own reason for not running, as the end of a sentence, or "".
func Trouble(pods []*unstructured.Unstructured) string {
	for _, pod := range pods {
		if trouble := health.Trouble(pod); trouble != "" && pod.GetDeletionTimestamp() == nil {
			return "; pod " + pod.GetName() + ": " + trouble
		}
	}
	return ""
}

// logTail returns the last lines of a failed pod, to follow a message, or "" if there are none to be had.
func logTail(ctx context.Context, client *cluster.Client, pods []*unstructured.Unstructured) string {
	core, err := typedcorev1.NewForConfigAndClient(client.Config, client.HTTP)
	if len(pods) == 0 || err != nil {
		return ""
	}
	options := &corev1.PodLogOptions{Container: failedContainer(pods[0]), TailLines: new(int64(10)), LimitBytes: new(int64(8 << 10))}
	log, err := core.Pods(pods[0].GetNamespace()).GetLogs(pods[0].GetName(), options).DoRaw(ctx)
	if err != nil || len(log) == 0 {
		return ""
	}
	return "\nits log ends:\n  " + strings.ReplaceAll(strings.TrimRight(strings.ToValidUTF8(string(log), "?"), "\r\n"), "\n", "\n  ")
}

func failedContainer(pod *unstructured.Unstructured) string {
	for _, status := range slices.Concat(object.Maps(pod.Object, "status", "initContainerStatuses"), object.Maps(pod.Object, "status", "containerStatuses")) {
		if object.Number(status, "state", "terminated", "exitCode") != 0 {
			return object.Text(status, "name")
		}
	}
	for _, container := range object.Maps(pod.Object, "spec", "containers") {
		return object.Text(container, "name")
	}
	return ""
}
