package fields

import (
	"encoding/json"
	"reflect"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// set is a fieldsV1 tree.
type set = map[string]any

// entry is an item of managedFields, read in place.
type entry map[string]any

func entries(u *unstructured.Unstructured) []entry {
	list, _, _ := unstructured.NestedFieldNoCopy(u.Object, "metadata", "managedFields")
	items, _ := list.([]any)
	all := make([]entry, 0, len(items))
	for _, item := range items {
		if e, ok := item.(map[string]any); ok {
			all = append(all, e)
		}
	}
	return all
}

func (e entry) ours() bool {
	return e["manager"] == object.Manager && e["operation"] == "Apply" && e["subresource"] == nil
}

func (e entry) set() set {
	s, _ := e["fieldsV1"].(map[string]any)
	return s
}

// Owned is the part of a live object that Hopwise has applied and still owns.
type Owned struct {
	// Applied is when an apply last changed the object, by the server's clock.
	Applied time.Time
	tree    []byte
}

// Own returns what Hopwise owns of u.
func Own(u *unstructured.Unstructured) Owned {
	for _, e := range entries(u) {
		if e.ours() {
			stamp, _ := e["time"].(string)
			applied, _ := time.Parse(time.RFC3339, stamp)
			tree, _ := json.Marshal(e.set()) // It was decoded from JSON.
			return Owned{Applied: applied, tree: tree}
		}
	}
	return Owned{}
}

// Any reports whether Hopwise has applied the object.
func (o Owned) Any() bool { return o.tree != nil }

// Has reports whether Hopwise owns the field of content that a pointer names.
func (o Owned) Has(content map[string]any, pointer string) bool {
	var tree set
	return json.Unmarshal(o.tree, &tree) == nil && owns(tree, content, split(pointer))
}

// Fingerprint returns a digest of which fields Hopwise owns, except for the fields at the ignored pointers. The digest
// changes when anyone alters or removes a field that Hopwise set, because the server then takes that field from
// Hopwise. It stays the same when the status or another manager's fields change.
func (o Owned) Fingerprint(content map[string]any, ignore []string) string {
	if len(ignore) == 0 || !o.Any() {
		return object.Digest(o.tree)
	}
	var tree set
	_ = json.Unmarshal(o.tree, &tree) // Own encoded it.
	for _, pointer := range ignore {
		drop(tree, content, split(pointer))
	}
	data, _ := json.Marshal(tree)
	return object.Digest(data)
}

// member returns the key of tree that stands for node's child, and that child.
func member(tree set, node any, key string) (name string, below any) {
	below, _ = child(node, key)
	if _, list := node.([]any); !list {
		return "f:" + key, below
	}
	item, _ := below.(map[string]any)
	for name := range tree {
		var identity map[string]any
		if text, ok := strings.CutPrefix(name, "k:"); ok &&
			kjson.Unmarshal([]byte(text), &identity) == nil && hasIdentity(item, identity) {
			return name, below
		}
	}
	return "", below
}

func hasIdentity(item, identity map[string]any) bool {
	for key, value := range identity {
		if !reflect.DeepEqual(item[key], value) {
			return false
		}
	}
	return true
}

// drop removes a field, and the parents that only led to it, as the server does.
func drop(tree set, node any, keys []string) {
	name, below := member(tree, node, keys[0])
	subtree, _ := tree[name].(map[string]any)
	if len(keys) > 1 {
		if len(subtree) == 0 {
			return
		}
		drop(subtree, below, keys[1:])
		if len(subtree) > 0 {
			return
		}
	}
	delete(tree, name)
}

// owns reports whether tree has the field itself.
func owns(tree set, node any, keys []string) bool {
	name, below := member(tree, node, keys[0])
	subtree, ok := tree[name].(map[string]any)
	return ok && (len(keys) == 1 || owns(subtree, below, keys[1:]))
}
