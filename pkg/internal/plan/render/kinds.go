package render

import (
	"cmp"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan/render/manifest"
)

// kinds says whether each kind that the release or the cluster defines is namespaced.
type kinds map[schema.GroupKind]bool

func newKinds(live *Live, own []manifest.Definition) kinds {
	k := kinds{}
	if live != nil {
		for kind, namespaced := range live.Kinds {
			k[kind.GroupKind()] = namespaced
		}
	}
	for _, crd := range own {
		k[schema.GroupKind{Group: crd.Group, Kind: crd.Kind}] = crd.Namespaced
	}
	return k
}

// place gives doc a namespace, or takes it away.
func (k kinds) place(doc *manifest.Doc, namespace string) {
	kind := doc.GroupVersionKind().GroupKind()
	if namespaced, known := k[kind]; namespaced || (!known && !object.ClusterScoped(kind)) {
		doc.SetNamespace(cmp.Or(doc.GetNamespace(), namespace))
	} else {
		doc.SetNamespace("")
	}
}

// misplaced reports whether an object has a namespace though its kind is cluster-scoped, or the reverse. It is false
// for an unknown kind, so that an API that is down changes nothing.
func (k kinds) misplaced(o *object.Object) bool {
	namespaced, known := k[o.ID.GroupKind()]
	return known && namespaced != (o.ID.Namespace != "")
}
