// Package gitops knows the objects by which Flux and Argo CD manage other objects, and how to stop them without
// deleting anything.
package gitops

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/fields"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// The kinds by which Flux and Argo CD manage other objects.
var (
	HelmRelease   = schema.GroupKind{Group: "helm.toolkit.fluxcd.io", Kind: "HelmRelease"}
	Kustomization = schema.GroupKind{Group: "kustomize.toolkit.fluxcd.io", Kind: "Kustomization"}
	Application   = schema.GroupKind{Group: "argoproj.io", Kind: "Application"}
)

// Reconciler is a HelmRelease, a Kustomization or an Application.
type Reconciler struct {
	object.ID
	Content *unstructured.Unstructured
}

// All returns the reconcilers that write to this cluster, as far as the client may list them.
func All(ctx context.Context, client *cluster.Client) ([]Reconciler, error) {
	var all []Reconciler
	for _, kind := range []schema.GroupKind{HelmRelease, Kustomization, Application} {
		found, err := client.All(ctx, kind.WithVersion(""), "", "")
		if err != nil && !apierrors.IsForbidden(err) {
			return nil, fmt.Errorf("listing each %s: %w", kind, err)
		}
		for _, u := range found {
			if r := (Reconciler{object.IDOf(&u), &u}); r.local() {
				all = append(all, r)
			}
		}
	}
	return all, nil
}

// Spec returns the string at a path in the reconciler's spec, or "".
func (r Reconciler) Spec(path ...string) string {
	return object.Text(r.Content.Object, append([]string{"spec"}, path...)...)
}

func (r Reconciler) field(pointer string) any {
	value, _ := fields.At(r.Content.Object, pointer)
	return value
}

func (r Reconciler) local() bool {
	if r.GroupKind() != Application {
		return r.field("/spec/kubeConfig") == nil
	}
	return strings.HasPrefix(r.Spec("destination", "server"), "https://kubernetes.default.svc") ||
		r.Spec("destination", "name") == "in-cluster"
}

// Active reports whether the reconciler writes by itself, without a person starting it.
func (r Reconciler) Active() bool {
	if r.GroupKind() == Application {
		return r.field("/spec/syncPolicy/automated") != nil && r.field("/spec/syncPolicy/automated/enabled") != false
	}
	return r.field("/spec/suspend") != true
}

// Sources returns the sources of an Application.
func (r Reconciler) Sources() []map[string]any {
	if several := object.Maps(r.Content.Object, "spec", "sources"); len(several) > 0 {
		return several
	}
	source, _ := r.field("/spec/source").(map[string]any)
	return []map[string]any{source}
}

// Release returns the Helm release that a HelmRelease or an Application stands for.
func (r Reconciler) Release() (namespace, name string) {
	if r.GroupKind() == Application {
		for _, source := range r.Sources() {
			name = cmp.Or(name, object.Text(source, "helm", "releaseName"))
		}
		return r.Spec("destination", "namespace"), cmp.Or(name, r.Name)
	}
	namespace = r.Spec("targetNamespace")
	name = r.Name
	if namespace != "" {
		name = namespace + "-" + name
	}
	if len(name) > 53 { // Flux shortens it to Helm's limit.
		name = fmt.Sprintf("%.40s-%.6x", name, sha256.Sum256([]byte(name)))
	}
	return cmp.Or(namespace, r.Namespace), cmp.Or(r.Spec("releaseName"), name)
}

// HelmStorage returns the namespace that holds Helm's record of a release. By default, Flux keeps the record in the
// namespace of the HelmRelease.
func HelmStorage(all []Reconciler, namespace, name string) string {
	for _, r := range all {
		if target, release := r.Release(); r.GroupKind() == HelmRelease && target == namespace && release == name {
			return cmp.Or(r.Spec("storageNamespace"), r.Namespace)
		}
	}
	return namespace
}

// InstanceLabel is the label that Argo CD before version 3 overwrites, to track an object.
const InstanceLabel = "app.kubernetes.io/instance"

// trackingAnnotation is the annotation by which Argo CD tracks an object from version 3 on.
const trackingAnnotation = "argocd.argoproj.io/tracking-id"

// Manages reports whether the reconciler writes a live object.
func (r Reconciler) Manages(u *unstructured.Unstructured) bool {
	labels := u.GetLabels()
	annotations := u.GetAnnotations()
	labelled := labels[r.Group+"/name"] == r.Name && labels[r.Group+"/namespace"] == r.Namespace
	namespace, release := r.Release()
	switch r.GroupKind() {
	case Kustomization:
		return labelled && cmp.Or(annotations[r.Group+"/reconcile"], labels[r.Group+"/reconcile"]) != "disabled"
	case HelmRelease:
		inRelease := annotations[object.HelmNameAnnotation] == release && annotations[object.HelmNamespaceAnnotation] == namespace
		return labelled || inRelease
	}
	listed := slices.ContainsFunc(object.Maps(r.Content.Object, "status", "resources"), func(item map[string]any) bool {
		text := func(key string) string { return object.Text(item, key) }
		return object.IDOf(u) == object.ID{Group: text("group"), Kind: text("kind"), Namespace: text("namespace"), Name: text("name")}
	})
	if tracker, _, tracked := strings.Cut(annotations[trackingAnnotation], ":"); tracked {
		// A bare name does not say which Argo CD wrote it, and a cluster may have several.
		inScope := listed || u.GetNamespace() == "" || u.GetNamespace() == namespace
		trackedByBareName := tracker == r.Name && inScope
		return trackedByBareName || tracker == r.Namespace+"_"+r.Name
	}
	instance := cmp.Or(labels["argocd.argoproj.io/instance"], labels[InstanceLabel], annotations[object.HelmNameAnnotation])
	sameInstance := instance == r.Name || instance == release
	return listed || (u.GetNamespace() == namespace && sameInstance)
}

// Stop returns the lines that tell how to stop the reconciler, so that it deletes nothing, even when it is itself
// deleted.
func (r Reconciler) Stop() []string {
	patch := `{"spec":{"suspend":true}}`
	if r.GroupKind() == Application {
		patch = `{"metadata":{"finalizers":null},"spec":{"syncPolicy":{"automated":null}}}`
	}
	return []string{
		r.Kubectl("patch", "--type", "merge", "-p", patch).String(),
		"if it comes from git, commit the same change there; delete it only after that, or it deletes what it manages",
	}
}
