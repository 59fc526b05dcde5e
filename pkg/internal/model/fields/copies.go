package fields

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// Copied reports whether a manager other than Hopwise owns Hopwise's label. A manager that creates an object from a
// backup or an export owns that label, along with every other field of the object.
func Copied(u *unstructured.Unstructured) bool {
	return slices.ContainsFunc(entries(u), func(e entry) bool { return e.copied(u) })
}

func (e entry) copied(u *unstructured.Unstructured) bool {
	return !e.ours() && owns(e.set(), u.Object, []string{"metadata", "labels", object.InstallationLabel})
}

// WithoutCopiers returns u's managedFields without the managers that Copied finds. While such a manager shares a field
// with Hopwise, a release that drops the field does not remove it.
func WithoutCopiers(u *unstructured.Unstructured) []map[string]any {
	var kept []map[string]any
	for _, e := range entries(u) {
		if !e.copied(u) {
			kept = append(kept, e)
		}
	}
	return kept
}
