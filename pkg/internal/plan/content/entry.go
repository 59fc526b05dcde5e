package content

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"path/filepath"
	"slices"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/plan/render/tree"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/sops"
)

// NamedLists are the lists of an entry whose items are told apart by their names.
var NamedLists = []string{"components", "checks", "actions", "rules"}

// otherContent has the fields of an entry's content that are not NamedLists.
var otherContent = []string{"values", "valuesFiles", "valuesFor", "substitute", "vars", "patches", "images"}

// Guards are the lists that protect a cluster. A stream may have more of them than the stream that it follows.
var Guards = NamedLists[1:]

// Entry is what an entry says of the objects and steps of its installation. It does not depend on where the entry's
// files lie. It leaves out the version, and the fields that steer an installation or say where it lives.
type Entry struct {
	// Digest stands for all of it. It is "" for an entry that says nothing.
	Digest string
	// Encrypted has the paths of the values that are in encrypted files, such as values.db.password.
	Encrypted []string
	// Sealed has the paths of the items that have an encrypted file, such as components.credentials.
	Sealed []string
	// Migrations stands, by the name of its step, for each of the entry's actions that may change data in an upgrade.
	Migrations map[string]string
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
				read := FilesAt(t, named)
				files = append(files, read...)
				if slices.ContainsFunc(read, func(file string) bool { return isEncrypted(t, file) }) {
					e.Sealed = append(e.Sealed, list+"."+item.Name)
				}
				return DigestAt(t, named)
			}))
			items[cmp.Or(item.Name, digest)] = digest
		}
		if len(items) > 0 {
			e.fields[list] = items
		}
	}
	actions, _ := e.fields["actions"].(map[string]any)
	e.Migrations = map[string]string{}
	for _, a := range spec.Actions {
		if catalog.Migrates(a) && catalog.RunsOn(a, catalog.Upgrade, version.Version{}) {
			e.Migrations[StepOf(a)], _ = actions[a.Name].(string)
		}
	}
	for i, layer := range e.layers {
		if layer.Encrypted != nil {
			var encrypted Keep
			encrypted, e.layers[i].Values = divide(layer.Encrypted)
			e.Encrypted = append(e.Encrypted, encrypted...)
		}
	}
	if whole := e.Outside(nil); len(whole)+len(e.Encrypted) > 0 {
		e.Digest = object.DigestOf([]any{whole, e.Encrypted})
	}
	e.SeesCluster = seesCluster(t, spec, files)
	return e
}

// divide returns the paths of a SOPS file's encrypted values, and the values that it has in the clear.
func divide(file *sops.File) (encrypted Keep, inTheClear api.Values) {
	for _, key := range file.Keys() {
		encrypted = append(encrypted, "values."+key)
	}
	plain, _, _ := file.Placeholders() // Rendering reports a file that cannot be read.
	values, _ := catalog.ParseValues(file.Name, plain.Content)
	inTheClear, _ = encrypted.Split("values", values)
	return encrypted, inTheClear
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
		if isEncrypted(t, file) {
			ids[filepath.ToSlash(name)] = "encrypted"
		}
	}
	return object.DigestOf(ids)
}

// isEncrypted reports whether a file has anything that SOPS has encrypted.
func isEncrypted(t *tree.Tree, file string) bool {
	data, _ := t.Read(file) // Rendering reports a file that cannot be read.
	return sops.HasCiphertext(data)
}

// Values returns the entry's values that are not encrypted, merged.
func (e *Entry) Values() api.Values { return e.ValuesBelow("") }

// ValuesBelow is Values without those that a stream's file has inline.
func (e *Entry) ValuesBelow(file string) api.Values {
	var layers []api.Values
	for _, layer := range e.layers {
		if layer.File != "" || layer.ListedIn != file {
			layers = append(layers, layer.Values)
		}
	}
	return catalog.MergeAsHelm(layers...)
}

// Says reports whether the entry has anything at a path.
func (e *Entry) Says(path string) bool {
	_, found := Keep{path}.Split("", e.Outside(nil))
	return len(found) > 0 || slices.ContainsFunc(e.Encrypted, Keep{path}.Touches)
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
