package render

import (
	"path"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// lookup shows a chart what the installation owns as Helm would have left it, since
// charts keep an object only while they find their own release's marks on it.
func (r *renderer) lookup(s *source, args [4]string) (map[string]any, error) {
	found, err := r.Live.Lookup(args[0], args[1], args[2], args[3])
	for _, content := range append(object.Maps(found, "items"), found) {
		u := &unstructured.Unstructured{Object: content}
		if u.GetLabels()[object.InstallationLabel] == r.out.Scope.Name && u.GetAnnotations()[object.OwnerAnnotation] != "" {
			object.Mark(u, map[string]string{object.ManagedByLabel: "Helm"}, map[string]string{
				object.HelmNameAnnotation: r.ownerOf(object.IDOf(u), s), object.HelmNamespaceAnnotation: r.out.Scope.Namespace,
			})
		}
	}
	return found, err
}

// ownerOf returns the release name of the chart that has an object. That chart is s, unless the installed release has
// the object in another chart.
func (r *renderer) ownerOf(id object.ID, s *source) string {
	if r.Installed != nil {
		for _, c := range r.Installed.Components {
			if c.IsChart() && c.Name != s.spec.Name &&
				slices.ContainsFunc(c.Objects, func(o *object.Object) bool { return o.ID == id }) {
				return path.Dir(c.Chart)
			}
		}
	}
	return r.releaseName(s)
}

// revisions returns the revision of each chart of a release. The release may be nil.
func (r *Release) revisions() map[string]int {
	revisions := map[string]int{}
	if r != nil {
		for _, c := range r.Components {
			revisions[c.Chart] = c.Memo.Revision
		}
	}
	return revisions
}
