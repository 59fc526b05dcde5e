// Package gitops knows the objects by which Flux and Argo CD manage other objects: what each one manages, when it has
// stopped for good, and what it could still delete. It writes nothing.
package gitops

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"hopwise.dev/hopwise/pkg/internal/model/fields"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// The kinds by which Flux and Argo CD manage other objects.
var (
	HelmRelease    = schema.GroupKind{Group: "helm.toolkit.fluxcd.io", Kind: "HelmRelease"}
	Kustomization  = schema.GroupKind{Group: "kustomize.toolkit.fluxcd.io", Kind: "Kustomization"}
	Application    = schema.GroupKind{Group: "argoproj.io", Kind: "Application"}
	ApplicationSet = schema.GroupKind{Group: "argoproj.io", Kind: "ApplicationSet"}
)

// Kinds lists those kinds.
var Kinds = []schema.GroupKind{HelmRelease, Kustomization, Application, ApplicationSet}

// Reconciler is an object of one of those kinds.
type Reconciler struct {
	object.ID
	Content *unstructured.Unstructured
}

// behaviour is what differs between the kinds of reconciler.
type behaviour interface {
	// manages reports whether a live object is the reconciler's to write.
	manages(u *unstructured.Unstructured) bool
	// inventory returns the objects that the reconciler's status lists. It is nil if the status has no such list.
	inventory() []object.ID
	// active reports whether the reconciler writes by itself, without a person starting it.
	active() bool
	// stopPatch returns the merge patch after which it writes nothing, and deletes nothing when it is itself deleted.
	stopPatch() map[string]any
}

func (r Reconciler) behaviour() behaviour {
	switch r.GroupKind() {
	case HelmRelease:
		return helmRelease{fluxObject{r}}
	case Kustomization:
		return kustomization{fluxObject{r}}
	case ApplicationSet:
		return applicationSet{r}
	}
	return application{r}
}

// Manages reports whether a live object is the reconciler's to write.
func (r Reconciler) Manages(u *unstructured.Unstructured) bool { return r.behaviour().manages(u) }

// Inventory returns the objects that the reconciler's status lists. It is nil if the status has no such list.
func (r Reconciler) Inventory() []object.ID { return r.behaviour().inventory() }

// Active reports whether the reconciler writes by itself, without a person starting it.
func (r Reconciler) Active() bool { return r.behaviour().active() }

// Spec returns the string at a path in the reconciler's spec, or "".
func (r Reconciler) Spec(path ...string) string {
	return object.Text(r.Content.Object, append([]string{"spec"}, path...)...)
}

func (r Reconciler) field(pointer string) any {
	value, _ := fields.At(r.Content.Object, pointer)
	return value
}

// IsToolObject reports whether an object is part of Flux's or Argo CD's own configuration, and so of no use without them.
func IsToolObject(id object.ID) bool {
	kind := id.GroupKind()
	isProject := id.Group == Application.Group && id.Kind == "AppProject"
	isFlux := strings.HasSuffix(id.Group, ".fluxcd.io") || id.Group == "fluxcd.controlplane.io"
	return isFlux || kind == Application || kind == ApplicationSet || isProject
}

// Release returns the Helm release that a HelmRelease or an Application stands for.
func (r Reconciler) Release() (namespace, name string) {
	if r.GroupKind() == Application {
		return application{r}.release()
	}
	return helmRelease{fluxObject{r}}.release()
}

// isLocal reports whether the reconciler's spec says that it writes to the cluster that it is in. Argo CD may also know
// that cluster by another name, which only the marks on the objects reveal.
func (r Reconciler) isLocal() bool {
	if r.GroupKind() != Application {
		return r.field("/spec/kubeConfig") == nil
	}
	return strings.HasPrefix(r.Spec("destination", "server"), "https://kubernetes.default.svc") ||
		r.Spec("destination", "name") == "in-cluster"
}
