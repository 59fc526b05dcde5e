package update

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan/route"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/edit"
	"hopwise.dev/hopwise/pkg/internal/tools/fleet"
	"hopwise.dev/hopwise/pkg/internal/tools/review/offline"
	"hopwise.dev/hopwise/pkg/internal/tools/rulemerge"
)

// prune removes the releases that no cluster runs, asks for or must pass through, but for the newest one below those.
func (w *pending) prune(ctx context.Context, reader fleet.Reader, changes []Change) error {
	before := offline.Open(os.DirFS(w.root))
	clusters, err := before.Clusters()
	if err != nil {
		return err
	}
	reported, err := reader.Installations(ctx, clusters)
	if err != nil {
		return fmt.Errorf("--prune must know what every cluster runs, so nothing is changed: %w", err)
	}
	files := w.after()
	after := offline.Open(files)
	for i, change := range changes {
		product, err := after.Product(change.Name)
		if err != nil {
			return err
		}
		n := &needs{product: product, repository: after, versions: map[version.Version]bool{}}
		if err := n.find(ctx, reported, before); err != nil {
			return fmt.Errorf("--prune must know every path of %s, so nothing is changed: %w", product.Name, err)
		}
		unneeded := n.unneeded(change)
		for _, release := range unneeded {
			changes[i].Pruned = append(changes[i].Pruned, release.Version.String())
			w.removeFolder(release.Dir)
			w.removeFolder(path.Join(path.Dir(release.Dir), rulemerge.CopyDir, path.Base(release.Dir)))
		}
		if last := lastStop(product, unneeded, n.lowest()); !last.IsZero() {
			changes[i].Warnings = append(changes[i].Warnings,
				fmt.Sprintf("%s is now in stops, so that an older installation is refused, and does not skip what was removed", last))
			if err := w.addStop(files, product, last); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *pending) removeFolder(dir string) {
	maps.DeleteFunc(w.edits, func(name string, _ []byte) bool { return strings.HasPrefix(name, dir+"/") })
	if _, err := fs.Stat(os.DirFS(w.root), dir); err == nil {
		w.edits[dir] = nil
	}
}

// lastStop returns the highest of the removed releases below a version that an older installation would have to stop at.
// It returns zero if there is none, or if product.yaml already says so.
func lastStop(product *catalog.Product, removed []*catalog.Release, below version.Version) (last version.Version) {
	removed = slices.DeleteFunc(slices.Clone(removed), func(r *catalog.Release) bool { return r.Version.Compare(below) > 0 })
	if len(removed) == 0 {
		return last
	}
	above := product.Releases[slices.Index(product.Releases, removed[len(removed)-1])+1]
	hops, _ := route.Find(route.Request{Product: product, From: removed[0].Version, To: above}) // With no path, none is skipped.
	for _, release := range removed {
		isHop := slices.ContainsFunc(hops, func(hop route.Move) bool { return hop.Release == release })
		if isHop || guardsPaths(release) {
			last = release.Version
		}
	}
	isStop := func(stop catalog.Stop) bool { return stop.Range.Contains(last) && stop.Range.Below(above.Version) }
	if slices.ContainsFunc(product.Stops, isStop) {
		return version.Version{}
	}
	return last
}

// guardsPaths reports whether a release has a one-time migration that the next release lacks.
func guardsPaths(release *catalog.Release) bool {
	all := release.Product.Releases
	later := all[slices.Index(all, release)+1:]
	return slices.ContainsFunc(release.Spec.Actions, func(a api.Action) bool {
		isSame := func(b api.Action) bool { return a.Name == b.Name && a.From == b.From }
		return catalog.Migrates(a) && a.From != "" && (len(later) == 0 || !slices.ContainsFunc(later[0].Spec.Actions, isSame))
	})
}

func (w *pending) addStop(files fs.FS, product *catalog.Product, v version.Version) error {
	file, err := edit.Read(files, product.Place("").File)
	if err != nil { // The product has only folders.
		file = &edit.File{Name: path.Join("releases", product.Name, rulemerge.ProductFile)}
	}
	if len(product.Stops) == 0 {
		err = file.Set(edit.Path{"stops"}, []string{v.String()})
	} else {
		err = file.Set(edit.Path{"stops", strconv.Itoa(len(product.Stops))}, v.String())
	}
	w.edits[file.Name] = file.Text
	return err
}
