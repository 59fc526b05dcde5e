package content

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/plan/render/tree"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/sops"
)

// NamedLists are the lists of an entry whose items are told apart by their names.
var NamedLists = []string{"components", "checks", "actions", "rules"}

// Guards are the lists that protect a cluster. A stream may have more of them than the stream that it follows.
var Guards = NamedLists[1:]

// Entry is what an entry says of the objects and steps of its installation. It does not depend on where the entry's
// files lie. It leaves out the version, and the fields that steer an installation or say where it lives.
type Entry struct {
	// Digest stands for all of it. It is "" for an entry that says nothing.
	Digest string
	// Encrypted has the paths of the values that are in encrypted files, such as values.db.password.
	Encrypted []string
	// SeesCluster is set if a template may read the cluster's name or labels.
	SeesCluster bool

	layers []catalog.ValuesLayer
	// fields has all but the values, by their names in the file. Each of the NamedLists is a map.
	fields map[string]any
}

// Entry returns what an entry is made of. A nil entry says nothing.
func (x *Index) Entry(entry *catalog.Entry) *Entry {
	if entry == nil {
		return &Entry{}
	}
	found, _ := x.entries.Get(entry.Origin(), func() (*Entry, error) { return readEntry(tree.New(x.Files()), entry), nil })
	return found
}

func readEntry(t *tree.Tree, entry *catalog.Entry) *Entry {
	spec := entry.Spec
	e := &Entry{layers: entry.ValuesLayers()}
	data, _ := json.Marshal(api.Entry{ // It was read from YAML.
		ValuesFor: spec.ValuesFor, Substitute: spec.Substitute, Vars: spec.Vars, Patches: spec.Patches, Images: spec.Images,
	})
	_ = kjson.Unmarshal(data, &e.fields)

	var files []string
	for _, list := range NamedLists {
		items := map[string]any{}
		for _, item := range entry.Items(list) {
			digest := object.DigestOf(item.Value(func(named string) string {
				files = append(files, FilesAt(t, named)...)
				return DigestAt(t, named)
			}))
			items[cmp.Or(item.Name, digest)] = digest
		}
		if len(items) > 0 {
			e.fields[list] = items
		}
	}
	for _, layer := range e.layers {
		for _, key := range layer.Encrypted.Keys() {
			e.Encrypted = append(e.Encrypted, "values."+key)
		}
	}
	if whole := e.Outside(nil); len(whole)+len(e.Encrypted) > 0 {
		e.Digest = object.DigestOf([]any{whole, e.Encrypted})
	}
	e.SeesCluster = seesCluster(t, spec, files)
	return e
}

// FilesAt returns the files that rendering may read for a path that an entry names.
func FilesAt(t *tree.Tree, named string) []string { return render.ComponentFiles(t, named, "", nil) }

// DigestAt stands for the FilesAt a path, wherever that path lies. Each stream has its own encrypted files, so only their
// names count.
func DigestAt(t *tree.Tree, named string) string {
	ids := map[string]string{}
	for _, file := range FilesAt(t, named) {
		name, _ := filepath.Rel(named, file) // Both start at the top of the repository.
		if file == named {
			name = path.Ext(file)
		}
		ids[filepath.ToSlash(name)] = t.ID(file)
		if IsEncrypted(t, file) {
			ids[filepath.ToSlash(name)] = "encrypted"
		}
	}
	return object.DigestOf(ids)
}

// IsEncrypted reports whether a file has anything that SOPS has encrypted.
func IsEncrypted(t *tree.Tree, file string) bool {
	data, _ := t.Read(file) // Rendering reports a file that cannot be read.
	return sops.HasCiphertext(data)
}

// Values returns the entry's values that are not encrypted, merged.
func (e *Entry) Values() api.Values {
	var layers []api.Values
	for _, layer := range e.layers {
		layers = append(layers, layer.Values)
	}
	return catalog.MergeAsHelm(layers...)
}

// Gives reports whether the entry has a value at a path, in the clear or encrypted.
func (e *Entry) Gives(path string) bool {
	_, found := Keep{path}.Split("values", e.Values())
	return len(found) > 0 || slices.Contains(e.Encrypted, path)
}

// ValuesFor returns the entry's valuesFor, as it is written.
func (e *Entry) ValuesFor() any { return e.fields["valuesFor"] }

// Outside returns the entry as a tree, without what is kept.
func (e *Entry) Outside(keep Keep) map[string]any {
	whole := maps.Collect(maps.All(e.fields))
	delete(whole, "valuesFor")
	if items, _ := keep.SplitValuesFor(e.ValuesFor()); len(items) > 0 {
		whole["valuesFor"] = items
	}
	if values := e.Values(); len(values) > 0 {
		whole["values"] = map[string]any(values)
	}
	outside, _ := keep.Split("", whole)
	return outside
}

// Differences returns the paths at which two entries differ outside what is kept, in order.
func Differences(a, b *Entry, keep Keep) []string {
	if a.Digest == b.Digest {
		return nil
	}
	keep = keep.Between(a, b)
	return differingPaths("", a.Outside(keep), b.Outside(keep))
}

// KeptDifferences returns the kept paths at which an edit has changed an entry. An encrypted value hides the others at its
// path, so those do not count.
func KeptDifferences(before, after *Entry, keep Keep) []string {
	differing := differingPaths("", before.Outside(before.Encrypted), after.Outside(before.Encrypted))
	return slices.DeleteFunc(differing, func(path string) bool { return !keep.Has(path) })
}

// Lacking is Differences, less the guards that only the later entry has.
func Lacking(early, later *Entry, keep Keep) []string {
	return slices.DeleteFunc(Differences(early, later, keep), func(path string) bool {
		list, name, _ := strings.Cut(path, ".")
		items, _ := early.fields[list].(map[string]any)
		return slices.Contains(Guards, list) && items[name] == nil
	})
}
