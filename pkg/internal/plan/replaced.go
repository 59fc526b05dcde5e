package plan

import (
	"slices"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// ReplacedHop is a release that a hop was going to, until another release replaced it. The hop must end as if it had
// stopped at the replaced release on its way.
type ReplacedHop struct {
	Version version.Version `json:"version"`
	// Ran is set if the release may have changed the product's data.
	Ran bool `json:"ran,omitempty"`
	// Finished lists the steps that ran the release's actions and hooks to their end.
	Finished []Key `json:"finished,omitempty"`
}

// Start returns the version whose data the hop starts from. A first install has no such version, until one of the
// releases that it replaced has run.
func (h Hop) Start() version.Version {
	at := slices.IndexFunc(h.Through, func(replaced ReplacedHop) bool { return replaced.Ran })
	if h.From.IsZero() && at >= 0 {
		return h.Through[at].Version
	}
	return h.From
}

// Fresh reports whether the hop is a first install that finds nothing of the product running.
func (h Hop) Fresh() bool { return h.Kind == Install && h.Start().IsZero() }

// Upgrades reports whether the hop takes a running product to a higher version, and so has checks.
func (h Hop) Upgrades() bool {
	return h.Kind == Upgrade || (h.Kind == Install && !h.Fresh() && h.Start().Compare(h.To) < 0)
}

// runs reports whether the hop runs an action, and from which version. An action that a replaced hop has finished runs
// again only if an upgrade from the replaced version would run it.
func (h Hop) runs(a api.Action) (from version.Version, runs bool) {
	from = h.From
	runs = catalog.RunsOn(a, string(h.Kind), h.From)
	for _, replaced := range h.Through {
		runsOnLaterUpgrade := replaced.Version.Compare(h.To) < 0 && catalog.RunsOn(a, string(Upgrade), replaced.Version)
		finished := slices.Contains(replaced.Finished, Key{Kind: ActionStep, Name: a.Name})
		if finished || (replaced.Ran && !runs) {
			from = replaced.Version
			runs = runsOnLaterUpgrade
		}
	}
	return from, runs
}

// finishedByReplacedHop reports whether one of the replaced hops has finished a step.
func (h Hop) finishedByReplacedHop(key Key) bool {
	return slices.ContainsFunc(h.Through, func(replaced ReplacedHop) bool { return slices.Contains(replaced.Finished, key) })
}
