package manifest

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// Definition is what a CRD adds to a cluster's APIs.
type Definition struct {
	Group      string   `json:"group"`
	Kind       string   `json:"kind"`
	Versions   []string `json:"versions,omitempty"`
	Namespaced bool     `json:"namespaced,omitempty"`
}

// Definitions returns a Definition for each CRD among docs, with the versions that the CRD serves.
func Definitions(docs []*Doc) []Definition {
	var all []Definition
	for _, d := range docs {
		if d.GroupVersionKind().GroupKind() == object.CRD {
			all = append(all, define(d.Object))
		}
	}
	return all
}

func define(crd map[string]any) Definition {
	text := func(fields ...string) string {
		s, _, _ := unstructured.NestedString(crd, fields...)
		return s
	}
	def := Definition{Group: text("spec", "group"), Kind: text("spec", "names", "kind"), Namespaced: text("spec", "scope") != "Cluster"}
	field, _, _ := unstructured.NestedFieldNoCopy(crd, "spec", "versions")
	versions, _ := field.([]any)
	for _, item := range versions {
		version, _ := item.(map[string]any)
		if name, ok := version["name"].(string); ok && version["served"] != false {
			def.Versions = append(def.Versions, name)
		}
	}
	return def
}
