package health

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

var controlPlane = schema.GroupKind{Group: "controlplane.cluster.x-k8s.io", Kind: "KubeadmControlPlane"}

// clusterAPIKinds are the kinds that replace machines, and have no Ready condition that says when they have finished.
var clusterAPIKinds = map[schema.GroupKind]bool{
	controlPlane: true,
	{Group: "cluster.x-k8s.io", Kind: "MachineDeployment"}: true,
	{Group: "cluster.x-k8s.io", Kind: "MachinePool"}:       true,
}

func clusterAPI(u *unstructured.Unstructured) Result {
	if object.Number(u.Object, "status", "observedGeneration") == 0 {
		return progressing("its controller has not seen it")
	}
	version := u.GroupVersionKind().Version
	current := version != "v1beta1" && !strings.HasPrefix(version, "v1alpha")
	counts := []string{"replicas", "readyReplicas", "upToDateReplicas"}
	if !current {
		counts[2] = "updatedReplicas"
	}
	wanted, set, _ := unstructured.NestedInt64(u.Object, "spec", "replicas")
	if !set {
		wanted = object.Number(u.Object, "status", "replicas")
	}
	for _, count := range counts {
		// A v1beta1 MachinePool has no count of updated machines.
		lacksCount := count == "updatedReplicas" && u.GetKind() == "MachinePool"
		if got := object.Number(u.Object, "status", count); got != wanted && !lacksCount {
			return progressing("%s: %d/%d", count, got, wanted)
		}
	}
	if u.GroupVersionKind().GroupKind() == controlPlane {
		got := object.Text(u.Object, "status", "version")
		want := object.Text(u.Object, "spec", "version")
		if got != want {
			return progressing("its oldest machine has %q, not %s", got, want)
		}
	}
	if !current {
		return byConvention(u)
	}
	if conditionOf(u, "RollingOut").status == "True" {
		return progressing("is rolling out")
	}
	available := conditionOf(u, "Available")
	poolWithoutCondition := available.status == "" && u.GetKind() == "MachinePool"
	if available.status != "True" && !poolWithoutCondition {
		return progressing("is not available %s", available)
	}
	return Result{}
}
