package main

import (
	"reflect"
	"strings"
)

// field is a struct's field, as a file spells it.
type field struct {
	reflect.StructField
	// owner is the type that declares it, which may be an embedded one.
	owner    reflect.Type
	key      string
	required bool
}

// id is the field's key among the comments.
func (f field) id() string { return f.owner.Name() + "." + f.Name }

func fieldsOf(t reflect.Type) (fields []field) {
	for _, f := range reflect.VisibleFields(t) {
		key, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		if key == "" {
			continue
		}
		owner := t
		if len(f.Index) > 1 {
			owner = t.Field(f.Index[0]).Type
		}
		added := field{f, owner, key, options == "" && f.Type.Kind() == reflect.String}
		added.required = added.required && added.id() != "Decryption.Secret" // A key service needs none.
		fields = append(fields, added)
	}
	return fields
}
