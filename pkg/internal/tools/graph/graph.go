// Package graph draws how each release of a product gets to a target. It is pure.
package graph

import (
	"fmt"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// longRun is the smallest number of consecutive releases that are drawn as one node.
const longRun = 4

// Graph has one arrow from each release: the first hop of its path. Drawing
// every hop that is allowed would give a number of arrows that is the square of the releases.
type Graph struct {
	product string
	nodes   []node
}

// A node is a release, or a run of consecutive releases that have the same traits.
type node struct {
	first, last version.Version
	count       int
	traits
}

type traits struct {
	// next is zero for the target, and where there is no path.
	next                   version.Version
	stop, withdrawn, stuck bool
	// landing is set if an arrow ends at the node. taken is set if the node is on the path from the installed version.
	landing, taken bool
}

// New finds the paths to a target. The planner's From, if it has one, is marked with its path.
func New(planner plan.Planner, target *catalog.Release) *Graph {
	g := &Graph{product: target.Product.Name}
	installed := planner.From
	versions := []version.Version{target.Version}
	for _, r := range target.Product.Releases {
		versions = append(versions, r.Version)
	}
	if !installed.IsZero() {
		versions = append(versions, installed)
	}
	slices.SortFunc(versions, version.Version.Compare)
	landings := map[version.Version]bool{}
	onPath := installed
	for _, v := range slices.Compact(versions) {
		if v.Compare(target.Version) > 0 && v != installed {
			continue
		}
		planner.From = v
		t := traitsOf(&planner, target)
		t.landing = landings[v]
		t.taken = v == onPath
		if t.taken {
			onPath = t.next
		}
		landings[t.next] = true
		g.nodes = append(g.nodes, node{v, v, 1, t})
	}
	g.joinRuns()
	return g
}

func traitsOf(planner *plan.Planner, target *catalog.Release) traits {
	product := target.Product
	v := planner.From
	t := traits{stop: slices.ContainsFunc(product.Stops, func(s catalog.Stop) bool { return s.Range.Contains(v) })}
	if release := product.Release(v); release != nil {
		t.withdrawn = release.Spec.Withdrawn != ""
	}
	hops, err := planner.Path(target)
	t.stuck = err != nil
	if len(hops) > 0 {
		t.next = hops[0].To
	}
	return t
}

func (g *Graph) joinRuns() {
	var joined []node
	for rest := g.nodes; len(rest) > 0; {
		n := 1
		first := rest[0]
		joinable := !first.landing && !first.taken
		for joinable && n < len(rest) && rest[n].traits == first.traits {
			n++
		}
		if n >= longRun {
			joined = append(joined, node{first.first, rest[n-1].last, n, first.traits})
		} else {
			joined = append(joined, rest[:n]...)
		}
		rest = rest[n:]
	}
	g.nodes = joined
}

// lines returns the node's label. It holds only versions and fixed words, so it needs no escaping.
func (n node) lines() []string {
	lines := []string{n.first.String()}
	if n.count > 1 {
		lines = []string{fmt.Sprintf("%s to %s", n.first, n.last), fmt.Sprintf("%d releases", n.count)}
	}
	for i, holds := range []bool{n.stop, n.withdrawn, n.stuck} {
		if holds {
			lines = append(lines, []string{"stop", "withdrawn", "no path"}[i])
		}
	}
	return lines
}

// next returns the index of the node at which n's arrow ends, or -1.
func (g *Graph) next(n node) int {
	return slices.IndexFunc(g.nodes, func(other node) bool {
		return other.first.Compare(n.next) <= 0 && n.next.Compare(other.last) <= 0
	})
}
