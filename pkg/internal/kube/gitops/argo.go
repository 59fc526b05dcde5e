package gitops

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/model/fields"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
)

const (
	// InstanceLabel is the label that Argo CD before version 3 overwrites, to track an object.
	InstanceLabel = "app.kubernetes.io/instance"
	// argoInstanceLabel is what most installations use in its place.
	argoInstanceLabel = "argocd.argoproj.io/instance"
	// trackingAnnotation is the annotation by which Argo CD tracks an object from version 3 on.
	trackingAnnotation = "argocd.argoproj.io/tracking-id"
	// skipAnnotation makes the controller pass over an Application. Without it, the controller puts back the finalizers
	// that run delete hooks.
	skipAnnotation = "argocd.argoproj.io/skip-reconcile"
)

type application struct{ Reconciler }

func (a application) isSkipped() bool {
	skipped, _ := strconv.ParseBool(a.Content.GetAnnotations()[skipAnnotation])
	return skipped
}

func (a application) active() bool {
	automated := a.field("/spec/syncPolicy/automated") != nil && a.field("/spec/syncPolicy/automated/enabled") != false
	return !a.isSkipped() && (automated || a.field("/operation") != nil)
}

// hasFinalizer reports whether deleting the Application would delete its objects, or run its delete hooks.
func (a application) hasFinalizer() bool {
	return slices.ContainsFunc(a.Content.GetFinalizers(), func(name string) bool { return strings.Contains(name, "argocd.argoproj.io") })
}

func (application) stopPatch() map[string]any {
	return map[string]any{
		"metadata": map[string]any{"finalizers": nil, "annotations": map[string]any{skipAnnotation: "true"}},
		"spec":     map[string]any{"syncPolicy": map[string]any{"automated": nil}},
	}
}

func (a application) inventory() []object.ID {
	if a.field("/status/resources") == nil {
		return nil
	}
	ids := []object.ID{}
	for _, item := range object.Maps(a.Content.Object, "status", "resources") {
		text := func(key string) string { return object.Text(item, key) }
		if item["hook"] != true && text("name") != "" {
			ids = append(ids, object.ID{Group: text("group"), Kind: text("kind"), Namespace: text("namespace"), Name: text("name")})
		}
	}
	return ids
}

func (a application) manages(u *unstructured.Unstructured) bool {
	namespace, release := a.Release()
	isListed := func() bool { return slices.Contains(a.inventory(), object.IDOf(u)) }
	if tracker := trackerOf(u); tracker != "" {
		// A bare name does not say which Argo CD wrote it, and a cluster may have several.
		inScope := func() bool { return u.GetNamespace() == "" || u.GetNamespace() == namespace || isListed() }
		isBareName := tracker == a.Name || (tracker == release && tracker == u.GetLabels()[InstanceLabel])
		return tracker == a.Namespace+"_"+a.Name || (isBareName && inScope())
	}
	if !a.isLocal() { // An Application of another cluster may well list an object of the same name.
		return false
	}
	instance := cmp.Or(u.GetLabels()[InstanceLabel], u.GetAnnotations()[object.HelmNameAnnotation])
	sameInstance := instance == a.Name || instance == release
	return (u.GetNamespace() == namespace && sameInstance) || isListed()
}

// trackerOf returns the name of the Application that an object's marks name, or "". It is NAME or NAMESPACE_NAME.
func trackerOf(u *unstructured.Unstructured) string {
	if tracker, _, found := strings.Cut(u.GetAnnotations()[trackingAnnotation], ":"); found {
		return tracker
	}
	labels := u.GetLabels()
	// Argo CD marks no CRD, so a CRD has that label from its own manifest.
	if labels[argoInstanceLabel] == "" && hasArgoInstance(u) && object.IDOf(u).GroupKind() != object.CRD {
		return labels[InstanceLabel]
	}
	return labels[argoInstanceLabel]
}

// hasArgoInstance reports whether Argo CD has set an object's InstanceLabel.
func hasArgoInstance(u *unstructured.Unstructured) bool {
	return u.GetLabels()[InstanceLabel] != "" && isSetByArgo(u, "metadata", "labels", InstanceLabel)
}

func isSetByArgo(u *unstructured.Unstructured, keys ...string) bool {
	return slices.ContainsFunc(fields.Managers(u, keys...), func(manager string) bool { return strings.HasPrefix(manager, "argocd") })
}

// mayDelete holds for an Application that does not prune by itself too, as a person may sync or delete it. Argo CD deletes
// only what has its marks.
func (a application) mayDelete(u *unstructured.Unstructured) bool {
	protected := object.HasSyncOption(u, "Prune=false") && object.HasSyncOption(u, "Delete=false")
	isStopped := a.isSkipped() && !a.hasFinalizer()
	return !protected && !isStopped && trackerOf(u) != "" && a.manages(u)
}

// protectFromArgo returns the command after which no Application deletes an object.
func protectFromArgo(u *unstructured.Unstructured) terminal.Command {
	options := "Prune=false,Delete=false"
	if others := u.GetAnnotations()[object.SyncOptionsAnnotation]; others != "" {
		options += "," + others
	}
	return object.IDOf(u).Kubectl("annotate", object.SyncOptionsAnnotation+"="+options, "--overwrite", "--field-manager="+lastingManager)
}

// Sources returns the sources of an Application.
func (r Reconciler) Sources() []map[string]any {
	if several := object.Maps(r.Content.Object, "spec", "sources"); len(several) > 0 {
		return several
	}
	source, _ := r.field("/spec/source").(map[string]any)
	return []map[string]any{source}
}

func (a application) release() (namespace, name string) {
	for _, source := range a.Sources() {
		name = cmp.Or(name, object.Text(source, "helm", "releaseName"))
	}
	return a.Spec("destination", "namespace"), cmp.Or(name, a.Name)
}

// applicationSet overwrites the spec, the annotations and the finalizers of its Applications.
type applicationSet struct{ Reconciler }

func (s applicationSet) manages(u *unstructured.Unstructured) bool {
	return u.GetNamespace() == s.Namespace && slices.ContainsFunc(u.GetOwnerReferences(), func(owner metav1.OwnerReference) bool {
		return owner.Kind == s.Kind && owner.Name == s.Name
	})
}

func (s applicationSet) inventory() []object.ID { return nil }

func (s applicationSet) policy() string { return s.Spec("syncPolicy", "applicationsSync") }

func (s applicationSet) active() bool {
	return s.policy() != "create-only" && s.policy() != "create-delete"
}

// stopPatch ends the updates. Whether the set deletes Applications stays as it is.
func (s applicationSet) stopPatch() map[string]any {
	if s.policy() == "create-update" {
		return policyPatch("create-only")
	}
	return policyPatch("create-delete")
}

// resumePatch undoes stopPatch. It is nil if that was not applied.
func (s applicationSet) resumePatch() map[string]any {
	switch {
	case s.active(), !slices.Contains(fields.Managers(s.Content, "spec", "syncPolicy", "applicationsSync"), lastingManager):
		return nil
	case s.policy() == "create-only":
		return policyPatch("create-update")
	}
	return policyPatch(nil)
}

func policyPatch(policy any) map[string]any {
	return map[string]any{"spec": map[string]any{"syncPolicy": map[string]any{"applicationsSync": policy}}}
}
