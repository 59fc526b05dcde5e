package fields

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// installers are the field managers of the tools that install manifests.
var installers = []string{
	object.Manager, "kubectl", "kubectl-client-side-apply", "kubectl-create", "kubectl-replace", "kubectl-last-applied",
	"before-first-apply", "helm", "Helm", "helm-controller", "kustomize-controller", "argocd-controller", "argocd-application-controller",
}

// Inherit returns live's managedFields with some fields moved to an Apply entry of the given manager. It moves all the
// fields that installers own. From any other manager, it moves only the fields that Hopwise owns in applied, which may
// be nil. A field that a later release drops is then really removed, where otherwise its old manager would keep it.
func Inherit(live, applied *unstructured.Unstructured, manager string) ([]metav1.ManagedFieldsEntry, error) {
	ours := fieldpath.NewSet()
	released := fieldpath.NewSet()
	var errs []error
	parse := func(e metav1.ManagedFieldsEntry) *fieldpath.Set {
		parsed := fieldpath.NewSet()
		errs = append(errs, parsed.FromJSON(bytes.NewReader(e.FieldsV1.GetRawBytes())))
		return parsed
	}
	encode := func(s *fieldpath.Set) *metav1.FieldsV1 {
		tree, err := s.ToJSON()
		errs = append(errs, err)
		return metav1.NewFieldsV1(string(tree))
	}
	for _, e := range cmp.Or(applied, &unstructured.Unstructured{}).GetManagedFields() {
		if Applied([]metav1.ManagedFieldsEntry{e}) {
			released = parse(e)
		}
	}
	var kept []metav1.ManagedFieldsEntry
	for _, e := range live.GetManagedFields() {
		if e.Subresource == "" && e.FieldsV1 != nil {
			theirs := parse(e)
			taken := theirs
			if !isInstaller(e) {
				taken = overlap(theirs, released)
			}
			ours = ours.Union(taken)
			theirs = theirs.Difference(taken)
			if theirs.Empty() {
				continue
			}
			e.FieldsV1 = encode(theirs)
		}
		kept = append(kept, e)
	}
	kept = append(kept, metav1.ManagedFieldsEntry{
		Manager:    manager,
		Operation:  metav1.ManagedFieldsOperationApply,
		APIVersion: live.GetAPIVersion(),
		FieldsType: "FieldsV1",
		FieldsV1:   encode(ours),
	})
	return kept, errors.Join(errs...)
}

func isInstaller(e metav1.ManagedFieldsEntry) bool {
	return slices.Contains(installers, e.Manager) ||
		(e.Manager == object.ActionManager && e.Operation == metav1.ManagedFieldsOperationApply)
}

// HasStrangers reports whether a manager that is not known to be an installer owns a part of an object's content.
func HasStrangers(live *unstructured.Unstructured) bool {
	return slices.ContainsFunc(live.GetManagedFields(),
		func(e metav1.ManagedFieldsEntry) bool { return e.Subresource == "" && !isInstaller(e) })
}

// overlap returns the fields of a manager that a release also sets. Where both have the same item of a list, it returns
// all the manager's fields in that item: the server gave the manager the item's defaults, and those defaults would keep
// the item from being removed.
func overlap(theirs, released *fieldpath.Set) *fieldpath.Set {
	taken := theirs.Intersection(released)
	theirs.Iterate(func(path fieldpath.Path) {
		for i, element := range path {
			if item := path[:i+1]; element.Key != nil && theirs.Has(item) && released.Has(item) {
				taken.Insert(path.Copy())
			}
		}
	})
	return taken
}

// Applied reports whether Hopwise has applied the object. Labels alone cannot tell that, as controllers copy labels
// onto objects of their own.
func Applied(managed []metav1.ManagedFieldsEntry) bool {
	return slices.ContainsFunc(managed, func(e metav1.ManagedFieldsEntry) bool {
		return e.Manager == object.Manager && e.Operation == metav1.ManagedFieldsOperationApply
	})
}

// AppliedAlone reports whether a label was set by Hopwise and by no one else. It
// tells Hopwise's own write from a copy of it that someone else has created.
func AppliedAlone(u *unstructured.Unstructured, label string) bool {
	applied := false
	for _, e := range entries(u) {
		if owns(e.set(), u.Object, []string{"metadata", "labels", label}) {
			applied = e.ours()
			if !applied {
				break
			}
		}
	}
	return applied
}

// Managers returns the field managers that own the field at some keys.
func Managers(u *unstructured.Unstructured, keys ...string) (managers []string) {
	for _, e := range entries(u) {
		if owns(e.set(), u.Object, keys) {
			managers = append(managers, object.Text(e, "manager"))
		}
	}
	return managers
}
