package action

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"

	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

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
	initStatuses := object.Maps(pod.Object, "status", "initContainerStatuses")
	for _, status := range slices.Concat(initStatuses, object.Maps(pod.Object, "status", "containerStatuses")) {
		if object.Number(status, "state", "terminated", "exitCode") != 0 {
			return object.Text(status, "name")
		}
	}
	for _, container := range object.Maps(pod.Object, "spec", "containers") {
		return object.Text(container, "name")
	}
	return ""
}
