package chart

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"

	helm "helm.sh/helm/v4/pkg/chart/v2"

	"hopwise.dev/hopwise/pkg/internal/plan/render/schema"
)

// checkSchemas takes the place of Helm's check, which fetches each $ref.
func checkSchemas(in Input, c *helm.Chart, dir string, values map[string]any, under ...string) error {
	in.At(path.Join(dir, schema.File))
	errs := []error{schema.Check(path.Join(dir, schema.File), c.Schema, values, in.Unknown, under...)}
	for _, sub := range c.Dependencies() {
		if own, ok := values[sub.Name()].(map[string]any); ok {
			errs = append(errs, checkSchemas(in, sub, path.Join(dir, "charts", sub.Name()), own, append(slices.Clip(under), sub.Name())...))
		}
	}
	return errors.Join(errs...)
}

// typeMismatch ends in the value itself, which may be a secret.
var typeMismatch = regexp.MustCompile(`(?s)type mismatch on ([^:]*): .*`)

// explainValues rewords a failure to merge the values with the chart's own.
func explainValues(err error, dir string) error {
	return fmt.Errorf("%s: %s; %s",
		dir, typeMismatch.ReplaceAllString(err.Error(), "the values of the subchart $1 are not a map"), schema.Remedy)
}
