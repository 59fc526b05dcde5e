// Package schema checks values against a values.schema.json, without the
// network and without quoting them.
package schema

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"hopwise.dev/hopwise/pkg/internal/plan/render/reads"
	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

// File is the schema's name, in a release and in a chart.
const File = "values.schema.json"

// Remedy is the remedy for any fault in the values. It lists the layers that can set a value.
const Remedy = "correct the values in release.yaml or product.yaml's defaults, or in the cluster file's values, valuesFor or valuesFrom"

// Check returns each way in which values break the schema in data, which is from file. The user writes a subchart's
// values under some keys. Those keys are given in under, and the faults name them. A fault that the
// unknown values may mend is left out.
func Check(file string, data []byte, values map[string]any, unknown reads.Unknown, under ...string) error {
	compiled, err := compile(file, data)
	if compiled == nil {
		return err
	}
	err = compiled.Validate(values)
	invalid, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return err
	}
	faults := describer{values, under, unknown}.faults(invalid)
	slices.Sort(faults)
	var errs []error
	for _, fault := range slices.Compact(faults) {
		errs = append(errs, fmt.Errorf("%s: %s; %s", file, fault, Remedy))
	}
	return errors.Join(errs...)
}

func compile(file string, data []byte) (*jsonschema.Schema, error) {
	roots, err := yamlfile.ParseLastWins(file, data)
	if len(roots) == 0 {
		return nil, err
	}
	document, err := yamlfile.Value(roots[0])
	if err != nil {
		return nil, yamlfile.InFile(file, err)
	}
	const address = "file:///" + File
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(noLoader{})
	if err := compiler.AddResource(address, document); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	compiled, err := compiler.Compile(address)
	if outside, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		return nil, fmt.Errorf("%s: it refers to %s, and rendering reads nothing outside the file; "+
			"copy that schema into $defs", file, outside.URL)
	} else if err != nil {
		return nil, fmt.Errorf("%s: this is not a JSON Schema: %s; correct the schema", file, schemaFault(err))
	}
	return compiled, nil
}

type noLoader struct{}

// Load lets a URN stand for any value, as Helm does.
func (noLoader) Load(url string) (any, error) {
	if strings.HasPrefix(url, "urn:") {
		return true, nil
	}
	return nil, errors.ErrUnsupported
}
