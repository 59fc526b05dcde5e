package main

import (
	"reflect"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
)

// A schema is in draft 7, which editors know best.
type schema struct {
	Schema      string             `json:"$schema,omitempty"`
	Title       string             `json:"title,omitempty"`
	Description string             `json:"description,omitempty"`
	Ref         string             `json:"$ref,omitempty"`
	AllOf       []*schema          `json:"allOf,omitempty"`
	Type        []string           `json:"type,omitempty"`
	Enum        []any              `json:"enum,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	Required    []string           `json:"required,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	// Additional is a schema, or false.
	Additional  any                `json:"additionalProperties,omitempty"`
	Definitions map[string]*schema `json:"definitions,omitempty"`
}

type generator struct {
	comments    map[string]string
	definitions map[string]*schema
}

func generate(t reflect.Type, comments map[string]string) *schema {
	g := generator{comments, map[string]*schema{}}
	root := g.object(t)
	root.Schema = "http://json-schema.org/draft-07/schema#"
	root.Title = "Hopwise " + t.Name()
	root.Definitions = g.definitions
	return root
}

// of lets every value be null, which leaves a field unset, or removes what an extended file gave it.
func (g generator) of(t reflect.Type) *schema {
	switch t.Kind() {
	case reflect.Pointer:
		return g.of(t.Elem())
	case reflect.Struct:
		if g.definitions[t.Name()] == nil {
			g.definitions[t.Name()] = &schema{} // An action's rollout has actions.
			g.definitions[t.Name()] = g.object(t)
		}
		// Draft 7 passes over a description beside a $ref.
		return &schema{AllOf: []*schema{{Ref: "#/definitions/" + t.Name()}}}
	case reflect.Map:
		return &schema{Type: []string{"object", "null"}, Additional: g.of(t.Elem())}
	case reflect.Slice:
		return &schema{Type: []string{"array", "null"}, Items: g.of(t.Elem())}
	case reflect.String:
		// Hopwise reads a scalar's text, so version: 1.10 needs no quotes.
		return &schema{Type: []string{"string", "number", "boolean", "null"}}
	case reflect.Bool:
		return &schema{Type: []string{"boolean", "null"}}
	case reflect.Int:
		return &schema{Type: []string{"integer", "null"}}
	}
	return &schema{}
}

func (g generator) object(t reflect.Type) *schema {
	s := &schema{Description: g.comments[t.Name()], Type: []string{"object", "null"}, Properties: map[string]*schema{}, Additional: false}
	for _, f := range fieldsOf(t) {
		property := g.of(f.Type)
		property.Description = strings.Replace(g.comments[f.id()], f.Name+" ", f.key+" ", 1)
		refine(property, f.id(), t)
		s.Properties[f.key] = property
		if f.required {
			s.Required = append(s.Required, f.key)
		}
	}
	return s
}

// refine adds what the catalog knows of a field, and its type does not say.
func refine(s *schema, field string, t reflect.Type) {
	switch field {
	case "Header.APIVersion":
		s.Enum = []any{api.APIVersion, nil}
	case "Header.Kind":
		s.Enum = []any{t.Name(), nil}
	case "Entry.OnFailure":
		s.Enum = []any{"stop", "rollback", nil}
	case "Cluster.Extends":
		s.Type = append(s.Type, "string")
	}
}
