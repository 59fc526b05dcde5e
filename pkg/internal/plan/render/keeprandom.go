package render

import (
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// KeepRandom returns a copy of the release in which each random value is taken from the live objects. A value is random
// if it differs in again, which is a second rendering of the release.
func (r *Release) KeepRandom(again *Release, live map[object.ID]*unstructured.Unstructured) (*Release, error) {
	kept := *r
	kept.Known = &KnownSecrets{}
	others := byID(again.Objects())
	kept.Components = slices.Clone(r.Components)
	for i := range kept.Components {
		var err error
		if kept.Components[i].Objects, err = withRandomKept(kept.Components[i].Objects, others, live); err != nil {
			return nil, err
		}
	}
	return &kept, nil
}

// withRandomKept returns objects in which each value that differs in again is taken from live.
func withRandomKept(
	objects []*object.Object, again map[object.ID]*object.Object, live map[object.ID]*unstructured.Unstructured,
) ([]*object.Object, error) {
	objects = slices.Clone(objects)
	for i, o := range objects {
		other := again[o.ID]
		u := live[o.ID]
		if other == nil || u == nil || other.Hash == o.Hash {
			continue
		}
		content := o.Content()
		keepRandom(content.Object, other.Content().Object, u.Object)
		var err error
		if objects[i], err = object.New(content, o.Source); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

func keepRandom(first, second, live any) any {
	if live == nil || reflect.DeepEqual(first, second) {
		return first
	}
	switch first := first.(type) {
	case map[string]any:
		other, _ := second.(map[string]any)
		current, _ := live.(map[string]any)
		for key := range first {
			first[key] = keepRandom(first[key], other[key], current[key])
		}
		return first
	case []any:
		other, _ := second.([]any)
		current, _ := live.([]any)
		for i := range min(len(first), len(other)) {
			first[i] = keepRandom(first[i], other[i], counterpart(first[i], i, current))
		}
		return first
	}
	return live
}

// counterpart finds a list's item in the live list. An item with a name is found by its name and not by its index, as a
// webhook may have added other items.
func counterpart(item any, at int, live []any) any {
	nameOf := func(item any) string {
		content, _ := item.(map[string]any)
		return object.Text(content, "name")
	}
	if name := nameOf(item); name != "" {
		at = slices.IndexFunc(live, func(other any) bool { return nameOf(other) == name })
	}
	if at < 0 || at >= len(live) {
		return nil
	}
	return live[at]
}
