// Package schema checks values against a values.schema.json, without the
// network and without quoting them.
package schema

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"hopwise.dev/hopwise/pkg/internal/yamlfile"
)

// File is the schema's name, in a release and in a chart.
const File = "values.schema.json"

// Check returns each way in which values break the schema in data, which is from file.
func Check(file string, data []byte, values map[string]any) error {
	compiled, err := compile(file, data)
	if compiled == nil {
		return err
	}
	err = compiled.Validate(values)
	invalid, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return err
	}
	faults := describe(invalid)
	slices.Sort(faults)
	var errs []error
	for _, fault := range slices.Compact(faults) {
		errs = append(errs, fmt.Errorf("%s: %s; correct the values", file, fault))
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
		return nil, fmt.Errorf("%s: it refers to %s, and rendering reads nothing outside the file; copy that schema into $defs", file, outside.URL)
	} else if err != nil {
		return nil, fmt.Errorf("%s: this is not a JSON Schema: %w", file, err)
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

func describe(e *jsonschema.ValidationError) []string {
	if len(e.Causes) == 0 {
		return []string{strings.Join(append([]string{"values"}, e.InstanceLocation...), ".") + ": " + reason(e.ErrorKind)}
	}
	var all []string
	for _, cause := range e.Causes {
		all = append(all, describe(cause)...)
	}
	return all
}

// reason replaces the messages that quote the value.
func reason(k jsonschema.ErrorKind) string {
	switch k := k.(type) {
	case *kind.Pattern:
		return "does not match the pattern " + k.Want
	case *kind.Format:
		return "is not a valid " + k.Want
	}
	return k.LocalizedString(message.NewPrinter(language.English))
}
