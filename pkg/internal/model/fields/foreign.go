package fields

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// Foreign is a field, or an item of a list, that a live object has and that an apply would neither set nor remove.
type Foreign struct {
	Path Path
	// place is the field as the server names it, with [] for any item.
	place string
	// value is the live value, and rest is what an apply would leave of it: Hopwise's own fields within it would go.
	value, rest any
}

// ForeignTo returns the fields of live that are foreign to an apply of desired. Metadata, status and a ConfigMap's or
// Secret's data are never among them.
func ForeignTo(live, desired *unstructured.Unstructured) []Foreign {
	w := foreignWalk{}
	all := set{}
	ours := set{}
	for _, e := range entries(live) {
		merge(all, e.set())
		if e.ours() {
			ours = e.set()
		}
	}
	content := maps.Clone(live.Object)
	for _, name := range []string{"metadata", "status", "data", "binaryData"} {
		delete(content, name)
	}
	w.walk(Foreign{value: content}, desired.Object, all, ours)
	return w.found
}

func merge(into, tree set) {
	for key := range tree {
		if into[key] == nil {
			into[key] = set{}
		}
		merge(below(into, key), below(tree, key))
	}
}

func below(tree set, key string) set {
	subtree, _ := tree[key].(set)
	return subtree
}

type foreignWalk struct{ found []Foreign }

// walk collects the foreign fields below at. It descends wherever both the live and the desired object have a value. At
// that place, all has the fields of every manager, and ours has Hopwise's fields.
func (w *foreignWalk) walk(at Foreign, desired any, all, ours set) {
	visit := func(key, place string, value any) {
		next := Foreign{Path: append(slices.Clip(at.Path), key), place: strings.TrimPrefix(at.place+place, "."), value: value}
		if wanted := (Path{key}).inWithDefaults(desired); wanted != nil {
			w.walk(next, wanted, below(all, key), below(ours, key))
		} else if !onlyOurs(key, all, ours) {
			next.rest = withoutOurs(value, below(all, key), below(ours, key))
			w.found = append(w.found, next)
		}
	}
	switch value := at.value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			visit("f:"+name, "."+name, value[name])
		}
	case []any:
		for i, item := range value {
			if key, _ := member(all, value, strconv.Itoa(i)); key != "" { // Any other list is replaced whole.
				visit(key, "[]", item)
			}
		}
	}
}

func onlyOurs(key string, all, ours set) bool {
	return ours[key] != nil && reflect.DeepEqual(ours[key], all[key])
}

// withoutOurs returns a value without the fields of its maps that only Hopwise owns.
func withoutOurs(value any, all, ours set) any {
	content, isMap := value.(map[string]any)
	if !isMap || len(ours) == 0 {
		return value
	}
	rest := map[string]any{}
	for name, inner := range content {
		if key := "f:" + name; !onlyOurs(key, all, ours) {
			rest[name] = withoutOurs(inner, below(all, key), below(ours, key))
		}
	}
	return rest
}

// inWithDefaults is like In, for content that may leave a part of an item's key, such as a port's protocol, to its
// default.
func (p Path) inWithDefaults(node any) any {
	for _, key := range p {
		if name, ok := strings.CutPrefix(key, "f:"); ok {
			node, _ = child(node, name)
			continue
		}
		var identity map[string]any
		_ = kjson.Unmarshal([]byte(key[2:]), &identity) // The server wrote it.
		items, _ := node.([]any)
		node = nil
		for _, item := range items {
			content, _ := item.(map[string]any)
			withDefaults := map[string]any{"protocol": "TCP"}
			maps.Copy(withDefaults, content)
			if hasIdentity(withDefaults, identity) {
				node = item
			}
		}
	}
	return node
}

var anyItem = regexp.MustCompile(`\[[^]]*\]`)

// Near reports whether the field is related to a field that the server complains of: it is the same field, contains
// that field, is directly within it, or has the same parent.
func (f Foreign) Near(complaint string) bool {
	parent := func(place string) string { return place[:max(strings.LastIndex(place, "."), 0)] }
	complaint = anyItem.ReplaceAllString(complaint, "[]")
	namesNoField := complaint == "" || complaint == "<nil>"
	isOrContains := strings.HasPrefix(complaint+".", f.place+".")
	isChild := parent(f.place) == complaint
	isSibling := parent(f.place) == parent(complaint)
	return namesNoField || isOrContains || isChild || isSibling
}

// With returns a copy of desired that also has the foreign fields.
func With(desired *unstructured.Unstructured, foreign []Foreign) *unstructured.Unstructured {
	u := desired.DeepCopy()
	for _, f := range foreign {
		last := len(f.Path) - 1
		if name, ok := strings.CutPrefix(f.Path[last], "f:"); ok {
			if parent, ok := f.Path[:last].inWithDefaults(u.Object).(map[string]any); ok {
				parent[name] = f.rest
			}
		} else if holder, ok := f.Path[:last-1].inWithDefaults(u.Object).(map[string]any); ok {
			name := strings.TrimPrefix(f.Path[last-1], "f:")
			items, _ := holder[name].([]any)
			holder[name] = append(items, f.value)
		}
	}
	return u
}

// Seize returns live's managedFields with Hopwise as the only owner of the foreign fields, so that Hopwise's next apply
// removes them.
func Seize(live *unstructured.Unstructured, foreign []Foreign) []map[string]any {
	var managed []map[string]any
	for _, e := range entries(live.DeepCopy()) {
		for _, f := range foreign {
			tree := e.set()
			last := len(f.Path) - 1
			for _, key := range f.Path[:last] {
				if e.ours() && tree[key] == nil {
					tree[key] = set{}
				}
				tree = below(tree, key)
			}
			delete(tree, f.Path[last])
			if e.ours() {
				tree[f.Path[last]] = setOf(f.value)
			}
		}
		managed = append(managed, e)
	}
	return managed
}

func setOf(value any) set {
	tree := set{}
	content, _ := value.(map[string]any)
	for name, item := range content {
		tree["."] = set{}
		tree["f:"+name] = setOf(item)
	}
	return tree
}

// WithoutOwn returns u's content without the fields that Hopwise has applied.
func WithoutOwn(u *unstructured.Unstructured) map[string]any {
	content := u.DeepCopy().Object
	for _, path := range Written(u, object.Manager) {
		last := len(path) - 1
		parent, _ := path[:last].In(u.Object).(map[string]any)
		if name, isField := strings.CutPrefix(path[last], "f:"); isField &&
			parent != nil && !slices.Contains(keysOfItem(path[:last]), name) {
			own, _ := path[:last].In(content).(map[string]any)
			delete(own, name)
		}
	}
	return content
}

// keysOfItem returns the fields that identify the list item in which a path ends. It returns nil if the path does not
// end in a list item.
func keysOfItem(p Path) []string {
	var identity map[string]any
	if len(p) > 0 && strings.HasPrefix(p[len(p)-1], "k:") {
		_ = kjson.Unmarshal([]byte(p[len(p)-1][2:]), &identity) // The server wrote it.
	}
	return slices.Collect(maps.Keys(identity))
}
