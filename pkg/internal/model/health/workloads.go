package health

import (
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// job judges a Job, which is healthy only once it has completed. kstatus calls a Job current as soon as it has started.
func job(u *unstructured.Unstructured) Result {
	for _, kind := range []string{"Failed", "FailureTarget"} {
		if c := conditionOf(u, kind); c.status == "True" {
			return failed(c.String())
		}
	}
	if conditionOf(u, "Complete").status == "True" {
		return Result{}
	}
	if suspended, _, _ := unstructured.NestedBool(u.Object, "spec", "suspend"); suspended {
		return progressing("is suspended")
	}
	return progressing("is running")
}

// Finished reports whether a Job or Pod has run to its end, well or badly.
func Finished(u *unstructured.Unstructured) bool {
	switch u.GroupVersionKind().GroupKind() {
	case object.Job:
		return job(u).State != Progressing
	case object.Pod:
		phase := object.Text(u.Object, "status", "phase")
		return phase == "Succeeded" || phase == "Failed"
	}
	return false
}

// Ending judges a Job or Pod by how it ended, even while it is being deleted.
func Ending(u *unstructured.Unstructured) Result {
	switch {
	case u.GroupVersionKind().GroupKind() == object.Job:
		return job(u)
	case Finished(u):
		return pod(u)
	}
	return progressing("is running")
}

// pod judges a Pod. A Pod fails in the phase Failed, which kstatus calls current. It does not fail because it has no
// node, as it does in kstatus after 15 seconds, since a node may be on its way.
func pod(u *unstructured.Unstructured) Result {
	switch object.Text(u.Object, "status", "phase") {
	case "Failed":
		return failed("has failed")
	case "Pending":
		return progressing("is pending")
	}
	return kstatus(u)
}

// deployment judges a Deployment. It does not count a missed deadline that is older than the last change.
func deployment(u *unstructured.Unstructured, applied time.Time) Result {
	result := kstatus(u)
	if paused, _, _ := unstructured.NestedBool(u.Object, "spec", "paused"); paused && result.State != Healthy {
		return progressing("is paused; to go on: %s", object.IDOf(u).Kubectl("rollout resume"))
	}
	if strings.HasPrefix(result.Message, "Pending termination") { // The old pods stay only because the new pods are not ready.
		return progressing("its new pods have not replaced the old ones")
	}
	if result.State == Failed {
		if missed, err := time.Parse(time.RFC3339, conditionOf(u, "Progressing").updated); err == nil && !missed.After(applied) {
			return progressing("is rolling out")
		}
	}
	return result
}

// onDelete returns the check for a workload that may have the update strategy OnDelete. Such a workload never replaces
// its own pods, so it is healthy when they are ready, at any revision.
func onDelete(wantedAt []string, readyField string) func(*unstructured.Unstructured) Result {
	return func(u *unstructured.Unstructured) Result {
		if object.Text(u.Object, "spec", "updateStrategy", "type") != "OnDelete" {
			return kstatus(u)
		}
		if object.Number(u.Object, "status", "observedGeneration") == 0 {
			return progressing("its controller has not seen it")
		}
		wanted := object.Number(u.Object, wantedAt...)
		ready := object.Number(u.Object, "status", readyField)
		if ready < wanted {
			return progressing("Ready: %d/%d", ready, wanted)
		}
		return Result{}
	}
}

// apiService calls an APIService healthy, and only warns if it is not available, as its backend's own health is waited
// for.
func apiService(u *unstructured.Unstructured) Result {
	if c := conditionOf(u, "Available"); c.status == "False" {
		return Result{Message: "is not available: " + c.reason}
	}
	return Result{}
}
