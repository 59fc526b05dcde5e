package render

import (
	"path"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/secret"
)

// lookup shows a chart what the installation owns as Helm would have left it, since
// charts keep an object only while they find their own release's marks on it.
func (r *renderer) lookup(s *source, args [4]string) (map[string]any, error) {
	found, err := r.find(args)
	if err != nil {
		return nil, err
	}
	found = runtime.DeepCopyJSON(found)
	if data := secret.DataOf(found); args[1] == object.Secret.Kind && len(data) > 0 {
		r.readsSecret[s.spec.Name] = true
		if r.shadow != nil {
			found = secret.AlterData(found, r.shadow.pick)
		}
	}
	for _, content := range append(object.Maps(found, "items"), found) {
		u := &unstructured.Unstructured{Object: content}
		if u.GetLabels()[object.InstallationLabel] == r.out.Scope.Name && u.GetAnnotations()[object.OwnerAnnotation] != "" {
			object.Mark(u, map[string]string{object.ManagedByLabel: "Helm"}, map[string]string{
				object.HelmNameAnnotation: r.ownerOf(object.IDOf(u), s), object.HelmNamespaceAnnotation: r.out.Scope.Namespace,
			})
		}
	}
	return found, nil
}

// find asks the cluster once. If a Secret of the installed release has been deleted, it answers as the cluster will once
// that Secret is restored.
func (r *renderer) find(args [4]string) (map[string]any, error) {
	if found, isKnown := r.lookups[args]; isKnown {
		return found, nil
	}
	found, err := r.Live.Lookup(args[0], args[1], args[2], args[3])
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		found = r.installedSecret(args, false)
	}
	r.lookups[args] = found
	return found, nil
}

// installedSecret answers a lookup for a Secret from the installed release, or from its steady rendering.
func (r *renderer) installedSecret(args [4]string, steady bool) map[string]any {
	if r.Installed == nil || args[1] != object.Secret.Kind {
		return map[string]any{}
	}
	for _, c := range r.Installed.Components {
		objects := c.Objects
		if steady && c.Memo.Steady != nil {
			objects = c.Memo.Steady
		}
		if installed := byID(objects)[object.ID{Kind: args[1], Namespace: args[2], Name: args[3]}]; installed != nil {
			content := installed.Content()
			name := r.out.Scope.Name
			object.Mark(content, map[string]string{object.InstallationLabel: name}, map[string]string{object.OwnerAnnotation: name})
			return content.Object
		}
	}
	return map[string]any{}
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
