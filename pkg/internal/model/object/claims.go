package object

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// ClaimTemplates returns a StatefulSet's claim templates. Each has the ID of its claims, without their ordinal.
func ClaimTemplates(u *unstructured.Unstructured) (templates []ID) {
	id := IDOf(u)
	if id.GroupKind() != StatefulSet {
		return nil
	}
	for _, template := range Maps(u.Object, "spec", "volumeClaimTemplates") {
		name := Text(template, "metadata", "name") + "-" + id.Name + "-"
		templates = append(templates, ID{Kind: Claim.Kind, Namespace: id.Namespace, Name: name})
	}
	return templates
}

// ClaimTemplates returns the claim templates of a rendered StatefulSet. It decodes no other object.
func (o *Object) ClaimTemplates() []ID {
	if o.ID.GroupKind() != StatefulSet {
		return nil
	}
	return ClaimTemplates(o.Content())
}

// Template returns the claim template that a claim would be from. It is zero if the claim's name has no ordinal.
func (id ID) Template() ID {
	prefix := strings.TrimRight(id.Name, "0123456789")
	if prefix == id.Name {
		return ID{}
	}
	id.Name = prefix
	return id
}
