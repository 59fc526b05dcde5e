// Package route finds the hops from an installed version to a target. It is
// pure: it reads the catalog's types and nothing else.
package route

import (
	"fmt"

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
}

// Request asks for a path.
type Request struct {
	Product *catalog.Product
	// From is zero when nothing is installed. It need not be in the catalog.
	From version.Version
	To   *catalog.Release
	// DowngradeTo is the installed release's downgradeTo, from the record. It is used when the catalog lacks that release.
	DowngradeTo *string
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

func downgrade(req Request) ([]Move, error) {
	var allowed, where string
	remedy := fmt.Sprintf("go forward to a release with the fix, or, if %s can read what %s wrote, ", req.To.Version, req.From)
	if installed := req.Product.Release(req.From); installed != nil {
		allowed = installed.Spec.DowngradeTo
		where = installed.Place("downgradeTo").String()
		remedy += "put it in downgradeTo"
	} else {
		if req.DowngradeTo != nil {
			allowed = *req.DowngradeTo
		}
		where = "no longer in the catalog"
		remedy += fmt.Sprintf("restore the folder of %s and put it in downgradeTo", req.From)
	}
	cause := fmt.Sprintf("%s allows no downgrade (%s)", req.From, where)
	if allowed != "" {
		r, err := version.ParseRange(allowed)
		if err == nil && r.Contains(req.To.Version) {
			return []Move{{req.From, req.To, fmt.Sprintf("a downgrade, which %s allows to %s", req.From, r)}}, nil
		}
		cause = fmt.Sprintf("%s allows a downgrade only to %s (%s)", req.From, allowed, where)
	}
	headline := fmt.Sprintf("%s: no downgrade from %s to %s", req.Product.Name, req.From, req.To.Version)
	return nil, refusal{cause: cause, remedy: remedy}.err(headline)
}
