package render

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan/render/child"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// A secret is found by where it goes, not by how it looks. The release is rendered a second time, with other secret
// values: that is the shadow rendering. Whatever differs in it was made from a secret value, in any encoding.

// renderShadow renders with the secret values altered. Components that do not read those values are taken from earlier,
// which may be nil.
func (r *renderer) renderShadow(earlier *Release) (*Release, error) {
	in := r.Input
	in.Earlier = []*Release{earlier}
	in.Unchecked = true
	ctx, done := child.UntilLimit(r.ctx)
	defer done()
	shadow := newRenderer(ctx, in)
	shadow.shadow = true
	if err := shadow.render(); err != nil {
		return nil, shadow.out.report(err)
	}
	return shadow.out, nil
}

// Alter changes each text and number in place. A text keeps its length and its punctuation, which templates may rely on.
func Alter(value any) any { return alterWhere(value, func(any) bool { return true }) }

func alterWhere(value any, picked func(leaf any) bool) any {
	switch value := value.(type) {
	case map[string]any:
		for key, item := range value {
			value[key] = alterWhere(item, picked)
		}
		return value
	case []any:
		for i, item := range value {
			value[i] = alterWhere(item, picked)
		}
		return value
	}
	if !picked(value) {
		return value
	}
	switch value := value.(type) {
	case int64:
		return value + 1
	case float64:
		return value + 1
	case string:
		if altered := strings.Map(nextOfKind, value); altered != value {
			return altered
		}
		return strings.Repeat("x", len(value))
	}
	return value
}

func nextOfKind(r rune) rune {
	for _, kind := range []string{"0123456789", "abcdef", "ghijklmnopqrstuvwxyz", "ABCDEF", "GHIJKLMNOPQRSTUVWXYZ"} {
		if at := strings.IndexRune(kind, r); at >= 0 {
			return rune(kind[(at+1)%len(kind)])
		}
	}
	if unicode.IsLetter(r) {
		return 'x'
	}
	return r
}

// trace notes in each component which texts it has made from the secret values. If the shadow rendering fails, those
// texts stay unknown.
func (r *renderer) trace() {
	fresh := func(c Component) bool { return r.drafted[c.Name] }
	if !r.hasSecretValues() || !slices.ContainsFunc(r.out.Components, fresh) {
		return
	}
	shadow, err := r.renderShadow(r.out)
	if err != nil {
		return
	}
	for i, c := range r.out.Components {
		if fresh(c) {
			memo := &r.out.Components[i].Memo
			memo.Traced = true
			memo.Derived = derived(c.All(), shadow.Components[i].All())
		}
	}
}

// derived returns the texts and numbers of objects that their shadows lack. A Secret's data is hidden in any case.
func derived(objects, shadows []*object.Object) []string {
	others := byID(shadows)
	var texts []string
	for i, o := range objects {
		shadow := others[o.ID]
		if shadow == nil && len(objects) == len(shadows) { // Its name is made from a secret.
			shadow = shadows[i]
		}
		var other map[string]any
		if shadow != nil && shadow.Hash == o.Hash {
			continue
		} else if shadow != nil {
			other = shadow.Content().Object
		}
		content := o.Content().Object
		delete(content, "apiVersion")
		delete(content, "kind")
		texts = appendDifferent(texts, content, other)
	}
	return slices.Compact(slices.Sorted(slices.Values(texts)))
}

func appendDifferent(texts []string, value, shadow any) []string {
	switch value := value.(type) {
	case nil, bool:
	case map[string]any:
		other, _ := shadow.(map[string]any)
		for key, item := range value {
			if _, found := other[key]; !found && len(other) == len(value) {
				texts = append(texts, key)
			}
			texts = appendDifferent(texts, item, other[key])
		}
	case []any:
		other, _ := shadow.([]any)
		other = append(slices.Clip(other), make([]any, max(len(value)-len(other), 0))...)
		for i, item := range value {
			texts = appendDifferent(texts, item, other[i])
		}
	default:
		if value != shadow && value != "" {
			texts = append(texts, fmt.Sprint(value))
		}
	}
	return texts
}

// hideDerived hides the words of a fault that change with the secret values.
func (r *renderer) hideDerived(err error) error {
	faults, isList := err.(catalog.Errors) //nolint:errorlint // One that has passed a limit is wrapped, and quotes nothing.
	if !isList || !r.hasSecretValues() || r.ctx.Err() != nil {
		return err
	}
	_, err = r.renderShadow(nil)
	shadows, _ := errors.AsType[catalog.Errors](err)
	for i, fault := range faults {
		if i < len(shadows) && shadows[i].Place == fault.Place {
			faults[i].Message = hideDifferent(fault.Message, shadows[i].Message)
			faults[i].Remedy = hideDifferent(fault.Remedy, shadows[i].Remedy)
		}
	}
	return faults
}

func hideDifferent(text, shadow string) string {
	words := strings.Split(text, " ")
	others := strings.Split(shadow, " ")
	if len(words) != len(others) {
		return hideMiddle(words, others)
	}
	for i := range words {
		if words[i] != others[i] {
			words[i] = hidden
		}
	}
	return strings.Join(words, " ")
}

// hideMiddle keeps only the words with which two texts both begin, and those with which both end.
func hideMiddle(words, others []string) string {
	shorter := min(len(words), len(others))
	var first, last int
	for first < shorter && words[first] == others[first] {
		first++
	}
	for first+last < shorter && words[len(words)-1-last] == others[len(others)-1-last] {
		last++
	}
	return strings.Join(slices.Concat(words[:first], []string{hidden}, words[len(words)-last:]), " ")
}
