package plan

import (
	"slices"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// ReplacedHop is a release that a hop was going to, until another took its place.
// The hop must end as if it had stopped there on its way.
type ReplacedHop struct {
	Version version.Version `json:"version"`
	// Ran is set if the release may have changed the product's data.
	Ran bool `json:"ran,omitempty"`
	// Finished has the steps that ran its actions and hooks to their end.
	Finished []Key `json:"finished,omitempty"`
}

// Start returns the version whose data the hop starts from. A first install has none, until a release of it has run.
func (h Hop) Start() version.Version {
	if at := slices.IndexFunc(h.Through, func(p ReplacedHop) bool { return p.Ran }); h.From.IsZero() && at >= 0 {
		return h.Through[at].Version
	}
	return h.From
}

// Fresh reports whether the hop is a first install that finds nothing of the product running.
func (h Hop) Fresh() bool { return h.Kind == Install && h.Start().IsZero() }

// Upgrades reports whether the hop takes what runs to a higher version, and so has checks.
func (h Hop) Upgrades() bool {
	return h.Kind == Upgrade || (h.Kind == Install && !h.Fresh() && h.Start().Compare(h.To) < 0)
}

// runs reports whether the hop runs an action, and from which version. One that a
// passage has finished runs again only if a hop from that passage would run it.
func (h Hop) runs(a api.Action) (from version.Version, runs bool) {
	from = h.From
	runs = catalog.RunsOn(a, string(h.Kind), h.From)
	for _, p := range h.Through {
		onward := p.Version.Compare(h.To) < 0 && catalog.RunsOn(a, string(Upgrade), p.Version)
		if slices.Contains(p.Finished, Key{Kind: ActionStep, Name: a.Name}) || (p.Ran && !runs) {
			from = p.Version
			runs = onward
		}
	}
	return from, runs
}

// passed reports whether a passage has finished a step.
func (h Hop) passed(key Key) bool {
	return slices.ContainsFunc(h.Through, func(p ReplacedHop) bool { return slices.Contains(p.Finished, key) })
}
