// Package health says whether a live object is healthy, where no rule does. For Kubernetes' own kinds that is kstatus's
// answer, corrected where it is wrong. For custom resources it is what their status says by convention. The package is
// pure.
package health

import (
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// State is the health of an object.
type State int

// The states.
const (
	Healthy State = iota
	Progressing
	Failed
	// Unknown is for a custom resource whose status is missing, or says nothing about its health.
	Unknown
)

func (s State) String() string {
	return [...]string{Healthy: "healthy", Progressing: "progressing", Failed: "failed", Unknown: "unknown"}[s]
}

// Result is a state, and its cause. The message of a healthy object is a warning.
type Result struct {
	State   State
	Message string
	// By names the rule that gave the state. It is "" if no rule did.
	By string
}

func failed(message string) Result {
	return Result{State: Failed, Message: message}
}

func progressing(format string, args ...any) Result {
	return Result{State: Progressing, Message: fmt.Sprintf(format, args...)}
}

var special = map[schema.GroupKind]func(*unstructured.Unstructured) Result{
	object.Job:                           job,
	object.Pod:                           pod,
	{Kind: "Service"}:                    func(*unstructured.Unstructured) Result { return Result{} },
	{Group: "apps", Kind: "DaemonSet"}:   onDelete([]string{"status", "desiredNumberScheduled"}, "numberReady"),
	{Group: "apps", Kind: "StatefulSet"}: onDelete([]string{"spec", "replicas"}, "readyReplicas"),
	{Group: "apiregistration.k8s.io", Kind: "APIService"}: apiService,
}

// Of returns the health of u. Applied is when u's spec last changed, if that is known.
func Of(u *unstructured.Unstructured, applied time.Time) Result {
	if result, stale := Unobserved(u); stale {
		return result
	}
	kind := u.GroupVersionKind().GroupKind()
	switch {
	case special[kind] != nil:
		return special[kind](u)
	case kind == schema.GroupKind{Group: "apps", Kind: "Deployment"}:
		return deployment(u, applied)
	case clusterAPIKinds[kind]:
		return clusterAPI(u)
	case object.IDOf(u).Custom():
		return byConvention(u)
	}
	return kstatus(u)
}

// Terminating says that an object is being deleted, and names the finalizers that it waits for.
func Terminating(u *unstructured.Unstructured) string {
	if finalizers := u.GetFinalizers(); len(finalizers) > 0 {
		return "is being deleted, and waits for the finalizer " + strings.Join(finalizers, ", ")
	}
	return "is being deleted"
}

func kstatus(u *unstructured.Unstructured) Result {
	result, err := status.Compute(u)
	switch {
	case err != nil:
		return progressing("its status cannot be read (%v); give it a rule with healthy", err)
	case result.Status == status.CurrentStatus:
		return Result{}
	case result.Status == status.FailedStatus:
		return failed(result.Message)
	case result.Message == "":
		return progressing("is not ready")
	}
	return progressing("%s", result.Message)
}
