package images

import (
	"cmp"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// move is a hop to a release. It starts at the release itself for a change of values, a way back or an uninstall.
type move struct {
	from version.Version
	to   *catalog.Release
}

// pathsKey has what the paths to a target depend on. Values may turn CRDs on or off, and CRDs add stops.
type pathsKey struct {
	target *catalog.Release
	crds   string
}

// movesOf returns the hops that an entry may take.
func (l *lister) movesOf(planner plan.Planner) (moves []move, err error) {
	product, err := planner.Product()
	if err != nil || planner.Entry.Err != nil {
		return nil, cmp.Or(err, planner.Entry.Err)
	}
	if l.Installed != nil {
		planner.From = l.Installed(planner.Cluster.Name, planner.Entry.Name)
	}
	if planner.From.IsZero() && l.Installed != nil {
		planner.From, _ = version.Parse(planner.Entry.Spec.Adopt) // Zero gives a first install.
	}
	if product != nil && product.Release(planner.From) != nil {
		moves = append(moves, move{planner.From, product.Release(planner.From)})
	}
	if planner.Entry.Spec.Absent {
		return moves, nil
	}
	target, err := planner.Target(planner.From)
	if err != nil || target.Release == nil {
		return moves, err
	}
	moves = append(moves, move{target.Version, target.Release})
	if l.Installed == nil {
		return append(moves, l.fromAnyRelease(planner, target.Release)...), nil
	}
	path, err := l.pathOf(planner, product)
	return append(moves, path...), err
}

func (l *lister) pathOf(planner plan.Planner, product *catalog.Product) (moves []move, err error) {
	found, err := l.cache.PlanFromCatalog(planner)
	if err != nil {
		return nil, err
	}
	for _, hop := range found.Hops {
		moves = append(moves, move{hop.From, product.Release(hop.To)})
	}
	return moves, nil
}

// fromAnyRelease returns the hops of a first install, and of the paths from each older release and from the adopted version.
func (l *lister) fromAnyRelease(planner plan.Planner, target *catalog.Release) []move {
	rendered, _ := l.cache.Render(planner, target) // Listing its images reports a fault.
	from := func(v version.Version) []move {
		planner.From = v
		moves, _ := l.pathOf(planner, target.Product) // No cluster gets from there to the target.
		return moves
	}
	key := pathsKey{target, object.DigestOf(plan.CRDsOf(rendered))}
	if _, isKnown := l.anyPaths[key]; !isKnown {
		moves := []move{{to: target}}
		for _, older := range target.Product.Releases {
			if older.Version.Compare(target.Version) >= 0 {
				break
			}
			moves = append(moves, slices.DeleteFunc(from(older.Version), func(m move) bool { return slices.Contains(moves, m) })...)
		}
		l.anyPaths[key] = moves
	}
	if adopted, err := version.Parse(planner.Entry.Spec.Adopt); err == nil && target.Product.Release(adopted) == nil {
		return slices.Concat(l.anyPaths[key], from(adopted))
	}
	return l.anyPaths[key]
}
