package hazard

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// narrowed finds what a CRD no longer accepts. Only the cluster knows whether any object is affected.
func narrowed(id object.ID, before, after map[string]any) []Hazard {
	var hazards []Hazard
	next := object.Maps(after, "spec", "versions")
	for _, was := range object.Maps(before, "spec", "versions") {
		name := object.Text(was, "name")
		i := slices.IndexFunc(next, func(v map[string]any) bool { return object.Text(v, "name") == name })
		switch {
		case i < 0:
			hazards = append(hazards, Warning(CRD, "%s drops the version %s", id, name).About(DropsVersion, id, name))
			continue
		case was["served"] == true && next[i]["served"] != true:
			hazards = append(hazards, Warning(CRD, "%s stops serving %s", id, name).About(StopsServing, id, name))
		}
		var n narrowing
		n.compare("", child(child(was, "schema"), "openAPIV3Schema"), child(child(next[i], "schema"), "openAPIV3Schema"))
		if len(n.dropped) > 0 {
			drops := Warning(CRD, "%s drops fields of %s: %s", id, name, Some(n.dropped, ", "))
			hazards = append(hazards, drops.About(DropsFields, id, name))
		}
		if len(n.tightened) > 0 {
			h := Warning(CRD, "%s tightens the validation of %s: %s", id, name, Some(n.tightened, ", "))
			hazards = append(hazards, h.About(Tightens, id, name))
		}
	}
	return hazards
}

type narrowing struct{ dropped, tightened []string }

const keepsUnknown = "x-kubernetes-preserve-unknown-fields"

func (n *narrowing) compare(path string, before, after map[string]any) {
	if before == nil || after == nil {
		return
	}
	if keywords := tighter(before, after); len(keywords) > 0 {
		n.tightened = append(n.tightened, fmt.Sprintf("%s (%s)", fieldName(path), strings.Join(keywords, ", ")))
	}
	was := child(before, "properties")
	is := child(after, "properties")
	open := after[keepsUnknown] == true || after["additionalProperties"] != nil
	if !open && (before[keepsUnknown] == true || before["additionalProperties"] != nil) {
		n.dropped = append(n.dropped, fieldName(path+".*"))
	}
	for _, name := range slices.Sorted(maps.Keys(was)) {
		if is[name] == nil && !open {
			n.dropped = append(n.dropped, fieldName(path+"."+name))
		}
		n.compare(path+"."+name, child(was, name), child(is, name))
	}
	n.compare(path+"[]", child(before, "items"), child(after, "items"))
	n.compare(path+".*", child(before, "additionalProperties"), child(after, "additionalProperties"))
}

func fieldName(path string) string {
	if path == "" {
		return "the object"
	}
	return strings.TrimPrefix(path, ".")
}

// tighter returns the keywords by which the schema after refuses a value that the schema before accepts.
func tighter(before, after map[string]any) []string {
	var keywords []string
	add := func(keyword string, holds bool) {
		if holds {
			keywords = append(keywords, keyword)
		}
	}
	for _, keyword := range []string{"type", "pattern", "format", "multipleOf", "exclusiveMinimum", "exclusiveMaximum"} {
		add(keyword, after[keyword] != nil && after[keyword] != false && fmt.Sprint(after[keyword]) != fmt.Sprint(before[keyword]))
	}
	for _, keyword := range []string{
		"minimum", "minLength", "minItems", "minProperties", "maximum", "maxLength", "maxItems", "maxProperties",
	} {
		was, had := number(before[keyword])
		is, has := number(after[keyword])
		raisesMinimum := strings.HasPrefix(keyword, "min") && is > was
		lowersMaximum := strings.HasPrefix(keyword, "max") && is < was
		add(keyword, has && (!had || raisesMinimum || lowersMaximum))
	}
	add("nullable", before["nullable"] == true && after["nullable"] != true)
	add("enum", after["enum"] != nil && (before["enum"] == nil || len(itemsNotIn(before["enum"], after["enum"])) > 0))
	for _, name := range itemsNotIn(after["required"], before["required"]) {
		add("requires "+name, child(child(after, "properties"), name)["default"] == nil)
	}
	add("a rule in CEL", len(itemsNotIn(celRules(after), celRules(before))) > 0)
	unique := func(schema map[string]any) bool {
		return schema["x-kubernetes-list-type"] == "set" || schema["x-kubernetes-list-type"] == "map"
	}
	add("unique items", unique(after) && !unique(before))
	return keywords
}

func celRules(schema map[string]any) []any {
	var rules []any
	for _, validation := range object.Maps(schema, "x-kubernetes-validations") {
		rules = append(rules, validation["rule"])
	}
	return rules
}

// itemsNotIn returns the items of one list that another lacks.
func itemsNotIn(list, other any) []string {
	items, _ := list.([]any)
	others, _ := other.([]any)
	known := map[string]bool{}
	for _, item := range others {
		known[fmt.Sprint(item)] = true
	}
	var extra []string
	for _, item := range items {
		if !known[fmt.Sprint(item)] {
			extra = append(extra, fmt.Sprint(item))
		}
	}
	return extra
}

func number(value any) (float64, bool) {
	if whole, ok := value.(int64); ok {
		return float64(whole), true
	}
	fraction, ok := value.(float64)
	return fraction, ok
}

func child(fields map[string]any, key string) map[string]any {
	found, _ := fields[key].(map[string]any)
	return found
}
