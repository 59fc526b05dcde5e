package textdiff

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// HideWhere hides, in both objects, each value that is secret in either object. It also hides each key that is secret.
// Either object may be nil.
func HideWhere(before, after *unstructured.Unstructured, wasSecret, isSecret func(string) bool) {
	var sides [2]map[string]any
	for i, u := range []*unstructured.Unstructured{before, after} {
		if u != nil {
			// The diff's heading needs the kind, namespace and name, so they are restored.
			defer func(kind schema.GroupVersionKind, namespace, name string) {
				u.SetGroupVersionKind(kind)
				u.SetNamespace(namespace)
				u.SetName(name)
			}(u.GroupVersionKind(), u.GetNamespace(), u.GetName())
			sides[i] = u.Object
		}
	}
	h := hider{hide: func(was, is any) (any, any) {
		secret := (isLeaf(was) && wasSecret(fmt.Sprint(was))) || (isLeaf(is) && isSecret(fmt.Sprint(is)))
		if secret && isLeaf(was) {
			was = hidden
		}
		if secret && isLeaf(is) {
			is = hidden
		}
		return was, is
	}}
	h.maps(sides[0], sides[1])
	for i, secret := range []func(string) bool{wasSecret, isSecret} {
		if !secret("") { // If every text may be secret, the keys are taken as the kind's own field names.
			hideKeys(sides[i], secret)
		}
	}
}

func isLeaf(value any) bool {
	switch value.(type) {
	case string, int64, float64:
		return true
	}
	return false
}

func hideKeys(node any, secret func(string) bool) {
	items, _ := node.([]any)
	for _, item := range items {
		hideKeys(item, secret)
	}
	content, _ := node.(map[string]any)
	for i, key := range slices.Sorted(maps.Keys(content)) {
		hideKeys(content[key], secret)
		if secret(key) {
			content[fmt.Sprintf("(hidden key %d)", i+1)] = content[key]
			delete(content, key)
		}
	}
}
