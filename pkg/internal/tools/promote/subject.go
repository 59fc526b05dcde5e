package promote

import (
	"fmt"
	"maps"
	"slices"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/report"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan/route"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// subject is one installation of a file that has promotion.
type subject struct {
	*promoter
	promotion *catalog.Promotion
	entry     *catalog.Entry
	product   *catalog.Product
	// current is the file's version, and newest is the highest version that the early clusters are asked to run.
	current, newest version.Version
	early           []member
}

// gather finds the early clusters. A cluster that runs ahead of its stream makes no version pending, unless all the
// early clusters do.
func (s *subject) gather(earlier []*catalog.Entry) {
	resolved := map[string]version.Version{}
	asked := func(e *catalog.Entry) version.Version {
		if _, known := resolved[e.Spec.Version]; !known {
			resolved[e.Spec.Version] = version.Version{}
			if release, _, err := s.product.Resolve(e.Spec.Version); err == nil {
				resolved[e.Spec.Version] = release.Version
			}
		}
		return resolved[e.Spec.Version]
	}
	for _, c := range s.Clusters {
		if !s.promotion.IsEarly(c) {
			continue
		}
		for _, e := range catalog.Counterparts(c.Entries, s.entry) {
			m := newMember(c.Name, e, asked(e), s.Readings[c.Name])
			if len(s.early) == 0 || m.asked.Compare(s.newest) < 0 {
				s.newest = m.asked
			}
			s.early = append(s.early, m)
		}
	}
	if own := catalog.Counterparts(earlier, s.entry); len(own) == 1 && asked(own[0]).Compare(s.newest) > 0 {
		s.newest = asked(own[0])
	}
}

func (s *subject) decide(d Decision) Decision {
	failures, lowest := s.failures()
	if len(failures) > 0 && lowest.Compare(s.current) <= 0 {
		return s.failedAfterPromotion(d, failures, lowest)
	}
	var awaited *assessment
	var refusal error
	for _, release := range s.candidates() {
		if len(failures) > 0 && release.Version.Compare(lowest) >= 0 {
			continue
		}
		if _, err := route.Find(route.Request{Product: s.product, From: s.current, To: release}); err != nil {
			refusal = err
			continue
		}
		assessed := s.assess(release)
		if assessed.soaked {
			d.To = release.Version.String()
			d.Clusters = append(failures, assessed.holdups...)
			d.Untested, d.Warnings = s.laterPaths(release)
			return d.is(Promoted, "promoted from %s to %s, which has soaked on %s",
				s.current, d.To, terminal.Count(assessed.reporting, "cluster"))
		}
		if awaited == nil || assessed.endsBefore(*awaited) {
			awaited = &assessed
		}
	}
	switch {
	case len(failures) > 0:
		d.To = lowest.String()
		d.Clusters = failures
		return d.is(Failed, "stays at %s, as %s has failed on an early cluster", s.current, lowest)
	case awaited != nil && (refusal == nil || !awaited.until.IsZero()):
		d.To = awaited.release.Version.String()
		d.Until = awaited.until
		d.Clusters = awaited.holdups
		return d.is(Waiting, "stays at %s, and waits for %s to soak%s", s.current, d.To, until(d.Until))
	case refusal != nil:
		return d.is(Failed, "stays at %s: %v", s.current, refusal)
	}
	d.Clusters = s.silent()
	if s.newest.Compare(s.current) > 0 {
		return d.is(Current, "stays at %s, as %s is withdrawn", s.current, s.newest)
	}
	return d.is(Current, "is at %s, and nothing is pending", s.current)
}

// candidates returns the releases above the current version that are asked for or have been Ready somewhere, the
// highest first. A release above s.newest is left out even if it has soaked, because it was taken back in git.
func (s *subject) candidates() (releases []*catalog.Release) {
	texts := map[string]bool{s.newest.String(): true}
	for _, m := range s.early {
		for _, soak := range m.Soaks {
			texts[soak.Version] = true
		}
	}
	for text := range maps.Keys(texts) {
		v, err := version.Parse(text)
		if err != nil || v.Compare(s.current) <= 0 || v.Compare(s.newest) > 0 {
			continue
		}
		if release := s.product.Release(v); release != nil && release.Spec.Withdrawn == "" {
			releases = append(releases, release)
		}
	}
	slices.SortFunc(releases, func(a, b *catalog.Release) int { return b.Version.Compare(a.Version) })
	return slices.Compact(releases)
}

// failures returns the early clusters that have failed, and the lowest version that any of them has failed on.
func (s *subject) failures() (failures []Holdup, lowest version.Version) {
	for _, m := range s.early {
		on := m.failedOn(s.current)
		if on.IsZero() {
			continue
		}
		if len(failures) == 0 || on.Compare(lowest) < 0 {
			lowest = on
		}
		phase := m.Phase
		if m.Degraded {
			phase = api.PhaseDegraded
		}
		failures = append(failures, Holdup{Name: m.cluster, Reason: fmt.Sprintf("%s is %s on %s: %s", m.Name, phase, on, m.Message)})
	}
	return failures, lowest
}

// failedAfterPromotion reports a failure on a version that the later clusters already have, or are on their way to.
// The clusters that have that version would refuse a lower one, so the remedy is a pause.
func (s *subject) failedAfterPromotion(d Decision, failures []Holdup, on version.Version) Decision {
	d.Clusters = failures
	d = d.is(Failed, "%s was already promoted, and has failed on an early cluster", on)
	if s.entry.Spec.Paused {
		d.Message += "; this file has it paused"
	} else {
		d.Hold = fmt.Sprintf("products:\n  %q:\n    paused: true\n", s.entry.Name)
	}
	return d
}

func (s *subject) silent() (holdups []Holdup) {
	for _, m := range s.early {
		if m.reading.State != report.Fresh {
			holdups = append(holdups, Holdup{Name: m.cluster, Reason: m.reading.Fault})
		}
	}
	return slices.Compact(holdups)
}
