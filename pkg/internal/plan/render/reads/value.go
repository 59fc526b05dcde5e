package reads

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// value is what is known of the result of an expression. Its zero value comes from no value of the scope.
type value struct {
	// origins has the places in the scope that it may be. The empty path is the scope itself.
	origins []Path
	// items has what a template has put into a dict or a list.
	items map[string]value
	// text is a text that is known, with Any for each part that is not. It has none of those if isLiteral is set.
	text      string
	isLiteral bool
}

// top is the scope of a template that nothing has called.
var top = value{origins: []Path{{}}}

func (v value) pattern() string {
	if v.isLiteral {
		return v.text
	}
	return cmp.Or(v.text, Any)
}

// asKey returns the key that the value stands for.
func (v value) asKey() string {
	if v.isLiteral {
		return v.text
	}
	return Any
}

// key is the same for two values that lead to the same reads.
func (v value) key() string {
	text := fmt.Sprint(v.origins, v.text)
	for _, name := range slices.Sorted(maps.Keys(v.items)) {
		text += "{" + name + v.items[name].key() + "}"
	}
	return text
}

func (v value) field(keys ...string) value {
	for _, key := range keys {
		if key == "AsMap" { // It is a method of Helm's .Values.
			continue
		}
		var inner value
		for _, origin := range v.origins {
			inner.origins = append(inner.origins, origin.with(key))
		}
		found := []value{inner}
		if len(inner.origins) == 0 {
			found = nil
		}
		for _, name := range slices.Sorted(maps.Keys(v.items)) {
			if name == key || name == Any || key == Any {
				found = append(found, v.items[name])
			}
		}
		v = either(found...)
	}
	return v
}

// either returns a value that may be any of some values.
func either(values ...value) (result value) {
	if len(values) == 1 {
		return values[0]
	}
	for _, v := range values {
		result.origins = append(result.origins, v.origins...)
		for name, item := range v.items {
			if result.items == nil {
				result.items = map[string]value{}
			}
			if other, taken := result.items[name]; taken {
				item = either(other, item)
			}
			result.items[name] = item
		}
	}
	slices.SortFunc(result.origins, slices.Compare)
	result.origins = slices.CompactFunc(result.origins, slices.Equal)
	return result
}
