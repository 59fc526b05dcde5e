package route

import (
	"fmt"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// A refusal says why a hop is not allowed.
type refusal struct {
	cause string
	// aside names a release that would have helped, had it been usable.
	aside  string
	remedy string
}

func (r refusal) reason() string { return catalog.OneLine(r.cause) }

func (r refusal) err(heading string) error {
	return Refusal{Cause: heading + "\n  " + catalog.OneLine(r.cause+r.aside), Remedy: r.remedy}
}

// Refusal is why the catalog allows no hop, and the edit that would allow it.
type Refusal struct{ Cause, Remedy string }

func (r Refusal) Error() string { return r.Cause + "\n  " + r.Remedy }

func refusalOfWithdrawn(r *catalog.Release) refusal {
	return refusal{
		cause:  fmt.Sprintf("%s is withdrawn: %s (%s)", r.Version, strings.TrimSpace(r.Spec.Withdrawn), r.Place("withdrawn")),
		remedy: "choose another version",
	}
}

// explain gives the first rule that forbids a hop to a usable node.
func (g *graph) explain(from, to int) (why refusal, refused bool) {
	s := g.sweepFrom(from)
	n := &g.nodes[to]
	skipped := g.nodes[from+1 : to]
	for i := range skipped {
		s.skip(&skipped[i])
	}
	var helps func(version.Version) bool
	switch {
	case !n.upgradeFrom.Contains(s.from):
		why = refusalOfUpgradeFrom(n)
		helps = n.upgradeFrom.Contains
	case s.passedStop(n) != nil:
		why = refusalOfStop(s.nextStop)
		helps = s.nextStop.Range.Contains
	case s.skipsMajor(n):
		why, helps = s.refusalOfMajor()
	case s.skipsMinor(n):
		why, helps = s.refusalOfMinor(n)
	case s.skipsPatch(n):
		return refusal{
			cause: fmt.Sprintf("%d.%d is left only from its latest patch, %s (latestPatchFirst)",
				s.from.Major(), s.from.Minor(), s.latestPatch.version),
			remedy: fmt.Sprintf("go to %s first, or turn off latestPatchFirst in product.yaml", s.latestPatch.version),
		}, true
	case !s.keepsMigrations(n):
		why, helps = s.refusalOfMigration(n)
	default:
		return refusal{}, false
	}
	why.aside = unusable(skipped, helps)
	return why, true
}

func refusalOfUpgradeFrom(n *node) refusal {
	wanted := n.upgradeFrom.String()
	if !n.upgradeFrom.Below(n.version) && !n.upgradeFrom.HasGaps() {
		wanted += " <" + n.version.String()
	}
	return refusal{
		cause:  fmt.Sprintf("%s takes upgrades from %s (%s)", n.version, n.upgradeFrom, n.release.Place("upgradeFrom")),
		remedy: fmt.Sprintf("add a release in %s, or widen upgradeFrom", wanted),
	}
}

func refusalOfStop(stop *catalog.Stop) refusal {
	return refusal{
		cause:  fmt.Sprintf("upgrades must stop in %s (%s)", stop.Range, stop.Place),
		remedy: fmt.Sprintf("add a release in %s, or remove the stop", stop.Range),
	}
}

func (s *sweep) refusalOfMajor() (refusal, func(version.Version) bool) {
	next := s.from.Major() + 1
	return refusal{
		cause:  fmt.Sprintf("%d.x may not be skipped (everyMajor)", next),
		remedy: fmt.Sprintf("add a release in %d.x, or turn off everyMajor in product.yaml", next),
	}, func(v version.Version) bool { return v.Major() == next }
}

func (s *sweep) refusalOfMinor(n *node) (refusal, func(version.Version) bool) {
	next := minor{s.from.Major(), s.from.Minor() + 1}
	if n.version.Major() > next.major && s.lastMinor(next.major) < next.minor {
		next = minor{next.major + 1, 0}
	}
	why := refusal{
		cause:  fmt.Sprintf("%s may not be skipped (everyMinor)", next),
		remedy: fmt.Sprintf("add a release in %s.x, or turn off everyMinor in product.yaml", next),
	}
	if !s.product.EveryMinor {
		why = refusal{
			cause:  fmt.Sprintf("%s is too many minor versions above %s (maxMinors: %d)", minorOf(n.version), minorOf(s.from), s.product.MaxMinors),
			remedy: fmt.Sprintf("add a release in between, such as one in %s.x, or raise maxMinors in product.yaml", next),
		}
	}
	return why, func(v version.Version) bool { return !v.SameMinor(s.from) && !s.skipsMinor(&node{version: v}) }
}

func (s *sweep) refusalOfMigration(n *node) (refusal, func(version.Version) bool) {
	name, owner := s.lostMigration(n)
	remedy := fmt.Sprintf("copy the action %s to %s", name, n.version)
	if slices.ContainsFunc(n.actions, func(a action) bool { return a.name == name }) {
		remedy = fmt.Sprintf("widen the from of the action %s in %s to hold %s", name, n.version, s.from)
	}
	return refusal{
		cause: fmt.Sprintf("%s has the action %s (%s), which %s does not run from %s",
			owner.version, name, owner.release.Place("actions."+name), n.version, s.from),
		remedy: remedy,
	}, owner.version.Equal
}

// unusable describes the highest skipped release that would help. It returns "" if any release that would help is usable.
func unusable(skipped []node, helps func(version.Version) bool) string {
	var aside string
	for _, n := range skipped {
		switch {
		case !helps(n.version):
		case n.usable:
			return ""
		case n.release.Spec.Withdrawn != "":
			aside = fmt.Sprintf(", and %s is withdrawn: %s", n.version, n.release.Spec.Withdrawn)
		default:
			aside = fmt.Sprintf(", and %s is a prerelease, which is a hop only when stops names it", n.version)
		}
	}
	return aside
}
