package livecrd

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/runtime"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"hopwise.dev/hopwise/pkg/internal/model/crd"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// versionSchema judges objects with the API server's own code.
type versionSchema struct {
	structural *structural.Structural
	validator  validation.SchemaValidator
	rules      *cel.Validator
}

// sourceOf returns a version's schema as JSON, or nil if the version has no schema.
func sourceOf(d crd.Definition, version string) json.RawMessage {
	var shallow struct {
		Spec struct {
			Versions []struct {
				Name   string
				Schema struct{ OpenAPIV3Schema json.RawMessage }
			}
		}
	}
	_ = json.Unmarshal(d.Object.JSON, &shallow) // What is malformed is left for the server to refuse.
	for _, v := range shallow.Spec.Versions {
		if v.Name == version {
			return v.Schema.OpenAPIV3Schema
		}
	}
	return nil
}

// schemaOf builds a schema from the JSON that sourceOf returned, which is slow. It returns nil if source is nil.
func schemaOf(d crd.Definition, source json.RawMessage) (*versionSchema, error) {
	if source == nil {
		return nil, nil
	}
	var external apiextensionsv1.JSONSchemaProps
	var props apiextensions.JSONSchemaProps
	s := &versionSchema{}
	err := json.Unmarshal(source, &external)
	if err == nil {
		err = apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(&external, &props, nil)
	}
	if err == nil {
		s.structural, err = structural.NewStructural(&props)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %s: %w", d.Object.Source, d.Object.ID, err)
	}
	s.validator, _, err = validation.NewSchemaValidator(&props)
	return s, err
}

// dropped lists the fields of content that the schema lacks.
func (s *versionSchema) dropped(content map[string]any) (faults []string) {
	for _, path := range s.prune(runtime.DeepCopyJSON(content)) {
		faults = append(faults, path+" would be dropped")
	}
	return faults
}

func (s *versionSchema) prune(content map[string]any) []string {
	return pruning.PruneWithOptions(content, s.structural, true, structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
}

// asStored returns a copy of content as the server would validate it.
func (s *versionSchema) asStored(content map[string]any) map[string]any {
	content = runtime.DeepCopyJSON(content)
	s.prune(content)
	defaulting.PruneNonNullableNullsWithoutDefaults(content, s.structural)
	defaulting.Default(content, s.structural)
	return content
}

// invalid lists the fields of content, outside its status, that the schema would refuse. It names no values.
func (s *versionSchema) invalid(ctx context.Context, content map[string]any) (faults []string) {
	if s.rules == nil {
		s.rules = cel.NewValidator(s.structural, true, celconfig.PerCallLimit)
	}
	content = s.asStored(content)
	inStatus := func(err error) bool {
		return strings.HasPrefix(err.Error(), "status.") || strings.HasPrefix(err.Error(), "status:")
	}
	errs := validation.ValidateCustomResource(nil, content, s.validator)
	errs = append(errs, listtype.ValidateListSetsAndMaps(nil, s.structural, content)...).Filter(inStatus)
	if len(errs) == 0 && s.rules != nil {
		errs, _ = s.rules.Validate(ctx, nil, s.structural, content, content, celconfig.RuntimeCELCostBudget)
	}
	for _, err := range errs.Filter(inStatus) {
		faults = append(faults, fmt.Sprintf("%s would be invalid: %s %s", err.Field, err.Type, err.Detail))
	}
	return faults
}

// fieldSchema returns the schema of an object's field, or nil.
func fieldSchema(s *structural.Structural, name string) *structural.Structural {
	if property, found := s.Properties[name]; found {
		return &property
	}
	if s.AdditionalProperties != nil {
		return s.AdditionalProperties.Structural
	}
	return nil
}

// dropDefaults removes each field that has the value which the schema would give it anyway.
func dropDefaults(node any, s *structural.Structural) {
	if s == nil {
		return
	}
	items, _ := node.([]any)
	for _, item := range items {
		dropDefaults(item, s.Items)
	}
	content, _ := node.(map[string]any)
	for name, value := range content {
		own := fieldSchema(s, name)
		dropDefaults(value, own)
		if own == nil || own.Default.Object == nil {
			continue
		}
		byDefault := runtime.DeepCopyJSONValue(own.Default.Object)
		dropDefaults(byDefault, own)
		if object.DigestOf(value) == object.DigestOf(byDefault) {
			delete(content, name)
		}
	}
}
