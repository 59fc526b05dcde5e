// Package crd reads the names and versions of a CustomResourceDefinition.
package crd

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/utils/lru"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// Definition is a CRD without its schemas.
type Definition struct {
	Object *object.Object
	Kind   schema.GroupKind
	Plural string
	Scope  string
	// Versions has all the versions that the CRD lists, and Served has the versions that clients can ask for.
	Versions, Served []string
	Storage          string
	// Converter is the Service of the conversion webhook, where there is one.
	Converter object.ID
	Converts  bool
	// Stored has, for a live CRD, the versions that objects may be stored in.
	Stored []string
}

type outline struct {
	Spec struct {
		Group string `json:"group"`
		Scope string `json:"scope"`
		Names struct {
			Kind   string `json:"kind"`
			Plural string `json:"plural"`
		} `json:"names"`
		Versions []struct {
			Name    string `json:"name"`
			Served  bool   `json:"served"`
			Storage bool   `json:"storage"`
		} `json:"versions"`
		Conversion map[string]any `json:"conversion"`
	} `json:"spec"`
	Status struct {
		StoredVersions []string `json:"storedVersions"`
	} `json:"status"`
}

// outlines caches the outline of each CRD by the CRD's hash. A CRD can be a megabyte, and is read for every hop and
// cluster.
var outlines = lru.New(2048)

func outlineOf(o *object.Object) *outline {
	if known, ok := outlines.Get(o.Hash); ok {
		return known.(*outline)
	}
	crd := &outline{}
	_ = kjson.Unmarshal(o.JSON, crd)
	outlines.Add(o.Hash, crd)
	return crd
}

// Read returns the definition of a CRD. A malformed part reads as empty, and is left for the server to refuse.
func Read(o *object.Object) Definition {
	crd := outlineOf(o)
	spec := crd.Spec
	service := []string{"webhook", "clientConfig", "service"}
	d := Definition{
		Object:   o,
		Kind:     schema.GroupKind{Group: spec.Group, Kind: spec.Names.Kind},
		Plural:   spec.Names.Plural,
		Scope:    spec.Scope,
		Converts: spec.Conversion["strategy"] == "Webhook",
		Stored:   slices.Clone(crd.Status.StoredVersions),
		Converter: object.ID{
			Kind:      "Service",
			Namespace: object.Text(spec.Conversion, append(service, "namespace")...),
			Name:      object.Text(spec.Conversion, append(service, "name")...),
		},
	}
	for _, v := range spec.Versions {
		d.Versions = append(d.Versions, v.Name)
		if v.Served {
			d.Served = append(d.Served, v.Name)
		}
		if v.Storage {
			d.Storage = v.Name
		}
	}
	return d
}

// Definitions returns the definition of each CRD among objects.
func Definitions(objects []*object.Object) []Definition {
	var all []Definition
	for _, o := range objects {
		if o.ID.GroupKind() == object.CRD {
			all = append(all, Read(o))
		}
	}
	return all
}

// Dropped returns d's versions that next does not list.
func (d Definition) Dropped(next Definition) []string {
	return slices.DeleteFunc(slices.Clone(d.Versions), func(v string) bool { return slices.Contains(next.Versions, v) })
}

// Readable returns the version to read objects in. That is the storage version if it is served, and otherwise the first
// served version.
func (d Definition) Readable() (string, bool) {
	if slices.Contains(d.Served, d.Storage) {
		return d.Storage, true
	}
	if len(d.Served) == 0 {
		return "", false
	}
	return d.Served[0], true
}

// StorageOf returns the storage version in a CRD's content, or "".
func StorageOf(content map[string]any) string {
	for _, v := range object.Maps(content, "spec", "versions") {
		if v["storage"] == true {
			return object.Text(v, "name")
		}
	}
	return ""
}

// SetStorage makes a version the storage version in a CRD's content, if the CRD lists that version.
func SetStorage(content map[string]any, version string) {
	versions := object.Maps(content, "spec", "versions")
	if slices.ContainsFunc(versions, func(v map[string]any) bool { return v["name"] == version }) {
		for _, v := range versions {
			v["storage"] = v["name"] == version
		}
	}
}
