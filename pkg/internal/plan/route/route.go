// Package route finds the hops from an installed version to a target. It is
// pure: it reads the catalog's types and nothing else.
package route

import (
	"fmt"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// Move is one move of a path.
type Move struct {
	// From is zero for a first install.
	From    version.Version
	Release *catalog.Release
	// Reason says, in one line, why the hop cannot be skipped.
	Reason string
	// NeedsApproval is set for a downgrade that no downgradeTo covers.
	NeedsApproval bool
}

// Request asks for a path.
type Request struct {
	Product *catalog.Product
	// From is zero when nothing is installed. It need not be in the catalog.
	From version.Version
	To   *catalog.Release
	// Recorded has the downgradeTo, actions and rollouts of the installed release, for when the catalog lacks that release.
	Recorded api.Release
	// Test, when set, is a rule too costly to try on every pair of versions. It
	// sees only the upward hops of candidate paths, once each. Its error says why a hop is not allowed.
	Test func(from, to version.Version) error
}

// Find returns the path with the fewest hops. Among such paths, it returns the path with the highest first hop, then
// the highest second hop, and so on.
func Find(req Request) ([]Move, error) {
	switch order := req.From.Compare(req.To.Version); {
	case order == 0:
		return nil, nil
	case req.To.Spec.Withdrawn != "":
		return nil, refusalOfWithdrawn(req.To).err(req.Product.Name + ": cannot go to " + req.To.Version.String())
	case req.From.IsZero():
		return []Move{{Release: req.To, Reason: "first install"}}, nil
	case order > 0:
		return downgrade(req)
	}
	return newSearch(req).run()
}

// Allowed reports why the catalog's rules forbid one upward hop, or nil. With
// nothing installed, any release that is not withdrawn is allowed.
func Allowed(p *catalog.Product, from version.Version, to *catalog.Release) error {
	heading := fmt.Sprintf("%s: no hop from %s to %s", p.Name, from, to.Version)
	switch {
	case to.Spec.Withdrawn != "":
		return refusalOfWithdrawn(to).err(heading)
	case from.IsZero():
		return nil
	case from.Compare(to.Version) >= 0:
		return refusal{cause: to.Version.String() + " is not higher", remedy: "choose a version above " + from.String()}.err(heading)
	}
	g := newGraph(p, from, to)
	if why, refused := g.explain(0, g.target()); refused {
		return why.err(heading)
	}
	return nil
}

// Next returns, in ascending order, the releases that the catalog's rules allow one upward hop to.
func Next(p *catalog.Product, from version.Version) (releases []*catalog.Release) {
	g := emptyGraph(p, from)
	for _, r := range p.Releases {
		if r.Version.Compare(from) > 0 {
			g.add(r, g.askedFor(r))
		}
	}
	hops := g.hopsFrom(0)
	for i, n := range g.nodes {
		if hops.Bit(i) == 1 {
			releases = append(releases, n.release)
		}
	}
	return releases
}

// Declared reports whether the stops, upgradeFrom and the product's own rules allow an upward hop, whatever its actions.
func Declared(from version.Version, to *catalog.Release) bool {
	g := emptyGraph(to.Product, from)
	// Of the releases on the way, only the later patches of the starting version affect the answer.
	for _, r := range between(to.Product, from, to.Version) {
		if !r.Version.SameMinor(from) || !to.Product.LatestPatchFirst {
			break
		}
		g.add(r, g.askedFor(r))
	}
	g.add(to, true)
	s := g.sweepFrom(0)
	n := &g.nodes[g.target()]
	return s.passedStop(n) == nil && !s.skipsMinor(n) && !s.skipsPatch(n) && n.upgradeFrom.Contains(from)
}
