package livecrd

import (
	"reflect"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

type props = apiextensionsv1.JSONSchemaProps

// OnlyGrows reports whether each schema only gains optional fields and other descriptions. No object can have such a
// field yet, so every object that exists stays whole and valid.
func (u *Update) OnlyGrows() bool {
	r := open
	// A conversion may give a value to a field that only another version has had.
	if u.before.Spec.PreserveUnknownFields || len(u.before.Spec.Versions) > 1 {
		r = closed
	}
	for i, before := range u.before.Spec.Versions {
		if !rootGrows(rootOf(before), rootOf(u.after.Spec.Versions[i]), r) {
			return false
		}
	}
	return true
}

func rootOf(version apiextensionsv1.CustomResourceDefinitionVersion) *props {
	if version.Schema == nil {
		return nil
	}
	return version.Schema.OpenAPIV3Schema
}

// room says whether a part of a schema may gain fields.
type room bool

const (
	open room = true
	// closed is for a part in which the server keeps fields that the schema does not name, so an object may have any.
	closed room = false
)

func rootGrows(before, after *props, r room) bool {
	if before == nil || !grows(before, after, r) {
		return false
	}
	for _, name := range []string{"apiVersion", "kind", "metadata"} { // Every object has these.
		field, named := after.Properties[name]
		if named && !grows(new(before.Properties[name]), &field, closed) {
			return false
		}
	}
	return true
}

func grows(before, after *props, r room) bool {
	if before == nil || after == nil {
		return before == after
	}
	if !reflect.DeepEqual(ownRules(*before), ownRules(*after)) {
		return false
	}
	if keepsUnknownFields(before) {
		r = closed
	}
	for name, field := range before.Properties {
		if next, kept := after.Properties[name]; !kept || !grows(&field, &next, r) {
			return false
		}
	}
	for name, field := range after.Properties {
		_, existed := before.Properties[name]
		mayHaveValue := r == closed || field.Default != nil // A default goes to the objects that exist.
		if !existed && mayHaveValue {
			return false
		}
	}
	return grows(itemsOf(before), itemsOf(after), r) && grows(valuesOf(before), valuesOf(after), r)
}

func keepsUnknownFields(s *props) bool {
	preserves := s.XPreserveUnknownFields != nil && *s.XPreserveUnknownFields
	allowsAnyKey := s.AdditionalProperties != nil && valuesOf(s) == nil
	return preserves || allowsAnyKey || s.XEmbeddedResource
}

// ownRules returns a schema without its description, and without the schemas of its fields, items and values.
func ownRules(s props) props {
	s.Description = ""
	s.Properties = nil
	if itemsOf(&s) != nil {
		s.Items = nil
	}
	if valuesOf(&s) != nil {
		s.AdditionalProperties = nil
	}
	return s
}

func itemsOf(s *props) *props {
	if s.Items == nil {
		return nil
	}
	return s.Items.Schema
}

func valuesOf(s *props) *props {
	if s.AdditionalProperties == nil {
		return nil
	}
	return s.AdditionalProperties.Schema
}
