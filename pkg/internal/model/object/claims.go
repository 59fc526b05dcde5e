package object

import (
	"strconv"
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

// Ordinal returns the number at the end of a claim's name. A claim template has none.
func (id ID) Ordinal() (n int64, numbered bool) {
	n, err := strconv.ParseInt(strings.TrimPrefix(id.Name, id.Template().Name), 10, 64)
	return n, err == nil
}

// Ordinals returns the number of a StatefulSet's first pod, and the number after its last.
func Ordinals(set *unstructured.Unstructured) (first, end int64) {
	first = Number(set.Object, "spec", "ordinals", "start")
	if replicas, _, _ := unstructured.NestedFieldNoCopy(set.Object, "spec", "replicas"); replicas == nil {
		return first, first + 1
	}
	return first, first + Number(set.Object, "spec", "replicas")
}

// DeletesClaimsWhen reports whether an object is a StatefulSet whose retention policy deletes claims at an event, which is
// "whenDeleted" or "whenScaled".
func DeletesClaimsWhen(u *unstructured.Unstructured, event string) bool {
	return Text(u.Object, "spec", "persistentVolumeClaimRetentionPolicy", event) == "Delete" && len(ClaimTemplates(u)) > 0
}
