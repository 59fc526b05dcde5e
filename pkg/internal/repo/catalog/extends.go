package catalog

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const maxExtendsDepth = 32

// A lineage lists cluster files, each after those that it extends. A file that
// is reached twice counts once, or its patches would be applied twice.
type lineage struct {
	repository *Repository
	faults     *report
	seen       map[string]bool
	nodes      []*node
}

// add appends the files that file extends, and then file itself. The list chain has the files whose extends led to file.
func (l *lineage) add(file string, chain []string) {
	if l.seen[file] {
		return
	}
	l.seen[file] = true
	n, err := l.repository.clusterTree(file)
	if err != nil {
		l.faults.addRead(file, err)
		return
	}
	if len(n.fields) == 0 {
		l.faults.add(Place{File: file}, "the file is empty", "restore it, or write products: {} if it is to list none")
	}
	extends := l.faults.root(n).key("extends")
	if extends.node.is(yaml.ScalarNode) && !extends.node.isNull() {
		l.extend(extends, extends.node.text(), append(chain, file))
	} else {
		for i, relative := range decode[[]string](extends) {
			l.extend(extends.item(i), relative, append(chain, file))
		}
	}
	l.nodes = append(l.nodes, n)
}

func (r *Repository) clusterTree(file string) (*node, error) {
	return r.clusterTrees.Get(file, func() (*node, error) { return readOwnFile(r.files, file, "Cluster") })
}

func (l *lineage) extend(f field, relative string, chain []string) {
	file, ok := f.resolvePath(path.Dir(f.place.File), relative)
	switch {
	case !ok:
	case slices.Contains(chain, file):
		f.fail("extends goes in a circle: %s, %s; remove one link", strings.Join(chain, ", "), file)
	case len(chain) > maxExtendsDepth:
		f.fail("extends goes deeper than the limit of %d files; list them side by side in one extends", maxExtendsDepth)
	case l.repository.exists(f, file):
		l.add(file, chain)
	}
}

// exists reports whether a file exists. If it does not, exists reports a fault at the field that names the file.
func (r *Repository) exists(f field, file string) bool {
	if _, err := fs.Stat(r.files, file); errors.Is(err, fs.ErrNotExist) {
		f.fail("%s: there is no file %s; give a path relative to this file's folder", f.name, file)
		return false
	}
	return true
}

// merged returns all the files merged into one node, without the fields that belong to each file alone.
func (l *lineage) merged() *node {
	var shared *node
	for _, n := range l.nodes {
		shared = l.repository.merge(shared, n)
	}
	merged := *cmp.Or(shared, emptyMap(Place{}))
	merged.fields = maps.Clone(merged.fields)
	delete(merged.fields, "extends")
	delete(merged.fields, "promotion")
	return &merged
}

// merge lays a cluster file over those before it. The node under is nil for the first file.
func (r *Repository) merge(under, over *node) *node {
	merged, _ := r.merges.Get([2]*node{under, over}, func() (*node, error) {
		return mergeCluster(cmp.Or(under, emptyMap(Place{})), over), nil
	})
	return merged
}

// Stream is a stream or cluster file, with the files that it extends merged in.
type Stream struct {
	// Files has the files that it extends, in the order in which they merge, and then the file itself.
	Files []string
	// Entries are sorted by name. The faults of an entry are left in that entry's Err.
	Entries []*Entry
	// Mentioned has the names of the entries, and also the names that are set to null.
	Mentioned []string
}

// Stream returns a stream or cluster file by its path.
func (r *Repository) Stream(file string) (*Stream, error) {
	return r.streams.Get(file, func() (*Stream, error) {
		var faults report
		layers := lineage{repository: r, faults: &faults, seen: map[string]bool{}}
		layers.add(file, nil)
		if err := faults.err(); err != nil {
			return nil, err
		}
		products := layers.merged().get("products")
		return &Stream{Files: layers.files(), Entries: r.loadEntries(products, layers.files()), Mentioned: products.names()}, nil
	})
}

// EntriesOf returns the entries of a stream or cluster file.
func (r *Repository) EntriesOf(file string) ([]*Entry, error) {
	stream, err := r.Stream(file)
	if err != nil {
		return nil, err
	}
	return stream.Entries, nil
}

// Find returns the entry of a name from a sorted list, or nil.
func Find(entries []*Entry, name string) *Entry {
	at, found := slices.BinarySearchFunc(entries, name, func(e *Entry, name string) int { return strings.Compare(e.Name, name) })
	if !found {
		return nil
	}
	return entries[at]
}

func (l *lineage) files() (files []string) {
	for _, n := range l.nodes {
		files = append(files, n.place.File)
	}
	return files
}
