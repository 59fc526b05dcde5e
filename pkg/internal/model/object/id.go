package object

import (
	"cmp"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"hopwise.dev/hopwise/pkg/internal/model/terminal"
)

// Kinds that several packages treat specially.
var (
	CRD         = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
	Namespace   = schema.GroupKind{Kind: "Namespace"}
	Secret      = schema.GroupKind{Kind: "Secret"}
	ConfigMap   = schema.GroupKind{Kind: "ConfigMap"}
	Pod         = schema.GroupKind{Kind: "Pod"}
	Claim       = schema.GroupKind{Kind: "PersistentVolumeClaim"}
	Volume      = schema.GroupKind{Kind: "PersistentVolume"}
	Service     = schema.GroupKind{Kind: "Service"}
	StatefulSet = schema.GroupKind{Group: "apps", Kind: "StatefulSet"}
	Job         = schema.GroupKind{Group: "batch", Kind: "Job"}
)

// ID identifies an object whatever its API version.
type ID struct {
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// IDOf returns u's identity.
func IDOf(u *unstructured.Unstructured) ID {
	gvk := u.GroupVersionKind()
	return ID{Group: gvk.Group, Kind: gvk.Kind, Namespace: u.GetNamespace(), Name: u.GetName()}
}

// GroupKind returns the object's kind.
func (id ID) GroupKind() schema.GroupKind {
	return schema.GroupKind{Group: id.Group, Kind: id.Kind}
}

// String gives "Deployment shop/web", or "ClusterRole view".
func (id ID) String() string {
	if id.Namespace == "" {
		return id.Kind + " " + id.Name
	}
	return id.Kind + " " + id.Namespace + "/" + id.Name
}

// Compare orders IDs by group, kind, namespace and name.
func (id ID) Compare(other ID) int {
	return cmp.Or(
		cmp.Compare(id.Group, other.Group),
		cmp.Compare(id.Kind, other.Kind),
		cmp.Compare(id.Namespace, other.Namespace),
		cmp.Compare(id.Name, other.Name),
	)
}

// Some names the first few of some objects, and counts the rest.
func Some(ids []ID, named int) string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = id.String()
	}
	return terminal.Some(names, named)
}
