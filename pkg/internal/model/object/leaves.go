package object

import (
	"strconv"
)

// Leaves returns each value of some content that holds no other, by its place, as in /spec/containers/web/image. An item
// of a list is placed by its name where that is its own, and otherwise by its index.
func Leaves(content map[string]any) map[string]any {
	leaves := map[string]any{}
	EditLeaves(content, func(place string, value any) any {
		leaves[place] = value
		return value
	})
	return leaves
}

// EditLeaves replaces each of those values by what edit returns.
func EditLeaves(content map[string]any, edit func(place string, value any) any) {
	editLeaves("", content, edit)
}

func editLeaves(place string, value any, edit func(string, any) any) any {
	fields, _ := value.(map[string]any)
	items, _ := value.([]any)
	if len(fields)+len(items) == 0 {
		return edit(place, value)
	}
	for key, item := range fields {
		fields[key] = editLeaves(place+"/"+key, item, edit)
	}
	taken := map[string]bool{"": true}
	for i, item := range items {
		content, _ := item.(map[string]any)
		name := Text(content, "name")
		if taken[name] {
			name = strconv.Itoa(i)
		}
		taken[name] = true
		items[i] = editLeaves(place+"/"+name, item, edit)
	}
	return value
}
