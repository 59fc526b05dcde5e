package render

import (
	"encoding/json"
	"fmt"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan/render/template"
)

// asJSON copies fields with the types that they have once stored and read
// back, so that a template prints the same before and after. It never gives nil.
func asJSON(fields map[string]any) (map[string]any, error) {
	copied := map[string]any{}
	if len(fields) == 0 {
		return copied, nil
	}
	data, err := json.Marshal(fields)
	if err != nil {
		return nil, fmt.Errorf("a value has no form in JSON: %w; make it text", err)
	}
	return copied, kjson.Unmarshal(data, &copied)
}

// with returns what a template sees when its .Values are the given values, which must hold JSON types only.
func (s Scope) with(values map[string]any) template.Scope {
	labels := map[string]any{}
	for name, value := range s.Cluster.Labels {
		labels[name] = value
	}
	return template.Scope{
		"Values": values, "Version": s.Version.String(), "Name": s.Name, "Product": s.Product, "Namespace": s.Namespace,
		"Cluster": map[string]any{"Name": s.Cluster.Name, "Labels": labels},
	}
}

func digest(parts ...any) string { return object.DigestOf(parts) }
