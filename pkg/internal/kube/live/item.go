package live

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"hopwise.dev/hopwise/pkg/internal/model/fields"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// Item is one state of a live object. It is shared, and must not be changed.
type Item struct {
	// Unstructured lacks managedFields, and a CRD's schemas.
	*unstructured.Unstructured
	// These fields are read on every pass, so they are extracted once.
	UID          types.UID
	Installation string
	Owned        fields.Owned
	// Copied is set if someone else has written Hopwise's label, as a restore does.
	Copied bool
	// ByHand has the fields that kubectl has added.
	ByHand []string
}

// NewItem takes ownership of u, and drops the large parts that nothing reads from the cache.
func NewItem(u *unstructured.Unstructured) *Item {
	item := &Item{Unstructured: u, UID: u.GetUID(), Owned: fields.Own(u), Copied: fields.Copied(u), ByHand: fields.AddedByHand(u)}
	item.Installation, _, _ = unstructured.NestedString(u.Object, "metadata", "labels", object.InstallationLabel)
	unstructured.RemoveNestedField(u.Object, "metadata", "managedFields")
	if u.GroupVersionKind().GroupKind() == object.CRD {
		for _, version := range object.Maps(u.Object, "spec", "versions") {
			delete(version, "schema")
		}
	}
	return item
}

// Fingerprint returns a digest of which fields Hopwise owns, except for the ignored fields.
func (i *Item) Fingerprint(ignore []string) string {
	return i.Owned.Fingerprint(i.Object, ignore)
}
