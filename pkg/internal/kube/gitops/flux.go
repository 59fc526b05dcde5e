package gitops

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"hopwise.dev/hopwise/pkg/internal/model/fields"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
)

// The labels or annotations by which an object opts out of its Kustomization. Flux reads them from the live object too.
const (
	reconcileKey = "kustomize.toolkit.fluxcd.io/reconcile"
	pruneKey     = "kustomize.toolkit.fluxcd.io/prune"
	disabled     = "disabled"
)

// lastingManager is the field manager that Flux's manual gives for edits by hand. A Kustomization takes over, and so
// removes, every field of a manager whose name starts with kubectl.
const lastingManager = "flux-client-side-apply"

// fluxObject is what a HelmRelease and a Kustomization have in common. One that is suspended deletes nothing when it is
// deleted.
type fluxObject struct{ Reconciler }

func (f fluxObject) active() bool { return f.field("/spec/suspend") != true }

func (f fluxObject) stopPatch() map[string]any {
	return map[string]any{"spec": map[string]any{"suspend": true}}
}

// labels reports whether a live object has this reconciler's labels.
func (f fluxObject) labels(u *unstructured.Unstructured) bool {
	owner, found := fluxOwner(u, f.GroupKind())
	return found && owner == f.ID
}

// fluxOwner returns the HelmRelease or the Kustomization that a live object's labels name.
func fluxOwner(u *unstructured.Unstructured, kind schema.GroupKind) (_ object.ID, found bool) {
	labels := u.GetLabels()
	id := object.ID{Group: kind.Group, Kind: kind.Kind, Namespace: labels[kind.Group+"/namespace"], Name: labels[kind.Group+"/name"]}
	return id, id.Name != ""
}

type helmRelease struct{ fluxObject }

func (h helmRelease) manages(u *unstructured.Unstructured) bool {
	namespace, name := h.Release()
	annotations := u.GetAnnotations()
	inRelease := annotations[object.HelmNameAnnotation] == name && annotations[object.HelmNamespaceAnnotation] == namespace
	return h.isLocal() && (h.labels(u) || inRelease)
}

// inventory is nil, since a HelmRelease that runs again installs its whole chart, whatever its status lists.
func (helmRelease) inventory() []object.ID { return nil }

func (h helmRelease) release() (namespace, name string) {
	namespace = h.Spec("targetNamespace")
	name = h.Name
	if namespace != "" {
		name = namespace + "-" + name
	}
	if len(name) > 53 { // Flux shortens it to Helm's limit.
		name = fmt.Sprintf("%.40s-%.6x", name, sha256.Sum256([]byte(name)))
	}
	return cmp.Or(namespace, h.Namespace), cmp.Or(h.Spec("releaseName"), name)
}

type kustomization struct{ fluxObject }

func (k kustomization) manages(u *unstructured.Unstructured) bool {
	return k.labels(u) && !optsOut(u, reconcileKey)
}

// inventory reads entries of the form NAMESPACE_NAME_GROUP_KIND, in which a name has __ for a colon.
func (k kustomization) inventory() []object.ID {
	if k.field("/status/inventory") == nil {
		return nil
	}
	ids := []object.ID{}
	for _, entry := range object.Maps(k.Content.Object, "status", "inventory", "entries") {
		parts := strings.Split(object.Text(entry, "id"), "_")
		if last := len(parts) - 1; last >= 3 {
			name := strings.ReplaceAll(strings.Join(parts[1:last-1], "_"), "__", ":")
			ids = append(ids, object.ID{Group: parts[last-1], Kind: parts[last], Namespace: parts[0], Name: name})
		}
	}
	return ids
}

// mayDelete holds for a suspended Kustomization too, as it prunes once it is resumed.
func (k kustomization) mayDelete(u *unstructured.Unstructured) bool {
	policy := k.Spec("deletionPolicy")
	deletes := k.field("/spec/prune") == true || policy == "Delete" || policy == "WaitForTermination"
	return deletes && k.manages(u) && !optsOut(u, pruneKey)
}

// optsOut reports whether a label or annotation is set to disabled, in a way that Flux will not undo.
func optsOut(u *unstructured.Unstructured, key string) bool {
	for field, marks := range map[string]map[string]string{"labels": u.GetLabels(), "annotations": u.GetAnnotations()} {
		// Once reconcile is disabled, Flux leaves the whole object alone.
		if strings.EqualFold(marks[key], disabled) && (key == reconcileKey || !fluxUndoes(u, "metadata", field, key)) {
			return true
		}
	}
	return false
}

// fluxUndoes reports whether a Kustomization that applies an object would remove a field of it.
func fluxUndoes(u *unstructured.Unstructured, keys ...string) bool {
	managers := fields.Managers(u, keys...)
	lasts := func(manager string) bool {
		return !strings.HasPrefix(manager, "kubectl") && manager != "before-first-apply"
	}
	return len(managers) > 0 && !slices.ContainsFunc(managers, lasts)
}

// protectFromFlux returns the command after which no Kustomization prunes an object. To set an annotation again would
// not change its manager, so a label takes the place of one that Flux is going to undo.
func protectFromFlux(u *unstructured.Unstructured) terminal.Command {
	verb := "annotate"
	if u.GetAnnotations()[pruneKey] != "" {
		verb = "label"
	}
	return object.IDOf(u).Kubectl(verb, pruneKey+"="+disabled, "--overwrite", "--field-manager="+lastingManager)
}

// HelmStorage returns the namespace that holds Helm's record of a release. By default, Flux keeps the record in the
// namespace of the HelmRelease.
func HelmStorage(all []Reconciler, namespace, name string) string {
	for _, r := range all {
		if r.GroupKind() != HelmRelease || !r.isLocal() {
			continue
		}
		if target, release := r.Release(); target == namespace && release == name {
			return cmp.Or(r.Spec("storageNamespace"), r.Namespace)
		}
	}
	return namespace
}

// AppliedBy returns the Kustomization that a live object's labels name.
func AppliedBy(u *unstructured.Unstructured) (_ object.ID, found bool) {
	return fluxOwner(u, Kustomization)
}

// DependsOn returns the reconcilers that a HelmRelease or a Kustomization waits for.
func (r Reconciler) DependsOn() (ids []object.ID) {
	for _, item := range object.Maps(r.Content.Object, "spec", "dependsOn") {
		id := r.ID
		id.Name = object.Text(item, "name")
		id.Namespace = cmp.Or(object.Text(item, "namespace"), r.Namespace)
		ids = append(ids, id)
	}
	return ids
}
