package catalog

import (
	"path"
	"slices"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/repo/sops"
	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

// Origin is equal for two entries of one repository only if they are written in the same place, and so say the same.
type Origin struct{ source *node }

// Origin returns where the entry is written.
func (e *Entry) Origin() Origin { return Origin{e.source} }

// ValuesLayer is one source of an entry's values.
type ValuesLayer struct {
	// ListedIn is the cluster or stream file that has the values inline, or that lists their file.
	ListedIn string
	// File is the path of a values file in the repository, or "" for inline values.
	File string
	// Values is nil if the file is Encrypted.
	Values    api.Values
	Encrypted *sops.File
}

// ValuesLayers returns the entry's values files and inline values, in the order in which they merge.
func (e *Entry) ValuesLayers() (layers []ValuesLayer) {
	for _, layer := range e.layers {
		layers = append(layers, ValuesLayer{layer.listedIn, layer.file, layer.values, layer.encrypted})
	}
	if e.layers == nil {
		for _, inline := range inlineLayers(e.source) {
			layers = append(layers, ValuesLayer{ListedIn: inline.file, Values: inline.values})
		}
	}
	return layers
}

// Item is an item of one of an entry's lists, as it is written.
type Item struct {
	// File is the cluster or stream file that has the item.
	File string
	// Name is empty if the item has no name.
	Name string
	node *node
}

// Items returns the items of a list such as "patches". They are in the order of the same list in Spec.
func (e *Entry) Items(list string) (items []Item) {
	for _, n := range e.source.get(list).list() {
		items = append(items, Item{File: n.place.File, Name: n.get("name").text(), node: n})
	}
	return items
}

// Paths returns the paths in the repository of the files and folders that the item names.
func (i Item) Paths() []string { return pathsOf(filesOfItem(i.node)) }

// Value returns the item, with each of its Paths replaced by what rename makes of it.
func (i Item) Value(rename func(path string) string) any {
	return i.node.value(filesOfItem(i.node), rename)
}

func (n *node) value(files []*node, rename func(string) string) any {
	switch {
	case slices.Contains(files, n):
		return rename(n.asPath())
	case n.fields != nil:
		fields := map[string]any{}
		for name, field := range n.fields {
			fields[name] = field.value(files, rename)
		}
		return fields
	case n.items != nil:
		var items []any
		for _, item := range n.items {
			items = append(items, item.value(files, rename))
		}
		return items
	}
	value, _ := yamlfile.Value(n.yaml) // Decoding has reported any fault.
	return value
}

// NamedPaths returns the paths in the repository of the files and folders that the entry names.
func (e *Entry) NamedPaths() []string { return pathsOf(filesOf(e.source)) }

// TimesNamed counts, for each path in the repository, the entries' fields that name it, in all cluster files and streams.
func (r *Repository) TimesNamed() map[string]int {
	layers, _ := r.allLayers() // Loading the clusters reports what cannot be listed.
	return layers.timesNamed()
}

func (l *lineage) timesNamed() map[string]int {
	times := map[string]int{}
	for _, layer := range l.nodes {
		for _, name := range layer.get("products").names() {
			for _, file := range pathsOf(filesOf(layer.get("products").get(name))) {
				times[file]++
			}
		}
	}
	return times
}

// filesOf returns the fields of an entry that name a file or folder. Any of the nodes may be nil.
func filesOf(entry *node) []*node {
	files := slices.Clone(entry.get("valuesFiles").list())
	for _, item := range slices.Concat(entry.get("patches").list(), entry.get("components").list(), entry.get("actions").list()) {
		files = append(files, filesOfItem(item)...)
	}
	return files
}

// filesOfItem is filesOf for one patch, component or action.
func filesOfItem(item *node) []*node {
	files := []*node{item.get("path"), item.get("job"), item.get("create").get("file")}
	for _, a := range slices.Concat(item.get("rollout").get("beforeEach").list(), item.get("rollout").get("afterEach").list()) {
		files = append(files, a.get("job"), a.get("create").get("file"))
	}
	return files
}

func pathsOf(fields []*node) (paths []string) {
	for _, n := range fields {
		if n.text() != "" {
			paths = append(paths, n.asPath())
		}
	}
	return paths
}

// asPath reads a text as a path that is relative to the file in which it stands.
func (n *node) asPath() string { return path.Join(path.Dir(n.place.File), n.text()) }
