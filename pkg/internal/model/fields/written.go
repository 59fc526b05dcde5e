package fields

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "k8s.io/apimachinery/pkg/util/json"
)

// Path leads to a field, by the keys of a fieldsV1 tree. It finds list items by
// their identity, so that it means the same in another object.
type Path []string

// Written returns the fields of u that a manager owns.
func Written(u *unstructured.Unstructured, manager string) []Path {
	var paths []Path
	for _, e := range entries(u) {
		if e["manager"] == manager && e["subresource"] == nil {
			paths = leaves(e.set(), nil, paths)
		}
	}
	return paths
}

func leaves(tree set, above Path, paths []Path) []Path {
	for _, key := range slices.Sorted(maps.Keys(tree)) {
		subtree, _ := tree[key].(map[string]any)
		if path := append(slices.Clip(above), key); len(subtree) > 0 {
			paths = leaves(subtree, path, paths)
		} else if key != "." {
			paths = append(paths, path)
		}
	}
	return paths
}

// In returns the field's value in content, or nil.
func (p Path) In(content map[string]any) any {
	var node any = content
	for _, key := range p {
		if name, ok := strings.CutPrefix(key, "f:"); ok {
			node, _ = child(node, name)
			continue
		}
		var wanted any
		items, _ := node.([]any)
		node = nil
		if kjson.Unmarshal([]byte(key[2:]), &wanted) != nil {
			break
		}
		for _, item := range items {
			identity, keyed := wanted.(map[string]any)
			if fields, _ := item.(map[string]any); (keyed && hasIdentity(fields, identity)) || (!keyed && item == wanted) {
				node = item
			}
		}
	}
	return node
}

// String returns the path in a form such as .spec.containers[{"name":"main"}].image.
func (p Path) String() string {
	var text strings.Builder
	for _, key := range p {
		if name, ok := strings.CutPrefix(key, "f:"); ok {
			text.WriteString("." + name)
		} else {
			text.WriteString("[" + key[2:] + "]")
		}
	}
	return text.String()
}

// MissingItem returns the path of the outermost list item that contains the field and that content lacks. It returns
// nil if there is no such item.
func (p Path) MissingItem(content map[string]any) Path {
	for i, key := range p {
		if strings.HasPrefix(key, "k:") && p[:i+1].In(content) == nil {
			return p[:i+1]
		}
	}
	return nil
}
