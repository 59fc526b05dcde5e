package textdiff

import (
	"fmt"
	"reflect"
	"strings"
)

const (
	hidden  = "(hidden)"
	changed = " (changed)"
)

func maskSecret(before, after map[string]any) {
	for _, field := range []string{"data", "stringData"} {
		was, wasMap := before[field].(map[string]any)
		is, isMap := after[field].(map[string]any)
		if (!wasMap && before[field] != nil) || (!isMap && after[field] != nil) {
			mask(before, after, func(key string) bool { return key == field })
		} else {
			mask(was, is, func(string) bool { return true })
		}
	}
}

// maskApplied hides the annotations in which kubectl and kapp keep a copy of the object. In a Secret that copy holds
// the values, and elsewhere it only repeats the diff.
func maskApplied(before, after map[string]any) {
	mask(child(child(before, "metadata"), "annotations"), child(child(after, "metadata"), "annotations"), func(key string) bool {
		return strings.Contains(key, "last-applied") || key == "kapp.k14s.io/original"
	})
}

func mask(before, after map[string]any, secret func(key string) bool) {
	for key, is := range after {
		if was, had := before[key]; secret(key) && had && !reflect.DeepEqual(was, is) {
			after[key] = hidden + changed
		} else if secret(key) {
			after[key] = hidden
		}
	}
	for key := range before {
		if secret(key) {
			before[key] = hidden
		}
	}
}

func child(fields map[string]any, key string) map[string]any {
	found, _ := fields[key].(map[string]any)
	return found
}

// A hider works on values, not on the diff, in which a secret of several lines could no longer be found.
type hider struct {
	// hide is given the values at one place of both objects.
	hide func(was, is any) (any, any)
}

func (h *hider) maps(before, after map[string]any) {
	for key, was := range before {
		if _, stays := after[key]; !stays {
			before[key], _ = h.values(was, nil)
		}
	}
	for key, is := range after {
		was, had := before[key]
		was, after[key] = h.values(was, is)
		if had {
			before[key] = was
		}
	}
}

func (h *hider) lists(before, after []any) {
	for i := range max(len(before), len(after)) {
		switch {
		case i >= len(after):
			before[i], _ = h.values(before[i], nil)
		case i >= len(before):
			_, after[i] = h.values(nil, after[i])
		default:
			before[i], after[i] = h.values(before[i], after[i])
		}
	}
}

func (h *hider) values(before, after any) (was, is any) {
	beforeMap, _ := before.(map[string]any)
	afterMap, _ := after.(map[string]any)
	h.maps(beforeMap, afterMap)
	beforeList, _ := before.([]any)
	afterList, _ := after.([]any)
	h.lists(beforeList, afterList)
	was, is = h.hide(before, after)
	if text, isText := is.(string); isText && was == is && before != after {
		is = text + changed
	}
	return was, is
}

// byText returns a hider that passes each value through hide, once.
func byText(hide func(string) string) *hider {
	known := map[string]string{}
	leaf := func(value any) any {
		if !isLeaf(value) {
			return value
		}
		text := fmt.Sprint(value)
		if _, seen := known[text]; !seen {
			known[text] = hide(text)
		}
		if known[text] != text {
			return known[text]
		}
		return value
	}
	return &hider{func(was, is any) (any, any) { return leaf(was), leaf(is) }}
}
