package template

import (
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
)

// Filler fills in templates from one scope, and notes what they see of it. It is safe for concurrent use.
type Filler struct {
	Scope Scope
	// DryRun only parses and checks strings, and leaves them as they are.
	DryRun bool
	seen   sync.Map
}

// Seen returns the names in the scope that any template so far could read.
func (f *Filler) Seen() []string {
	var names []string
	for name := range f.seen.Range {
		names = append(names, name.(string))
	}
	slices.Sort(names)
	return names
}

func (f *Filler) note(t *Template) {
	for _, name := range t.Sees(f.Scope) {
		f.seen.Store(name, true)
	}
}

// IsTemplate reports whether a file is a template, by the file's name.
func IsTemplate(name string) bool {
	return strings.EqualFold(path.Ext(name), Suffix)
}

// File fills in a file that is a template, and returns any other file as it is.
func (f *Filler) File(name string, data []byte, isYAML bool) ([]byte, error) {
	if !IsTemplate(name) {
		return data, nil
	}
	t, err := parseFile(name, data)
	if err != nil {
		return nil, err
	}
	f.note(t)
	switch {
	case f.DryRun:
		return data, t.Check(f.Scope)
	case isYAML:
		return t.YAML(f.Scope)
	}
	text, err := t.Text(f.Scope)
	return []byte(text), err
}

// Text fills in a string that was found at place.
func (f *Filler) Text(place, text string) (string, error) {
	t, err := f.prepare(place, text)
	if t == nil {
		return text, err
	}
	return t.Text(f.Scope)
}

// Condition is Text for CEL.
func (f *Filler) Condition(place, text string) (string, error) {
	t, err := f.prepare(place, text)
	if t == nil {
		return text, err
	}
	return t.Condition(f.Scope)
}

// prepare returns no template when there is nothing to run.
func (f *Filler) prepare(place, text string) (*Template, error) {
	if !strings.Contains(text, "{{") {
		return nil, nil
	}
	t, err := parseString(place, text)
	if err != nil {
		return nil, err
	}
	f.note(t)
	if f.DryRun {
		return nil, t.Check(f.Scope)
	}
	return t, nil
}

// Value returns a copy of a JSON value with its strings and keys filled in, as Template.Value fills them.
func (f *Filler) Value(place string, value any) (any, error) {
	switch value := value.(type) {
	case string:
		t, err := f.prepare(place, value)
		if t == nil {
			return value, err
		}
		return t.Value(f.Scope)
	case []any:
		items := make([]any, len(value))
		errs := make([]error, len(value))
		for i, item := range value {
			items[i], errs[i] = f.Value(place, item)
		}
		return items, errors.Join(errs...)
	case map[string]any:
		return f.Map(place, value)
	}
	return value, nil
}

// Map is Value for a map.
func (f *Filler) Map(place string, fields map[string]any) (map[string]any, error) {
	filled := maps.Clone(fields)
	clear(filled)
	var errs []error
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		name, keyErr := f.Text(place, key)
		value, err := f.Value(place, fields[key])
		filled[name] = value
		errs = append(errs, keyErr, err)
	}
	return filled, errors.Join(errs...)
}
