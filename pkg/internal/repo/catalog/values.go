package catalog

import "hopwise.dev/hopwise/pkg/api"

// MergeValues lays each map over the maps before it. The result shares no memory with them. Maps merge, a null removes
// a key, and any other value replaces the earlier value. A null that removes nothing is kept, since it may be meant for
// a chart's own default.
func MergeValues(layers ...api.Values) api.Values {
	merged := map[string]any{}
	for _, layer := range layers {
		mergeInto(merged, layer)
	}
	return merged
}

func mergeInto(merged, layer map[string]any) {
	for key, value := range layer {
		under, underIsMap := merged[key].(map[string]any)
		over, overIsMap := asMap(value)
		switch {
		case value == nil && merged[key] != nil:
			delete(merged, key)
		case underIsMap && overIsMap:
			mergeInto(under, over)
		default:
			merged[key] = clone(value)
		}
	}
}

func asMap(value any) (map[string]any, bool) {
	if values, ok := value.(api.Values); ok {
		return values, true
	}
	fields, ok := value.(map[string]any)
	return fields, ok
}

func clone(value any) any {
	if fields, ok := asMap(value); ok {
		return map[string]any(MergeValues(fields))
	}
	items, ok := value.([]any)
	if !ok {
		return value
	}
	cloned := make([]any, len(items))
	for i, item := range items {
		cloned[i] = clone(item)
	}
	return cloned
}

// MergeAsHelm is MergeValues, but it keeps every null. A chart needs those to remove its own defaults.
func MergeAsHelm(layers ...api.Values) api.Values {
	merged := map[string]any{}
	for _, layer := range layers {
		mergeAsHelm(merged, layer)
	}
	return merged
}
