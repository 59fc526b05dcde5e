package plan

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan/render/tree"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// FilesDigest returns a digest of what the catalog has for a release, whatever the cluster. It covers the release's
// folder, the product's shared folders, any other files that the components and actions name, and the release's spec.
// It leaves out the fields of the spec that only affect paths, or are only notes for people.
func FilesDigest(files fs.FS, release *catalog.Release) string {
	spec := release.Spec
	product := path.Dir(release.Dir)
	spec.Notes = ""
	spec.Withdrawn = ""
	spec.UpgradeFrom = ""
	spec.DowngradeTo = ""
	names := []string{release.Dir}
	entries, _ := fs.ReadDir(files, product) // Reading the product has listed it.
	for _, e := range entries {
		if _, err := version.Parse(e.Name()); err != nil && e.IsDir() {
			names = append(names, path.Join(product, e.Name()))
		}
	}
	actions := slices.Clone(spec.Actions)
	for _, c := range spec.Components {
		names = append(names, release.Path(c.Path))
		actions = append(actions, Step{Rollout: c.Rollout}.Actions()...)
	}
	for _, a := range actions {
		for _, inner := range (Step{Verb: Act, Action: a}).Actions() {
			names = append(names, release.Path(catalog.FileOf(inner)))
		}
	}
	t := tree.New(files)
	ids := map[string]string{}
	isSpecOrHidden := func(name string, _ fs.FileInfo) bool {
		return name == release.Dir+"/release.yaml" || name == release.Dir+"/release.yml" || strings.HasPrefix(path.Base(name), ".")
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		listed := []string{name}
		if isFolder, _ := t.IsFolder(name); isFolder {
			listed, _ = t.List(name, isSpecOrHidden) // What cannot be listed cannot be rendered, and so never runs.
		}
		for _, file := range listed {
			ids[file] = t.ID(file)
		}
	}
	return object.DigestOf([]any{spec, ids})
}
