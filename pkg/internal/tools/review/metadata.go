package review

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// A Key is a label or annotation that changes.
type Key struct {
	// Field is label or annotation.
	Field string `json:"field"`
	Key   string `json:"key"`
	// Change reads "1.0 → 2.0", "added: 2.0" or "removed". It is empty where the values
	// are long, secret, or differ between clusters.
	Change string `json:"change,omitempty"`
}

// maxValue is the greatest length of a label's value.
const maxValue = 63

// onlyMetadata returns the labels and annotations that change, if nothing else does.
func onlyMetadata(before, after *unstructured.Unstructured, hide func(string) string) (keys []Key) {
	rest := func(u *unstructured.Unstructured) map[string]any {
		content := maps.Clone(u.Object)
		metadata, _ := content["metadata"].(map[string]any)
		metadata = maps.Clone(metadata)
		delete(metadata, "labels")
		delete(metadata, "annotations")
		content["metadata"] = metadata
		return content
	}
	if !reflect.DeepEqual(rest(before), rest(after)) {
		return nil
	}
	plain := func(value string) bool { return len(value) <= maxValue && hide(value) == value }
	add := func(field string, was, is map[string]string, secret bool) {
		for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(was)), maps.Keys(is))))) {
			from, had := was[name]
			to, has := is[name]
			key := Key{Field: field, Key: name}
			switch {
			case had == has && from == to:
				continue
			case !has:
				key.Change = "removed"
			case secret || strings.Contains(name, "last-applied") || !plain(from) || !plain(to):
			case !had:
				key.Change = "added: " + to
			default:
				key.Change = from + " → " + to
			}
			keys = append(keys, key)
		}
	}
	add("label", before.GetLabels(), after.GetLabels(), false)
	add("annotation", before.GetAnnotations(), after.GetAnnotations(), object.IDOf(after).GroupKind() == object.Secret)
	return keys
}

// CommonKeys returns the keys with the changes that both lists agree on, or nil if they have other keys.
func CommonKeys(a, b []Key) []Key {
	if !slices.EqualFunc(a, b, func(x, y Key) bool { return x.Field == y.Field && x.Key == y.Key }) {
		return nil
	}
	common := slices.Clone(a)
	for i := range common {
		if a[i].Change != b[i].Change {
			common[i].Change = ""
		}
	}
	return common
}
