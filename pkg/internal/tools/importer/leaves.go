package importer

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
)

// leaf is a string or a number within the values. Nothing else can be a password.
type leaf struct {
	// path has a key for each map, and a number for each list.
	path  []any
	value any
}

func leavesOf(values api.Values) []leaf {
	return appendLeaves(nil, leaf{value: map[string]any(values)})
}

func appendLeaves(leaves []leaf, at leaf) []leaf {
	switch value := at.value.(type) {
	case nil, bool:
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			leaves = appendLeaves(leaves, leaf{append(slices.Clip(at.path), key), value[key]})
		}
	case []any:
		for n, item := range value {
			leaves = appendLeaves(leaves, leaf{append(slices.Clip(at.path), n), item})
		}
	default:
		if value != "" {
			leaves = append(leaves, at)
		}
	}
	return leaves
}

// String gives the path as helm --set takes it.
func (l leaf) String() string {
	var text strings.Builder
	for _, step := range l.path {
		if key, isKey := step.(string); isKey {
			text.WriteString("." + key)
		} else {
			fmt.Fprintf(&text, "[%d]", step)
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}

func (l leaf) text() string { return fmt.Sprint(l.value) }

// keys returns the map keys in the leaf's path.
func (l leaf) keys() (keys []string) {
	for _, step := range l.path {
		if key, isKey := step.(string); isKey {
			keys = append(keys, key)
		}
	}
	return keys
}

// in returns what the given values have at the leaf's path, or nil.
func (l leaf) in(values api.Values) any {
	var node any = map[string]any(values)
	for _, step := range l.path {
		key, _ := step.(string)
		n, isItem := step.(int)
		if items, _ := node.([]any); isItem && n < len(items) {
			node = items[n]
		} else {
			fields, _ := node.(map[string]any)
			node = fields[key]
		}
	}
	return node
}

// set replaces the leaf's value. The given values must be a copy of the values that the leaf came from.
func (l leaf) set(values api.Values, value any) {
	last := l.path[len(l.path)-1]
	switch parent := (leaf{path: l.path[:len(l.path)-1]}).in(values).(type) {
	case map[string]any:
		parent[last.(string)] = value
	case []any:
		parent[last.(int)] = value
	}
}

// unit returns the leaf, or the outermost list around it, as lists do not merge.
func (l leaf) unit() leaf {
	if at := slices.IndexFunc(l.path, func(step any) bool { _, isItem := step.(int); return isItem }); at >= 0 {
		return leaf{path: l.path[:at]}
	}
	return l
}

// only returns new values that hold nothing but what the given values have at the leaf's path.
func (l leaf) only(values api.Values) api.Values {
	node := l.in(values)
	for _, key := range slices.Backward(l.keys()) {
		node = map[string]any{key: node}
	}
	return node.(map[string]any)
}
