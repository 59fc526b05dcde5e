package rulemerge

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/model/version"
)

// merger merges what one file says. Its values are as YAML gives them, or absent.
type merger struct {
	*Result
	Published
	folder folder
	file   string
}

// absent stands for a field or an item that a side does not have. It differs from null, which removes a default.
type absent struct{}

func isAbsent(value any) bool { return equal(value, absent{}) }

func equal(a, b any) bool { return reflect.DeepEqual(a, b) }

func fieldOf(fields map[string]any, key string) any {
	if value, has := fields[key]; has {
		return value
	}
	return absent{}
}

// place leads to a value. Each step is a key, or an item's label in brackets.
type place []string

func (p place) with(step string) place { return append(slices.Clip(p), step) }

func (p place) String() string { return strings.ReplaceAll(strings.Join(p, "."), ".[", "[") }

func (p place) passes(keys ...string) bool {
	return slices.ContainsFunc(p, func(step string) bool { return slices.Contains(keys, step) })
}

// isSetting reports whether a place has no say in which hops are taken, or in what guards them.
func (p place) isSetting() bool {
	isTop := slices.Contains([]string{"upstream", "namespace", "channels"}, p[0])
	return isTop || p.passes("values", "notes", "message", "timeout", "settle", "supports")
}

// holdsItems reports whether a place has a list whose items stand alone. Any other list, such as a program's arguments,
// is one value.
func (p place) holdsItems() bool {
	lists := []string{
		"stops", "sources", "paths", "defaultsFor", "checks", "components", "actions", "rules", "beforeEach", "afterEach",
	}
	return slices.Contains(lists, p[len(p)-1]) && !p.passes(freeForm...)
}

func (m *merger) fields(at place, base, mine, theirs map[string]any) map[string]any {
	keys := slices.Concat(slices.Collect(maps.Keys(mine)), slices.Collect(maps.Keys(theirs)))
	slices.Sort(keys)
	merged := map[string]any{}
	for _, key := range slices.Compact(keys) {
		if value := m.value(at.with(key), fieldOf(base, key), fieldOf(mine, key), fieldOf(theirs, key)); !isAbsent(value) {
			merged[key] = value
		}
	}
	return merged
}

func (m *merger) value(at place, base, mine, theirs any) any {
	if equal(base, theirs) || equal(mine, theirs) {
		return mine
	}
	baseFields, _ := base.(map[string]any)
	myFields, mineIsMap := mine.(map[string]any)
	theirFields, theirsIsMap := theirs.(map[string]any)
	switch {
	case mineIsMap && theirsIsMap:
		return m.fields(at, baseFields, myFields, theirFields)
	case at.holdsItems() && isListOrAbsent(mine) && isListOrAbsent(theirs):
		if items := m.items(at, listOf(base), listOf(mine), listOf(theirs)); len(items) > 0 {
			return items
		}
		return absent{}
	case equal(base, mine):
		m.Taken = append(m.Taken, m.name(at)+": its makers "+describe(base, theirs))
		return theirs
	case at.String() == "upstream.knownUpTo" && !isAbsent(mine):
		return higherMinor(mine, theirs)
	}
	m.conflict(at, describe(base, theirs))
	return mine
}

func (m *merger) name(at place) string { return terminal.Line(m.file + ": " + at.String()) }

func (m *merger) conflict(at place, theirs string) {
	m.Conflicts = append(m.Conflicts, Conflict{Place: m.name(at), Theirs: theirs, Risky: !at.isSetting()})
}

// describe says what the makers have done to a value.
func describe(base, theirs any) string {
	if isAbsent(theirs) {
		return "have removed it"
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(theirs) // It was read from YAML.
	written := terminal.Clip(terminal.Line(strings.TrimSpace(text.String())), 300)
	if isAbsent(base) {
		return "have added " + written
	}
	return "now have " + written
}

// higherMinor is for knownUpTo: the merged rules reach as far as either side's.
func higherMinor(mine, theirs any) any {
	minor := func(value any) version.Version {
		text, _ := value.(string)
		v, _ := version.Parse(text + ".0") // The catalog reports one that is malformed.
		return v
	}
	if minor(theirs).Compare(minor(mine)) > 0 {
		return theirs
	}
	return mine
}

func listOf(value any) []any {
	items, _ := value.([]any)
	return items
}

func isListOrAbsent(value any) bool {
	_, isList := value.([]any)
	return isList || isAbsent(value)
}
