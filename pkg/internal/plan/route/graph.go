package route

import (
	"math/big"
	"slices"
	"sort"

	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// A graph has the installed version as its first node, and then every release up to the target.
type graph struct {
	product *catalog.Product
	nodes   []node
	// actionNames numbers the names of actions, and ranges holds each text's range, to keep sweeps cheap.
	actionNames map[string]int
	ranges      map[string]version.Range
}

type node struct {
	version version.Version
	// release is nil for the installed version.
	release     *catalog.Release
	upgradeFrom version.Range
	actions     []action
	// usable is false for a withdrawn release, and for a prerelease that nobody asked for.
	usable bool
}

// An action is a release's action that runs on upgrades.
type action struct {
	name   string
	number int
	from   version.Range
	// migrates is true for an action that a path must not lose.
	migrates bool
}

func emptyGraph(p *catalog.Product, from version.Version) *graph {
	return &graph{product: p, nodes: []node{{version: from}}, actionNames: map[string]int{}, ranges: map[string]version.Range{}}
}

func newGraph(p *catalog.Product, from version.Version, to *catalog.Release) *graph {
	g := emptyGraph(p, from)
	for _, r := range between(p, from, to.Version) {
		g.add(r, g.askedFor(r))
	}
	g.add(to, true)
	return g
}

// between returns the releases above one version and below another version.
func between(p *catalog.Product, from, to version.Version) []*catalog.Release {
	above := p.Releases[sort.Search(len(p.Releases), func(i int) bool { return p.Releases[i].Version.Compare(from) > 0 }):]
	return above[:sort.Search(len(above), func(i int) bool { return above[i].Version.Compare(to) >= 0 })]
}

func (g *graph) askedFor(r *catalog.Release) bool {
	return !r.Version.IsPrerelease() ||
		slices.ContainsFunc(g.product.Stops, func(s catalog.Stop) bool { return s.Range.AsksFor(r.Version) })
}

// lastMinor returns the highest minor version of a major, prereleases aside.
func (g *graph) lastMinor(major uint64) uint64 {
	releases := g.product.Releases
	end := sort.Search(len(releases), func(i int) bool { return releases[i].Version.Major() > major })
	for _, r := range slices.Backward(releases[:end]) {
		if r.Version.Major() != major {
			break
		}
		if !r.Version.IsPrerelease() {
			return r.Version.Minor()
		}
	}
	return 0
}

func (g *graph) add(r *catalog.Release, askedFor bool) {
	n := node{version: r.Version, release: r, upgradeFrom: g.rangeOf(r.Spec.UpgradeFrom), usable: askedFor && r.Spec.Withdrawn == ""}
	for _, a := range r.Spec.Actions {
		if !catalog.RunsOn(a, catalog.Upgrade, version.Version{}) {
			continue
		}
		if _, known := g.actionNames[a.Name]; !known {
			g.actionNames[a.Name] = len(g.actionNames)
		}
		n.actions = append(n.actions, action{a.Name, g.actionNames[a.Name], g.rangeOf(a.From), catalog.Migrates(a)})
	}
	g.nodes = append(g.nodes, n)
}

func (g *graph) rangeOf(text string) version.Range {
	if _, known := g.ranges[text]; !known {
		g.ranges[text] = catalog.Range(text)
	}
	return g.ranges[text]
}

func (g *graph) target() int { return len(g.nodes) - 1 }

// hopsFrom returns the set of nodes that the rules allow as the end of one hop from a node.
func (g *graph) hopsFrom(from int) *big.Int {
	hops := new(big.Int)
	s := g.sweepFrom(from)
	for to := from + 1; to < len(g.nodes); to++ {
		n := &g.nodes[to]
		if s.passedStop(n) != nil {
			break
		}
		versionAllowed := n.usable && !s.skipsMajor(n) && !s.skipsMinor(n) && !s.skipsPatch(n) && n.upgradeFrom.Contains(s.from)
		if versionAllowed && s.keepsMigrations(n) {
			hops.SetBit(hops, to, 1)
		}
		s.skip(n)
	}
	return hops
}
