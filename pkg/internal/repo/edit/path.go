package edit

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Path leads from the top of a file to a value. Each step is a key of a map, or the index of a list's item.
type Path []string

func (p Path) String() string { return strings.Join(p, ".") }

func (p Path) with(step string) Path { return append(slices.Clip(p), step) }

func (p Path) parent() Path { return p[:len(p)-1] }

func (p Path) last() string { return p[len(p)-1] }

func (p Path) startsWith(start Path) bool {
	return len(p) >= len(start) && slices.Equal(p[:len(start)], start)
}

// in returns what a value has at the path.
func (p Path) in(value any) (_ any, found bool) {
	for _, step := range p {
		switch holder := value.(type) {
		case map[string]any:
			if value, found = holder[step]; !found {
				return nil, false
			}
		case []any:
			i, err := strconv.Atoi(step)
			if err != nil || i >= len(holder) {
				return nil, false
			}
			value = holder[i]
		default:
			return nil, false
		}
	}
	return value, true
}

// withChild returns a copy of a map or a list in which one step leads to a value. Any other holder becomes a map.
func withChild(holder any, step string, value any) any {
	if items, isList := holder.([]any); isList {
		i, _ := strconv.Atoi(step)
		return slices.Concat(items[:i], []any{value}, items[min(i+1, len(items)):])
	}
	fields := map[string]any{}
	old, _ := holder.(map[string]any)
	maps.Copy(fields, old)
	fields[step] = value
	return fields
}

// withoutChild returns a copy of a map or a list, less one of its children.
func withoutChild(holder any, step string) any {
	if items, isList := holder.([]any); isList {
		i, _ := strconv.Atoi(step)
		return append(append([]any{}, items[:i]...), items[i+1:]...)
	}
	fields, _ := holder.(map[string]any)
	fields = maps.Clone(fields)
	delete(fields, step)
	return fields
}

// keysOf returns the keys that either map has, in order.
func keysOf(a, b map[string]any) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}
