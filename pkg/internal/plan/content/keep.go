package content

import (
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/plan/render/reads"
)

// Keep lists paths of an entry, such as values.replicas. A path is its keys joined by dots, so a key may have dots too.
type Keep []string

// Between returns all that is kept between two entries. A value that either has encrypted is each stream's own. If
// valuesFiles is kept, so is every value in those files.
func (k Keep) Between(a, b *Entry) Keep {
	all := slices.Concat(k, a.Encrypted, b.Encrypted)
	if k.Has("valuesFiles") {
		for _, layer := range slices.Concat(a.layers, b.layers) {
			if layer.File == "" {
				continue
			}
			for _, leaf := range reads.Leaves(layer.Values) {
				all = append(all, "values."+leaf.String())
			}
		}
	}
	return all
}

// Has reports whether a path is kept, or lies under one that is.
func (k Keep) Has(path string) bool {
	return slices.ContainsFunc(k, func(kept string) bool { return startsWith(path, kept) })
}

// Touches reports whether a path is kept, lies under one that is, or leads to one that is.
func (k Keep) Touches(path string) bool {
	return k.Has(path) || slices.ContainsFunc(k, func(kept string) bool { return startsWith(kept, path) })
}

func startsWith(path, top string) bool { return path == top || strings.HasPrefix(path, top+".") }

func joined(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}

// Split divides the map at a path into what lies outside the kept paths, and what is kept. A map that only held kept
// paths is not in outside. A list or a null on the way to a kept path is kept too, as it would replace what is there.
func (k Keep) Split(at string, fields map[string]any) (outside, kept map[string]any) {
	outside = map[string]any{}
	kept = map[string]any{}
	for key, value := range fields {
		path := joined(at, key)
		inner, isMap := value.(map[string]any)
		switch {
		case k.Has(path), !isMap && k.Touches(path):
			kept[key] = value
		case len(inner) == 0 || !k.Touches(path):
			outside[key] = value
		default:
			innerOutside, innerKept := k.Split(path, inner)
			if len(innerOutside) > 0 {
				outside[key] = innerOutside
			}
			if len(innerKept) > 0 {
				kept[key] = innerKept
			}
		}
	}
	return outside, kept
}

// SplitValuesFor is Split for the values of each item of a valuesFor. It leaves out an item that has no values left.
func (k Keep) SplitValuesFor(valuesFor any) (outside, kept []any) {
	items, _ := valuesFor.([]any)
	for _, item := range items {
		fields, _ := item.(map[string]any)
		values, _ := fields["values"].(map[string]any)
		outsideValues, keptValues := k.Split("values", values)
		if len(outsideValues) > 0 {
			outside = append(outside, map[string]any{"versions": fields["versions"], "values": outsideValues})
		}
		if len(keptValues) > 0 {
			kept = append(kept, map[string]any{"versions": fields["versions"], "values": keptValues})
		}
	}
	return outside, kept
}
