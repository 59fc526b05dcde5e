// Package vars fills ${NAME} in objects, with the syntax of Flux's postBuild. Flux fills in the text of a manifest, and then
// parses it. Here each text of a parsed object is filled in, so that no value can change the object's structure.
package vars

import (
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/envsubst"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// offKey is the label or annotation that turns substitution off for one object.
const offKey = "kustomize.toolkit.fluxcd.io/substitute"

// Set is the variables of one entry.
type Set struct {
	Values map[string]string
	// Open is set if the cluster has more variables, which are not known here. Each is given a placeholder.
	Open bool
	// Secret has the variables that come from a Secret, with that Secret's name.
	Secret map[string]string
	// Literal has passwords with a $ that are in the objects already, and must stay as they are.
	Literal []string
}

var (
	// reference also matches the escape $$, so that $${NAME} is passed over.
	reference     = regexp.MustCompile(`\$\$|\$\{#?([A-Za-z_]\w*)`)
	wholeVariable = regexp.MustCompile(`^\$\{[^{}]*\}$`)
)

// Names returns the variables that a text names, in order.
func Names(text string) (names []string) {
	for _, match := range reference.FindAllStringSubmatch(text, -1) {
		if match[1] != "" {
			names = append(names, match[1])
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// IsOff reports whether an object asks to be left as it is.
func IsOff(u *unstructured.Unstructured) bool {
	return object.Text(u.Object, "metadata", "labels", offKey) == "disabled" ||
		object.Text(u.Object, "metadata", "annotations", offKey) == "disabled"
}

// Fill fills in every key and text of an object. Its error names each variable that has no value and no default, and
// quotes no value.
func (s *Set) Fill(u *unstructured.Unstructured) error {
	if IsOff(u) {
		return nil
	}
	var escapes []string
	for _, literal := range s.Literal {
		escapes = append(escapes, literal, strings.ReplaceAll(literal, "$", "$$"))
	}
	f := filling{Set: s, escaper: strings.NewReplacer(escapes...), missing: map[string]bool{}}
	filled := f.fill(u.Object, typeOf(u.GroupVersionKind()), "")
	u.Object = filled.(map[string]any)
	if len(f.missing) > 0 {
		names := slices.Sorted(maps.Keys(f.missing))
		f.errs = append(f.errs, fmt.Errorf("there is no value for ${%s}; set it under vars, give a default as in ${%s:=text}, "+
			"or write $${%[2]s} to keep it as it is", strings.Join(names, "}, ${"), names[0]))
	}
	return errors.Join(f.errs...)
}

// filling is one call of Fill.
type filling struct {
	*Set
	escaper *strings.Replacer
	missing map[string]bool
	errs    []error
}

func (f *filling) fill(value any, goType reflect.Type, path string) any {
	switch value := value.(type) {
	case map[string]any:
		filled := make(map[string]any, len(value))
		for _, key := range slices.Sorted(maps.Keys(value)) {
			filled[f.text(key, path)] = f.fill(value[key], fieldType(goType, key), path+"."+key)
		}
		return filled
	case []any:
		filled := make([]any, len(value))
		for i, item := range value {
			filled[i] = f.fill(item, itemType(goType), fmt.Sprintf("%s[%d]", path, i))
		}
		return filled
	case string:
		text := f.text(value, path)
		if goType == bytesType && slices.ContainsFunc(Names(value), f.isUnknown) {
			return base64.StdEncoding.EncodeToString([]byte(text))
		}
		if text != value && wholeVariable.MatchString(value) {
			isSecret := slices.ContainsFunc(Names(value), func(name string) bool { return f.Secret[name] != "" })
			if goType != nil || !isSecret {
				return asType(text, goType, path)
			}
		}
		return text
	}
	return value
}

func (s *Set) isUnknown(name string) bool {
	_, found := s.Values[name]
	return s.Open && !found
}

func (f *filling) text(text, path string) string {
	if !strings.Contains(text, "$") {
		return text
	}
	template, err := envsubst.Parse(f.escaper.Replace(text))
	if err != nil {
		f.errs = append(f.errs, fmt.Errorf("%s has a ${ that is no variable; write $${ to keep it as it is, "+
			"or give the object the annotation %s: disabled", strings.TrimPrefix(path, "."), offKey))
		return text
	}
	if f.Open {
		if plain, err := envsubst.Parse(f.withoutOperators(f.escaper.Replace(text))); err == nil {
			template = plain
		}
	}
	lastAsked := ""
	filled, err := template.Execute(func(name string) (string, bool) {
		lastAsked = name
		if f.isUnknown(name) {
			return placeholder(name), true
		}
		value, found := f.Values[name]
		return value, found
	})
	if err != nil {
		f.missing[lastAsked] = true
		return text
	}
	return filled
}
