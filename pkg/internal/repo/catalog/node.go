package catalog

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A node is a YAML value that knows its place. Files are merged as nodes, and
// decoded afterwards, so that each field still knows which file it came from.
// Nodes are shared, and never changed once built.
type node struct {
	place  Place
	yaml   *yaml.Node
	fields map[string]*node
	items  []*node
	// under is the map of values that this one merges over.
	under *node
}

func emptyMap(place Place) *node {
	return &node{place: place, yaml: &yaml.Node{Kind: yaml.MappingNode}, fields: map[string]*node{}}
}

func newNode(y *yaml.Node, place Place) *node {
	if y.Kind == yaml.AliasNode {
		y = y.Alias
	}
	n := &node{place: place, yaml: y}
	switch y.Kind {
	case yaml.SequenceNode:
		for _, item := range y.Content {
			n.items = append(n.items, newNode(item, Place{place.File, item.Line}))
		}
	case yaml.MappingNode:
		n.fields = make(map[string]*node, len(y.Content)/2)
		for pair := range slices.Chunk(y.Content, 2) {
			n.set(pair[0], newNode(pair[1], Place{place.File, pair[0].Line}))
		}
		n.liftActionFields()
	}
	return n
}

// set adds a field. For a merge key (<<) it adds the merged fields, but the map's own fields win over them.
func (n *node) set(key *yaml.Node, value *node) {
	if key.Kind == yaml.AliasNode {
		key = key.Alias
	}
	if key.Tag != "!!merge" || value.yaml.Kind == yaml.ScalarNode {
		n.fields[key.Value] = value
		return
	}
	for _, source := range append(value.items, value) {
		for name, field := range source.fields {
			if n.fields[name] == nil {
				n.fields[name] = field
			}
		}
	}
}

// liftActionFields accepts an action's optional and rollout inside its patch or delete too.
func (n *node) liftActionFields() {
	for _, verb := range []*node{n.get("patch"), n.get("delete")} {
		for _, name := range []string{"optional", "rollout"} {
			if field := verb.get(name); field != nil && n.get(name) == nil {
				n.fields[name] = field
				delete(verb.fields, name)
			}
		}
	}
}

func (n *node) get(name string) *node {
	if n == nil {
		return nil
	}
	return n.fields[name]
}

func (n *node) list() []*node {
	if n == nil {
		return nil
	}
	return n.items
}

func (n *node) text() string {
	if n.isNull() {
		return ""
	}
	return n.yaml.Value
}

func (n *node) names() []string {
	if n == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(n.fields))
}

func (n *node) is(kind yaml.Kind) bool { return n != nil && n.yaml.Kind == kind }

func (n *node) isNull() bool { return n == nil || (n.is(yaml.ScalarNode) && n.yaml.Tag == "!!null") }

// isBlank reports whether a key is missing or has nothing after it. In a merge, a blank key changes nothing, while an
// explicit null removes the value.
func (n *node) isBlank() bool { return n == nil || (n.isNull() && n.yaml.Value == "") }

// isExplicitNull reports whether the file has null or ~ here.
func (n *node) isExplicitNull() bool { return n.isNull() && !n.isBlank() }

// find returns the place of a dotted path, or of as much of the path as exists. An item of a list is found by its name
// or by its index.
func (n *node) find(path string) Place {
	if n == nil {
		return Place{}
	}
	step, rest, _ := strings.Cut(path, ".")
	next := n.get(step)
	for i, item := range n.items {
		matchesName := item.get("name").text() == step
		matchesIndex := next == nil && strconv.Itoa(i) == step
		if matchesName || matchesIndex {
			next = item
		}
	}
	if next == nil || step == "" {
		return n.place
	}
	return next.find(rest)
}
