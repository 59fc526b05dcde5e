// Package fields answers who owns which fields of a live object, from its managedFields.
package fields

import (
	"slices"
	"strconv"
	"strings"
)

var unescape = strings.NewReplacer("~1", "/", "~0", "~")

// split turns a JSON pointer into its keys.
func split(pointer string) []string {
	keys := strings.Split(pointer, "/")[1:]
	for i, key := range keys {
		keys[i] = unescape.Replace(key)
	}
	return keys
}

func child(node any, key string) (any, bool) {
	switch node := node.(type) {
	case map[string]any:
		value, ok := node[key]
		return value, ok
	case []any:
		if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < len(node) {
			return node[i], true
		}
	}
	return nil, false
}

// At returns the value that a JSON pointer names.
func At(content map[string]any, pointer string) (any, bool) {
	var node any = content
	for _, key := range split(pointer) {
		var ok bool
		if node, ok = child(node, key); !ok {
			return nil, false
		}
	}
	return node, true
}

// replace sets the value at keys, or removes it if value is nil. It changes only a field that already exists.
func replace(node any, keys []string, value any) any {
	below, ok := child(node, keys[0])
	if !ok {
		return node
	}
	if len(keys) > 1 {
		value = replace(below, keys[1:], value)
	}
	switch node := node.(type) {
	case map[string]any:
		node[keys[0]] = value
		if value == nil {
			delete(node, keys[0])
		}
	case []any:
		i, _ := strconv.Atoi(keys[0])
		if value == nil {
			return slices.Delete(node, i, i+1)
		}
		node[i] = value
	}
	return node
}
