package stateful

import (
	"context"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/podstate"
)

// StuckPod returns a pod that keeps a StatefulSet from rolling out its template, or nil. Such a pod is not ready and
// has an earlier template. In addition, it either was never part of a finished rollout or cannot run.
func StuckPod(ctx context.Context, client *cluster.Client, set *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	number := func(path ...string) int64 { return object.Number(set.Object, path...) }
	if object.Text(set.Object, "spec", "updateStrategy", "type") == "OnDelete" ||
		number("status", "observedGeneration") != set.GetGeneration() ||
		number("status", "readyReplicas") >= number("status", "replicas") {
		return nil, nil
	}
	pods, err := client.Pods(ctx, set)
	update := object.Text(set.Object, "status", "updateRevision")
	current := object.Text(set.Object, "status", "currentRevision")
	first := number("spec", "ordinals", "start") + number("spec", "updateStrategy", "rollingUpdate", "partition")
	var stuck *corev1.Pod
	for _, pod := range pods {
		if !metav1.IsControlledBy(pod, set) || podstate.Ready(pod) {
			continue
		}
		revision := pod.GetLabels()["controller-revision-hash"]
		if pod.GetDeletionTimestamp() != nil {
			return nil, nil // Only one pod is deleted at a time.
		}
		broken := revision != current || !podstate.Started(pod) || podstate.BacksOff(pod)
		blocksRollout := revision != update && broken && ordinal(pod) >= first
		if blocksRollout && (stuck == nil || ordinal(pod) < ordinal(stuck)) {
			stuck = pod
		}
	}
	if stuck == nil {
		return nil, err
	}
	u := &unstructured.Unstructured{}
	u.SetGroupVersionKind(object.Pod.WithVersion("v1"))
	u.SetNamespace(stuck.Namespace)
	u.SetName(stuck.Name)
	u.SetUID(stuck.UID)
	return u, err
}

func ordinal(pod *corev1.Pod) int64 {
	name := pod.GetName()
	n, _ := strconv.ParseInt(name[strings.LastIndex(name, "-")+1:], 10, 64)
	return n
}
