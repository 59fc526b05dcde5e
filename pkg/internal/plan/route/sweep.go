package route

import (
	"fmt"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// A sweep holds the rules for hops from one version. It goes up through the releases and remembers the migrations of
// the releases that it skips, so that trying every hop from that version takes one pass.
type sweep struct {
	*graph
	from version.Version
	// nextStop is the stop above from that ends first. A hop that passes any stop also passes this stop.
	nextStop *catalog.Stop
	// latestPatch is the highest usable release above from in the same minor version. It is set only if the product has
	// latestPatchFirst.
	latestPatch *node
	// owedBy has, for each action's number, the first skipped node that would have run it.
	owedBy []*node
	owed   int
}

func (g *graph) sweepFrom(from int) *sweep {
	s := &sweep{graph: g, from: g.nodes[from].version, owedBy: make([]*node, len(g.actionNames))}
	for i := from + 1; g.product.LatestPatchFirst && i < len(g.nodes) && g.nodes[i].version.SameMinor(s.from); i++ {
		if g.nodes[i].usable {
			s.latestPatch = &g.nodes[i]
		}
	}
	firstPast := len(g.nodes)
	for i, stop := range g.product.Stops {
		if !stop.Range.Above(s.from) {
			continue
		}
		past, _ := slices.BinarySearchFunc(g.nodes, stop.Range, func(n node, r version.Range) int {
			if r.Below(n.version) {
				return 1
			}
			return -1
		})
		if past < firstPast {
			firstPast = past
			s.nextStop = &g.product.Stops[i]
		}
	}
	return s
}

// passedStop returns a stop that lies wholly between from and n, or nil.
func (s *sweep) passedStop(n *node) *catalog.Stop {
	if s.nextStop != nil && s.nextStop.Range.Below(n.version) {
		return s.nextStop
	}
	return nil
}

// skipsMinor reports whether a hop to n goes up too many minor versions. The step from the catalog's last minor version
// of a major to X.0 of the next major counts as one.
func (s *sweep) skipsMinor(n *node) bool {
	limit := s.product.MaxMinors
	if limit == 0 {
		return false
	}
	at := minorOf(s.from)
	var steps uint64
	for ; at.major < n.version.Major() && steps <= limit; at = (minor{at.major + 1, 0}) {
		steps += max(s.lastMinor(at.major), at.minor) - at.minor + 1
	}
	return steps > limit || n.version.Minor()-at.minor > limit-steps
}

func (s *sweep) skipsMajor(n *node) bool {
	return s.product.EveryMajor && n.version.Major() > s.from.Major()+1
}

// A minor is a version without its patch.
type minor struct{ major, minor uint64 }

func minorOf(v version.Version) minor { return minor{v.Major(), v.Minor()} }

func (m minor) String() string { return fmt.Sprintf("%d.%d", m.major, m.minor) }

func (s *sweep) skipsPatch(n *node) bool { return s.latestPatch != nil && !n.version.SameMinor(s.from) }

func (s *sweep) skip(n *node) {
	if n.version.IsPrerelease() {
		return
	}
	for i := range n.actions {
		if a := &n.actions[i]; a.migrates && s.owedBy[a.number] == nil && a.from.Contains(s.from) {
			s.owedBy[a.number] = n
			s.owed++
		}
	}
}

// keepsMigrations reports whether n runs every action that the skipped releases would have.
func (s *sweep) keepsMigrations(n *node) bool {
	if s.owed > len(n.actions) {
		return false
	}
	kept := 0
	for i := range n.actions {
		if a := &n.actions[i]; s.owedBy[a.number] != nil && a.from.Contains(s.from) {
			kept++
		}
	}
	return kept == s.owed
}

// lostMigration names an action for which keepsMigrations fails, and the release that has it.
func (s *sweep) lostMigration(n *node) (name string, owner *node) {
	for number, owner := range s.owedBy {
		same := func(a action) bool { return a.number == number && a.from.Contains(s.from) }
		if owner != nil && !slices.ContainsFunc(n.actions, same) {
			return owner.actions[slices.IndexFunc(owner.actions, same)].name, owner
		}
	}
	return "", nil
}
