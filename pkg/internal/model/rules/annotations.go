package rules

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// Flux's labels or annotations on how an object is applied.
const (
	fluxPrefix    = "kustomize.toolkit.fluxcd.io/"
	fluxApply     = fluxPrefix + "ssa"
	fluxForce     = fluxPrefix + "force"
	fluxReconcile = fluxPrefix + "reconcile"
)

func hasMark(u *unstructured.Unstructured, key, value string) bool {
	return strings.EqualFold(u.GetAnnotations()[key], value) || strings.EqualFold(u.GetLabels()[key], value)
}

// mayHaveMarks spares most objects from being decoded.
func mayHaveMarks(o *object.Object) bool {
	return bytes.Contains(o.JSON, []byte(fluxPrefix)) || bytes.Contains(o.JSON, []byte(object.SyncOptionsAnnotation))
}

// fromMarks returns the policy that an object asks of Flux or Argo CD.
func fromMarks(o *object.Object) (policy Policy) {
	if !mayHaveMarks(o) {
		return policy
	}
	u := o.Content()
	if hasMark(u, fluxApply, "IfNotPresent") {
		for _, key := range slices.Sorted(maps.Keys(u.Object)) {
			if !slices.Contains([]string{"apiVersion", "kind", "metadata", "status"}, key) {
				policy.Ignore = append(policy.Ignore, "/"+escapePointer.Replace(key))
			}
		}
	}
	if hasMark(u, fluxForce, "enabled") || object.HasSyncOption(u, "Force=true") {
		policy.Recreate = new(true)
	}
	return policy
}

// Unapplied returns the mark by which an object asks Flux not to apply it at all, or "".
func Unapplied(o *object.Object) string {
	if !mayHaveMarks(o) {
		return ""
	}
	switch u := o.Content(); {
	case hasMark(u, fluxApply, "Ignore"):
		return fluxApply + ": Ignore"
	case hasMark(u, fluxReconcile, "disabled"):
		return fluxReconcile + ": disabled"
	}
	return ""
}
