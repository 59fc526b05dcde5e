package schema

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// describer describes the faults of values. The field under holds the keys under which the user writes those values.
type describer struct {
	values map[string]any
	under  []string
}

// faults gives "PATH: reason" for each of e's innermost causes.
func (d describer) faults(e *jsonschema.ValidationError) []string {
	var all []string
	for _, cause := range e.Causes {
		all = append(all, d.faults(cause)...)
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
