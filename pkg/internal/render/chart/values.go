package chart

import (
	"errors"
	"path"

	helm "helm.sh/helm/v4/pkg/chart/v2"

	"hopwise.dev/hopwise/pkg/internal/render/schema"
)

// asInValuesFile types a number as Helm does in a values file, which is what
// charts are written for. From a million up it stays an integer, since a
// float64 would print as 1e+06.
func asInValuesFile(n int64) any {
	if -1e6 < n && n < 1e6 {
		return float64(n)
	}
	return n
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
