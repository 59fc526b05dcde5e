package update

import (
	"context"
	"errors"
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
	unneeded := map[*catalog.Release]bool{}
	lowest := map[string]version.Version{}
	for i, change := range changes {
		product, err := after.Product(change.Name)
		if err != nil {
			return err
		}
		n := newNeeds(after, product)
		if err := n.find(ctx, change, reported, before); err != nil {
			return fmt.Errorf("--prune must know every path of %s, so nothing is changed: %w", product.Name, err)
		}
		lowest[change.Name] = n.lowest()
		removable, notes := n.removable()
		changes[i].Warnings = append(changes[i].Warnings, notes...)
		for _, release := range removable {
			unneeded[release] = true
		}
	}
	uncommitted, err := keepUncommitted(ctx, w.root, unneeded)
	if err != nil {
		return fmt.Errorf("--prune must know what is committed, so nothing is changed: %w", err)
	}
	if err := keepWhatIsRead(after, unneeded); err != nil {
		return fmt.Errorf("--prune must know which files every product reads, so nothing is changed: %w", err)
	}
	for i := range changes {
		change := &changes[i]
		product, _ := after.Product(change.Name) // It was read above.
		var removed []*catalog.Release
		for _, release := range product.Releases {
			if unneeded[release] {
				removed = append(removed, release)
			} else if slices.Contains(uncommitted, release) {
				change.Warnings = append(change.Warnings, release.Dir+" is not needed, and is kept, as it has changes that git lacks")
			}
		}
		w.removeReleases(change, removed)
		if stops := lostStops(product, removed, lowest[product.Name]); len(stops) > 0 {
			change.Warnings = append(change.Warnings, fmt.Sprintf("stops now has %s, so that an older installation is refused, "+
				"and does not skip what was removed", strings.Join(stops, ", ")))
			if err := w.addStops(files, product, stops); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *pending) removeReleases(change *Change, releases []*catalog.Release) {
	for _, release := range releases {
		change.Pruned = append(change.Pruned, release.Version.String())
		w.removeFolder(release.Dir)
		w.removeFolder(path.Join(path.Dir(release.Dir), rulemerge.CopyDir, path.Base(release.Dir)))
	}
}

func (w *pending) removeFolder(dir string) {
	maps.DeleteFunc(w.edits, func(name string, _ []byte) bool { return strings.HasPrefix(name, dir+"/") })
	if _, err := fs.Stat(os.DirFS(w.root), dir); err == nil {
		w.edits[dir] = nil
	}
}

// lostStops returns the removed releases below a version at which an older installation had to stop, unless product.yaml
// says so already. Of the hops that a release's own upgradeFrom forces, the last is enough: restoring it restores its rule.
func lostStops(product *catalog.Product, removed []*catalog.Release, below version.Version) (stops []string) {
	removed = slices.DeleteFunc(slices.Clone(removed), func(r *catalog.Release) bool { return r.Version.Compare(below) > 0 })
	if len(removed) == 0 {
		return nil
	}
	above := product.Releases[slices.Index(product.Releases, removed[len(removed)-1])+1]
	hops, _ := route.Find(route.Request{Product: product, From: removed[0].Version, To: above}) // With no path, none is skipped.
	for _, release := range removed {
		isLastHop := len(hops) > 1 && hops[len(hops)-2].Release == release
		isDeclared := slices.ContainsFunc(product.Stops, func(stop catalog.Stop) bool {
			return stop.Range.Contains(release.Version) && stop.Range.Below(above.Version)
		})
		if (isLastHop || guardsPaths(release)) && !isDeclared {
			stops = append(stops, release.Version.String())
		}
	}
	return stops
}

// guardsPaths reports whether a release has a one-time migration that the next release lacks.
func guardsPaths(release *catalog.Release) bool {
	all := release.Product.Releases
	var next []api.Action
	if at := slices.Index(all, release) + 1; at < len(all) {
		next = all[at].Spec.Actions
	}
	return slices.ContainsFunc(release.Spec.Actions, func(a api.Action) bool {
		isCarried := slices.ContainsFunc(next, func(b api.Action) bool { return sameAction(a, b) })
		return catalog.Migrates(a) && a.From != "" && !isCarried
	})
}

func (w *pending) addStops(files fs.FS, product *catalog.Product, stops []string) error {
	file, err := edit.Read(files, product.Place("").File)
	if err != nil { // The product has only folders.
		file = &edit.File{Name: path.Join("releases", product.Name, rulemerge.ProductFile)}
	}
	if len(product.Stops) == 0 {
		err = file.Set(edit.Path{"stops"}, stops)
	} else {
		for i, stop := range stops {
			err = errors.Join(err, file.Set(edit.Path{"stops", strconv.Itoa(len(product.Stops) + i)}, stop))
		}
	}
	w.edits[file.Name] = file.Text
	return err
}
