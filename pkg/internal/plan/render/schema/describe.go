package schema

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"hopwise.dev/hopwise/pkg/internal/plan/render/reads"
)

// describer describes the faults of values. The field under holds the keys under which the user writes those values.
type describer struct {
	values  map[string]any
	under   []string
	unknown reads.Unknown
}

// faults gives "PATH: reason" for each of e's innermost causes.
func (d describer) faults(e *jsonschema.ValidationError) []string {
	var all []string
	for _, cause := range e.Causes {
		all = append(all, d.faults(cause)...)
	}
	if d.mayPass(e) {
		return nil
	}
	switch k := e.ErrorKind.(type) {
	case *kind.PropertyNames:
		// The validator later overwrites the location of this error, so the location cannot be shown.
		return []string{fmt.Sprintf("%s: the key %q is not allowed by propertyNames", d.path(nil), k.Property)}
	case *kind.AnyOf, *kind.OneOf:
		if len(all) > 1 {
			return []string{strings.Join(all, ", or else ")}
		}
	}
	if len(all) == 0 {
		return []string{d.path(e.InstanceLocation) + ": " + reason(e.ErrorKind)}
	}
	return all
}

// mayPass reports whether a check may pass with the values that the cluster has.
func (d describer) mayPass(e *jsonschema.ValidationError) bool {
	at := reads.Read{Path: slices.Concat(d.under, e.InstanceLocation), Whole: true}
	switch e.ErrorKind.(type) {
	case *kind.AdditionalProperties, *kind.PropertyNames, *kind.FalseSchema:
		return false
	case *kind.Required, *kind.DependentRequired, *kind.Dependency, *kind.MinProperties:
		return d.unknown.Open
	case *kind.Type: // A placeholder has the type of its value.
		return reads.Unknown{Open: d.unknown.Open, Given: d.unknown.Given}.Affects(at)
	case *kind.AnyOf, *kind.OneOf, *kind.Contains, *kind.MinContains:
		if len(e.Causes) > 0 {
			return slices.ContainsFunc(e.Causes, d.mayPass)
		}
	}
	if len(e.Causes) > 0 {
		return !slices.ContainsFunc(e.Causes, func(cause *jsonschema.ValidationError) bool { return !d.mayPass(cause) })
	}
	return d.unknown.Affects(at)
}

var plainKey = regexp.MustCompile(`^[\w-]+$`)

// path formats a location, such as values.ports[0].labels["example.com/tier"].
func (d describer) path(location []string) string {
	text := strings.Join(slices.Concat([]string{"values"}, d.under), ".")
	at := any(d.values)
	for _, key := range location {
		list, _ := at.([]any)
		if i, err := strconv.Atoi(key); err == nil && 0 <= i && i < len(list) {
			text = text + "[" + key + "]"
			at = list[i]
			continue
		}
		fields, _ := at.(map[string]any)
		at = fields[key]
		if plainKey.MatchString(key) {
			text += "." + key
		} else {
			text += "[" + strconv.Quote(key) + "]"
		}
	}
	return text
}

// reason describes a fault. It replaces the validator's messages that quote the value.
func reason(k jsonschema.ErrorKind) string {
	switch k := k.(type) {
	case *kind.Pattern:
		return "does not match the pattern " + k.Want
	case *kind.Format:
		return "is not a valid " + k.Want
	case *kind.Minimum:
		return "must be at least " + number(k.Want)
	case *kind.Maximum:
		return "must be at most " + number(k.Want)
	case *kind.ExclusiveMinimum:
		return "must be above " + number(k.Want)
	case *kind.ExclusiveMaximum:
		return "must be below " + number(k.Want)
	case *kind.MultipleOf:
		return "must be a multiple of " + number(k.Want)
	}
	return k.LocalizedString(message.NewPrinter(language.English))
}

// schemaFault gives the first fault of a schema itself, without the tree of rules that led to it.
func schemaFault(err error) string {
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		if e, ok := errors.AsType[*jsonschema.ValidationError](invalid.Err); ok {
			for len(e.Causes) > 0 {
				e = e.Causes[0]
			}
			return e.Error()
		}
	}
	return err.Error()
}

func number(n *big.Rat) string {
	f, _ := n.Float64()
	return strconv.FormatFloat(f, 'f', -1, 64)
}
