package chart

import (
	"errors"
	"path"

	helm "helm.sh/helm/v4/pkg/chart/v2"

	"hopwise.dev/hopwise/pkg/internal/render/schema"
)

// asValuesFile copies a value with its numbers as Helm reads them from a file,
// which is what charts are written for. From a million up they stay integers,
// since a float64 would print as 1e+06.
func asValuesFile(value any) any {
	switch value := value.(type) {
	case int64:
		if -1e6 < value && value < 1e6 {
			return float64(value)
		}
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = asValuesFile(item)
		}
		return items
	case map[string]any:
		fields := make(map[string]any, len(value))
		for key, item := range value {
			fields[key] = asValuesFile(item)
		}
		return fields
	}
	return value
}

// checkSchemas takes the place of Helm's check, which fetches each $ref.
func checkSchemas(c *helm.Chart, dir string, values map[string]any) error {
	errs := []error{schema.Check(path.Join(dir, schema.File), c.Schema, values)}
	for _, sub := range c.Dependencies() {
		if own, ok := values[sub.Name()].(map[string]any); ok {
			errs = append(errs, checkSchemas(sub, path.Join(dir, "charts", sub.Name()), own))
		}
	}
	return errors.Join(errs...)
}
