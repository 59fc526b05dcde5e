package workload

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// HasPodsToStop reports whether a workload's controller has yet to delete some pods, because there are too many or they
// have an earlier template. It does not ask whether the new pods are ready.
func HasPodsToStop(u *unstructured.Unstructured) bool {
	number := func(path ...string) int64 { return object.Number(u.Object, path...) }
	if number("status", "observedGeneration") < u.GetGeneration() || number("status", "numberMisscheduled") > 0 {
		return true
	}
	paused, _, _ := unstructured.NestedBool(u.Object, "spec", "paused")
	leavesPods := paused || u.GetKind() == "ReplicaSet" || number("spec", "updateStrategy", "rollingUpdate", "partition") > 0 ||
		object.Text(u.Object, "spec", "updateStrategy", "type") == "OnDelete"
	if !paused && number("status", "replicas") > number("spec", "replicas") {
		return true
	}
	return !leavesPods && hasEarlierPods(u)
}

func hasEarlierPods(u *unstructured.Unstructured) bool {
	status := func(field string) int64 { return object.Number(u.Object, "status", field) }
	return status("updatedReplicas") < status("replicas") || status("updatedNumberScheduled") < status("currentNumberScheduled")
}
