package importer

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/kube/gitops"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/repo/edit"
)

// anyVersion is the range that dependsOn stands for.
const anyVersion = ">=0.0.0-0"

// addRequires turns Flux's dependsOn into the requires of each new product. A product that the catalog had, or that several
// entries use, is left as it is, since what it requires holds wherever it runs.
func (im *importer) addRequires(added []*Imported) error {
	users := map[string]int{}
	for _, i := range added {
		users[i.product]++
	}
	for _, i := range added {
		requires, unknown := im.dependenciesOf(i)
		_, err := fs.Stat(im.files.Base, path.Join("releases", i.product))
		if isShared := err == nil || users[i.product] > 1; isShared {
			unknown = append(unknown, slices.Sorted(maps.Keys(requires))...)
			requires = nil
		}
		if len(unknown) > 0 {
			i.note("not carried over: spec.dependsOn, for %s; use requires.products in product.yaml", strings.Join(unknown, ", "))
		}
		if len(requires) == 0 {
			continue
		}
		file := path.Join("releases", i.product, "product.yaml")
		defaults, err := edit.YAML(map[string]any{"defaults": map[string]any{"requires": api.Requires{Products: requires}}})
		if err != nil {
			return err
		}
		im.put(file, slices.Concat(im.edits[file], defaults))
	}
	return nil
}

// dependenciesOf returns the installations that a release depends on, and the names of the dependencies that are none.
func (im *importer) dependenciesOf(i *Imported) (requires map[string]string, unknown []string) {
	if i.Tool != Flux {
		return nil, nil
	}
	dependents := gitops.Estate{*i.Reconciler}
	// A Kustomization that holds one release stands for it.
	if parent := i.estate.here.Parent(*i.Reconciler); parent != nil && i.Folder == "" && len(im.chartsIn(parent.ID)) == 1 {
		dependents = append(dependents, *parent)
	}
	requires = map[string]string{}
	for _, r := range dependents {
		for _, id := range r.DependsOn() {
			found := slices.DeleteFunc(slices.Clone(im.result.Releases), func(other *Imported) bool {
				return other.Reconciler == nil || other.Reconciler.ID != id
			})
			// The other releases in its own parent do not come before it.
			if !slices.Contains(i.estate.here.Ancestors(*i.Reconciler).IDs(), id) {
				found = append(found, im.chartsIn(id)...)
			}
			for _, other := range found {
				requires[other.Installation] = anyVersion
			}
			if len(found) == 0 {
				unknown = append(unknown, id.Name)
			}
		}
	}
	return requires, unknown
}

// chartsIn returns the releases whose HelmReleases a Kustomization applies.
func (im *importer) chartsIn(kustomization object.ID) []*Imported {
	return slices.DeleteFunc(slices.Clone(im.result.Releases), func(i *Imported) bool {
		if i.Tool != Flux || i.Folder != "" {
			return true
		}
		applier, _ := gitops.AppliedBy(i.Reconciler.Content)
		return applier != kustomization
	})
}
