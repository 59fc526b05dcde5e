package catalog

import (
	"cmp"
	"path"
	"strings"

	"go.yaml.in/yaml/v3"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/repo/sops"
	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

// Place says where a field such as "version" is written, which may be in an extended file. For a field that is not
// written anywhere, it returns the entry's own line.
func (e *Entry) Place(field string) Place {
	if field == "version" && e.versionGiven {
		return Place{}
	}
	return e.source.find(field)
}

// Namespace returns the namespace for objects that name none.
func (e *Entry) Namespace(p *Product) string { return cmp.Or(e.Spec.Namespace, p.Namespace) }

// Values merges the release's values, the entry's values, and the items of the entry's valuesFor whose range contains
// the release. The map opened has the content of each file that Encrypted returns.
func (e *Entry) Values(r *Release, opened map[*sops.File]api.Values) api.Values {
	layers := []api.Values{r.Spec.Values, e.ownValues(opened)}
	for _, layer := range e.Spec.ValuesFor {
		if Range(layer.Versions).Contains(r.Version) {
			layers = append(layers, layer.Values)
		}
	}
	return MergeValues(layers...)
}

// Layers returns what the entry's own files say of the values for a release, in the order in which they merge.
func (e *Entry) Layers(r *Release, opened map[*sops.File]api.Values) (layers []api.Values) {
	for _, layer := range e.layers {
		layers = append(layers, layer.values, opened[layer.encrypted])
	}
	if e.layers == nil {
		layers = asWritten(e.source, e.Spec.Values)
	}
	for _, layer := range e.Spec.ValuesFor {
		if Range(layer.Versions).Contains(r.Version) {
			layers = append(layers, layer.Values)
		}
	}
	return layers
}

// Layers returns the values of the product's defaults and of the release, in the order in which they merge.
func (r *Release) Layers() []api.Values { return asWritten(r.source, r.Spec.Values) }

// asWritten returns the layers of some values, followed by the values. So each null that merging has used up is there again.
func asWritten(holder *node, merged api.Values) (layers []api.Values) {
	for _, inline := range inlineLayers(holder) {
		layers = append(layers, inline.values)
	}
	return append(layers, merged)
}

// HasUnknownValues reports whether some of the entry's values can be known only in the cluster.
func (e *Entry) HasUnknownValues() bool { return len(e.Spec.ValuesFrom)+len(e.Encrypted()) > 0 }

// entryKey is the same for the clusters that inherit an entry, and change nothing of it.
type entryKey struct {
	name   string
	source *node
}

// Inherits reports whether the cluster's own file says nothing of an entry. Other clusters may then have the same *Entry.
func (c *Cluster) Inherits(e *Entry) bool { return e.source != nil && e.source.place.File != c.File }

// loadEntries loads each entry under products. The list files has the files that the entries come from, in the order in
// which they merge.
func (r *Repository) loadEntries(products *node, files []string) []*Entry {
	var entries []*Entry
	for _, name := range products.names() {
		if n := products.get(name); !n.isExplicitNull() {
			entry, _ := r.entries.Get(entryKey{name, n}, func() (*Entry, error) { return r.loadEntry(name, n, files), nil })
			entries = append(entries, entry)
		}
	}
	return entries
}

func (r *Repository) loadEntry(name string, n *node, files []string) *Entry {
	var faults report
	f := faults.root(n)
	f.name = "the installation's name"
	f.checkName(name)
	f.name = name
	if !n.isNull() {
		f.hasShape(yaml.MappingNode, "a map; write it as in "+name+": {version: 1.0.0}, with a space after each colon")
	}
	spec := decode[api.Entry](f)
	f.checkEntry(spec)
	spec.Product = cmp.Or(spec.Product, name)
	spec.Adopt = strings.TrimPrefix(spec.Adopt, "v")
	for i, id := range spec.Approved {
		spec.Approved[i] = strings.TrimPrefix(id, "v")
	}
	for i := range spec.Patches {
		r.inline(f.key("patches").item(i), &spec.Patches[i])
	}
	r.locateAdditions(f, &spec)
	layers := r.loadLayers(f, spec.ValuesFiles, files)
	return &Entry{Name: name, Spec: spec, Err: faults.err(), source: n, layers: layers}
}

// inline replaces a patch's path with the text of the file that it names. The path is relative to the
// file that lists the patch.
func (r *Repository) inline(f field, patch *api.KustomizePatch) {
	if patch.Path == "" {
		return
	}
	file, ok := f.key("path").resolvePath(path.Dir(f.place.File), patch.Path)
	if !ok || !r.exists(f.key("path"), file) {
		return
	}
	data, err := yamlfile.Read(r.files, file)
	if err == nil {
		_, err = yamlfile.Parse(file, data)
	}
	if err == nil {
		data, err = yamlfile.Text(data)
	}
	if err != nil {
		f.report.addRead(file, err)
	} else if isEmptyPatch(data) {
		f.key("path").fail("the patch in %s is empty; fill it in, or remove it", file)
	}
	patch.Path = ""
	patch.Patch = string(data)
}
