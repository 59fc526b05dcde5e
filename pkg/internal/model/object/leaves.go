package object

import (
	"iter"
	"strconv"
)

// Leaves yields each value of some content that holds no other, with its place, as in /spec/containers/web/image. An item of
// a list is placed by its name where that is its own, and otherwise by its index.
func Leaves(content map[string]any) iter.Seq2[string, any] {
	return func(yield func(string, any) bool) { walkLeaves("", content, yield) }
}

func walkLeaves(place string, value any, yield func(string, any) bool) bool {
	fields, _ := value.(map[string]any)
	items, _ := value.([]any)
	if len(fields)+len(items) == 0 {
		return yield(place, value)
	}
	for key, item := range fields {
		if !walkLeaves(place+"/"+key, item, yield) {
			return false
		}
	}
	taken := map[string]bool{"": true}
	for i, item := range items {
		content, _ := item.(map[string]any)
		name := Text(content, "name")
		if taken[name] {
			name = strconv.Itoa(i)
		}
		taken[name] = true
		if !walkLeaves(place+"/"+name, item, yield) {
			return false
		}
	}
	return true
}
