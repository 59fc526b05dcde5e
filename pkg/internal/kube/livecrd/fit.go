package livecrd

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"hopwise.dev/hopwise/pkg/internal/model/crd"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// Misfit is what the server will refuse in an object, once its CRD is applied.
type Misfit struct {
	Object *object.Object
	// Unknown is a field, such as .spec.size, that the schema lacks. If it is empty, Err says what is wrong.
	Unknown string
	Err     error
}

// Misfits replaces the dry run for objects whose CRD is not applied yet. It does not check required fields or the
// schema's own rules, as a webhook may fill in what they ask for.
func Misfits(d crd.Definition, objects []*object.Object) (misfits []Misfit) {
	schemas := map[string]*versionSchema{}
	for _, o := range objects {
		if _, loaded := schemas[o.Version]; !loaded {
			schemas[o.Version], _ = schemaOf(d, sourceOf(d, o.Version)) // The CRD's own dry run says what is wrong with it.
		}
		s := schemas[o.Version]
		content := o.Content().Object
		if s == nil {
			continue
		}
		for _, name := range []string{"apiVersion", "kind", "metadata", "status"} {
			delete(content, name)
		}
		if path := unknownField(content, s.structural); path != "" {
			misfits = append(misfits, Misfit{Object: o, Unknown: path})
			continue
		}
		for _, err := range validation.ValidateCustomResource(nil, s.asStored(content), s.validator) {
			if err.Type == field.ErrorTypeTypeInvalid || err.Type == field.ErrorTypeNotSupported {
				misfits = append(misfits, Misfit{Object: o, Err: fmt.Errorf("%s is invalid: %s\n"+
					"correct it in that file, or in the values that it is made from", err.Field, err.Detail)})
				break
			}
		}
	}
	return misfits
}

// unknownField returns the first field that server-side apply would refuse, or "". Where the schema names no fields, it
// accepts any field.
func unknownField(node any, s *structural.Structural) string {
	if s == nil || s.XPreserveUnknownFields || s.XEmbeddedResource {
		return ""
	}
	items, _ := node.([]any)
	for i, item := range items {
		if path := unknownField(item, s.Items); path != "" {
			return fmt.Sprintf("[%d]%s", i, path)
		}
	}
	content, _ := node.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(content)) {
		own := fieldSchema(s, name)
		undeclared := own == nil && len(s.Properties) > 0
		if path := unknownField(content[name], own); path != "" || undeclared {
			return "." + name + path
		}
	}
	return ""
}

// Extends reports whether next has every version, field and allowed value of live, so that no user of live loses
// anything by the change.
func Extends(live, next crd.Definition) bool {
	movesStorageWithoutNewVersion := live.Storage != next.Storage && len(next.Versions) <= len(live.Versions)
	return !movesStorageWithoutNewVersion && Within(live, next)
}

// Within reports whether next has every version, field and allowed value of live, whichever version each stores.
func Within(live, next crd.Definition) bool {
	if live.Scope != next.Scope {
		return false
	}
	for _, version := range live.Versions {
		before, beforeErr := schemaOf(live, sourceOf(live, version))
		after, afterErr := schemaOf(next, sourceOf(next, version))
		haveSchemas := before != nil && after != nil && beforeErr == nil && afterErr == nil
		noLongerServed := slices.Contains(live.Served, version) && !slices.Contains(next.Served, version)
		if !haveSchemas || !covers(after.structural, before.structural) || noLongerServed {
			return false
		}
	}
	return true
}

func covers(after, before *structural.Structural) bool {
	if before == nil || after == nil {
		return before == nil
	}
	dropsUnknownFields := before.XPreserveUnknownFields && !after.XPreserveUnknownFields
	if after.Type != before.Type || dropsUnknownFields || !allows(after.ValueValidation, before.ValueValidation) {
		return false
	}
	for name := range before.Properties {
		if !covers(fieldSchema(after, name), fieldSchema(before, name)) {
			return false
		}
	}
	return covers(after.Items, before.Items) && covers(fieldSchema(after, ""), fieldSchema(before, ""))
}

func allows(after, before *structural.ValueValidation) bool {
	after = cmp.Or(after, &structural.ValueValidation{})
	before = cmp.Or(before, &structural.ValueValidation{})
	lost := func(value structural.JSON) bool {
		return !slices.ContainsFunc(after.Enum, func(other structural.JSON) bool { return reflect.DeepEqual(value, other) })
	}
	newlyRequired := func(name string) bool { return !slices.Contains(before.Required, name) }
	keepsValues := len(after.Enum) == 0 || (len(before.Enum) > 0 && !slices.ContainsFunc(before.Enum, lost))
	return keepsValues && !slices.ContainsFunc(after.Required, newlyRequired)
}
