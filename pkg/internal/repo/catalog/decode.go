package catalog

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

// decode fills in as much as it can of a type of package api, and reports the rest as faults. Unlike a conversion
// through JSON, it keeps the text of strings: 1.10 does not become 1.1.
func decode[T any](f field) (value T) {
	f.decodeInto(reflect.ValueOf(&value).Elem())
	return value
}

func (f field) decodeInto(v reflect.Value) {
	if f.node.isNull() {
		return
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		f.decodeInto(v.Elem())
	case reflect.Struct:
		f.decodeStruct(v)
	case reflect.Map:
		f.decodeMap(v)
	case reflect.Slice:
		f.decodeSlice(v)
	case reflect.String:
		f.decodeString(v)
	case reflect.Bool:
		v.SetBool(decodeScalar[bool](f, "true or false"))
	default:
		v.SetInt(decodeScalar[int64](f, "a whole number"))
	}
}

func (f field) decodeStruct(v reflect.Value) {
	known := fieldsOf(v.Type())
	if !f.node.is(yaml.MappingNode) {
		first := slices.MinFunc(slices.Collect(maps.Keys(known)),
			func(a, b string) int { return slices.Compare(known[a], known[b]) })
		if f.isItem {
			f.name = "each item of " + f.name
		}
		f.unreadable("%s must be a map; write it as NAME: VALUE pairs, as in {%s: ...}", f.name, first)
		return
	}
	for name := range f.node.fields {
		if index, ok := known[name]; ok {
			f.key(name).decodeInto(v.FieldByIndex(index))
		} else {
			f.report.add(f.key(name).place, "unknown field "+quote(name), f.unknownFieldRemedy(v.Type(), name))
			f.noteMisspelt(nearest(name, slices.Sorted(maps.Keys(known))))
		}
	}
}

// noteMisspelt records that a field of this map seems to be misspelt, so that it is not also reported as missing.
func (f field) noteMisspelt(meant string) {
	if meant == "" {
		return
	}
	if f.report.misspelt == nil {
		f.report.misspelt = map[*node][]string{}
	}
	f.report.misspelt[f.node] = append(f.report.misspelt[f.node], meant)
}

// unknownFieldRemedy returns the remedy for an unknown field. Such a field is as often in the wrong place as misspelt.
func (f field) unknownFieldRemedy(t reflect.Type, name string) string {
	switch {
	case t == formats["product"] && fieldsOf(formats["release"])[name] != nil:
		return "move it to a release.yaml, or under defaults"
	case t == formats["release"] && fieldsOf(formats["product"])[name] != nil:
		return "move it to the top of product.yaml"
	}
	for _, key := range slices.Sorted(maps.Keys(f.node.fields)) {
		if index, known := fieldsOf(t)[key]; known {
			inner := t.FieldByIndex(index).Type
			if inner.Kind() == reflect.Pointer && inner.Elem().Kind() == reflect.Struct && fieldsOf(inner.Elem())[name] != nil {
				return "indent it under " + key
			}
		}
	}
	remedy := Suggest(name, slices.Sorted(maps.Keys(fieldsOf(t))))
	if !strings.HasSuffix(remedy, "?") {
		return "check its indentation, or " + remedy
	}
	return remedy
}

var structFields sync.Map

// fieldsOf indexes a struct's fields by their JSON names.
func fieldsOf(t reflect.Type) map[string][]int {
	if known, ok := structFields.Load(t); ok {
		return known.(map[string][]int)
	}
	known := map[string][]int{}
	for _, sf := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(sf.Tag.Get("json"), ","); name != "" {
			known[name] = sf.Index
		}
	}
	structFields.Store(t, known)
	return known
}

func (f field) decodeMap(v reflect.Value) {
	if !f.hasShape(yaml.MappingNode, "a map; write it as NAME: VALUE pairs") {
		return
	}
	if v.Type().Elem().Kind() == reflect.Interface {
		v.Set(reflect.ValueOf(f.values(f.node)).Convert(v.Type()))
		return
	}
	v.Set(reflect.MakeMap(v.Type()))
	for name, n := range f.node.fields {
		if !n.isExplicitNull() {
			item := reflect.New(v.Type().Elem()).Elem()
			f.key(name).decodeInto(item)
			v.SetMapIndex(reflect.ValueOf(name), item)
		}
	}
}

// values reads free-form content as Helm would.
func (f field) values(n *node) api.Values {
	value, err := yamlfile.Value(n.yaml)
	if err != nil {
		f.report.addRead(n.place.File, err)
	}
	own, _ := value.(map[string]any)
	if n.under == nil {
		return own
	}
	return MergeValues(f.values(n.under), own)
}

func (f field) decodeSlice(v reflect.Value) {
	if !f.hasShape(yaml.SequenceNode, "a list; put it in [ ], or start each item with -") {
		return
	}
	v.Set(reflect.MakeSlice(v.Type(), len(f.node.items), len(f.node.items)))
	for i, n := range f.node.items {
		if n.isNull() {
			f.item(i).unreadable("%s has an empty item; fill it in, or remove it", f.name)
		}
		f.item(i).decodeInto(v.Index(i))
	}
}

func (f field) decodeString(v reflect.Value) {
	if !f.hasShape(yaml.ScalarNode, "text; write one value, in quotes if it starts with { or [") {
		return
	}
	// Unquoted, the range !=1.5.2 and the CEL !has(x) are YAML tags, and would vanish.
	if y := f.node.yaml; y.Style&yaml.TaggedStyle != 0 && y.Tag != "!!str" {
		f.unreadable("%s starts with !, which YAML reads as a tag; put it in quotes", f.name)
		return
	}
	v.SetString(f.node.text())
}

func decodeScalar[T any](f field, want string) T {
	value, err := yamlfile.Value(f.node.yaml)
	typed, ok := value.(T)
	if err != nil || !ok {
		remedy := "write it without quotes"
		if f.node.yaml.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) == 0 {
			remedy = "correct it"
		}
		f.unreadable("%s must be %s; %s", f.name, want, remedy)
	}
	return typed
}

func (f field) hasShape(kind yaml.Kind, want string) bool {
	if !f.node.is(kind) {
		f.unreadable("%s must be %s", f.name, want)
	}
	return f.node.is(kind)
}
