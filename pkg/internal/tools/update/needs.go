package update

import (
	"context"
	"io/fs"
	"maps"
	"path"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/engine/status"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/tools/review/offline"
)

// needs has the releases of one product that the clusters need.
type needs struct {
	product    *catalog.Product
	repository *catalog.Repository
	versions   map[version.Version]bool
	// spared has the versions that stay though no cluster needs them: those that adopt names, and those of the paths that
	// are printed or that start at an adopted version. They do not decide which release is kept for a way back.
	spared map[version.Version]bool
	// adopted has the versions that adopt names.
	adopted map[version.Version]bool
	cache   offline.Cache
}

func newNeeds(repository *catalog.Repository, product *catalog.Product) *needs {
	return &needs{
		product: product, repository: repository,
		versions: map[version.Version]bool{}, spared: map[version.Version]bool{}, adopted: map[version.Version]bool{},
	}
}

// find takes what the clusters report, by their names, and what they ask for both before and after the update.
func (n *needs) find(ctx context.Context, change Change, reported map[string][]status.Report, before *catalog.Repository) error {
	for _, want := range append(n.product.Channels(), "latest", change.Version) {
		n.addWanted(want)
	}
	for _, added := range change.Added {
		n.addWanted(path.Base(added.Dir))
	}
	for _, printed := range change.Paths {
		n.spared[version.MustParse(printed.From)] = true
		for _, hop := range printed.Hops {
			n.spared[version.MustParse(hop.Version)] = true
		}
	}
	streams, _ := fs.Glob(n.repository.Files(), "streams/*.y*ml") // The pattern is well formed.
	n.addStreams(streams)
	for name, installations := range reported {
		runs := map[string]version.Version{}
		for _, in := range installations {
			if in.Product == n.product.Name {
				runs[in.Name], _ = version.Parse(in.Version) // It is empty if nothing is installed.
				n.addReported(in)
			}
		}
		for _, repository := range []*catalog.Repository{before, n.repository} {
			cluster, err := repository.Cluster(name)
			if err != nil {
				return err
			}
			for _, entry := range cluster.Entries {
				planner := plan.Planner{Context: ctx, Repository: n.repository, Cluster: cluster, Entry: entry}
				planner.From = runs[entry.Name]
				if err := n.addEntry(planner); err != nil {
					return err
				}
			}
			n.addStreams(cluster.Files)
		}
	}
	return nil
}

func (n *needs) addWanted(want string) {
	if release, _, err := n.product.Resolve(want); err == nil && want != "" {
		n.versions[release.Version] = true
	}
}

func (n *needs) addReported(in status.Report) {
	for _, v := range append([]string{in.Version, in.Target}, in.Path...) {
		n.addWanted(v)
	}
	for _, unit := range in.Units {
		n.addWanted(unit.Version)
	}
}

// addStreams adds the versions that some files name, as a cluster may come to follow one of them.
func (n *needs) addStreams(files []string) {
	for _, file := range files {
		entries, _ := n.repository.EntriesOf(file) // One that cannot be read is no cluster's.
		for _, entry := range entries {
			if entry.Spec.Product == n.product.Name {
				n.addWanted(entry.Spec.Version)
			}
		}
	}
}

// addEntry adds an entry's path to what it asks for, and the path from there to the newest release.
func (n *needs) addEntry(planner plan.Planner) error {
	entry := planner.Entry
	if entry.Spec.Product != n.product.Name || entry.Spec.Absent {
		return nil
	}
	n.spareAdopted(planner)
	if planner.From.IsZero() {
		planner.From, _ = version.Parse(entry.Spec.Adopt) // Zero gives a first install.
		n.addWanted(entry.Spec.Adopt)
	}
	n.addWanted(entry.Spec.Version)
	asked, err := n.addPath(planner)
	if err != nil {
		return err
	}
	cluster, entries := planner.Cluster.WithVersion([]*catalog.Entry{entry}, "latest")
	planner.Cluster = cluster
	planner.Entry = entries[0]
	planner.From = asked
	_, _ = n.addPath(planner) // With no way to the newest, there is none to keep open.
	return nil
}

// spareAdopted spares the release that an entry's adopt names, and the path from there.
func (n *needs) spareAdopted(planner plan.Planner) {
	adopted, err := version.Parse(planner.Entry.Spec.Adopt)
	if err != nil || n.product.Release(adopted) == nil {
		return
	}
	n.adopted[adopted] = true
	n.spared[adopted] = true
	planner.From = adopted
	if found, err := n.cache.PlanFromCatalog(planner); err == nil { // With no path, there is none to keep open.
		for _, hop := range found.Hops {
			n.spared[hop.To] = true
		}
	}
}

func (n *needs) addPath(planner plan.Planner) (end version.Version, err error) {
	found, err := n.cache.PlanFromCatalog(planner)
	if err != nil {
		return end, err
	}
	for _, hop := range found.Hops {
		n.versions[hop.To] = true
	}
	return found.To, nil
}

// lowest returns the lowest version that is needed, or zero.
func (n *needs) lowest() version.Version {
	if len(n.versions) == 0 {
		return version.Version{}
	}
	return slices.MinFunc(slices.Collect(maps.Keys(n.versions)), version.Version.Compare)
}

// removable returns the unneeded releases that are not spared, and a note on each that only adopt keeps.
func (n *needs) removable() (releases []*catalog.Release, notes []string) {
	for _, release := range n.unneeded() {
		if n.adopted[release.Version] {
			notes = append(notes, release.Dir+" is kept, with the path from it, as adopt names it; remove adopt once it is done")
		}
		if !n.spared[release.Version] {
			releases = append(releases, release)
		}
	}
	return releases, notes
}

// unneeded returns the releases that no cluster needs. Of a product that no cluster has, it keeps the newest two.
func (n *needs) unneeded() (releases []*catalog.Release) {
	lowest := n.lowest()
	if lowest.IsZero() {
		return nil
	}
	highest := slices.MaxFunc(slices.Collect(maps.Keys(n.versions)), version.Version.Compare)
	hasWayBack := false
	for _, release := range slices.Backward(n.product.Releases) {
		v := release.Version
		isWayBack := !hasWayBack && v.Compare(lowest) < 0 && release.Spec.Withdrawn == ""
		hasWayBack = hasWayBack || isWayBack
		// A release that paths go around, such as a withdrawn one, may still have a say in them.
		hasSay := (v.Compare(lowest) > 0 || !hasWayBack) && guardsPaths(release)
		if !n.versions[v] && !isWayBack && !hasSay && v.Compare(highest) < 0 {
			releases = append(releases, release)
		}
	}
	return releases
}
