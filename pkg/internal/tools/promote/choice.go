package promote

import (
	"fmt"
	"slices"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/model/version"
)

// decide returns the decision, and the move that it makes, which may be nil.
func (s *subject) decide() (Decision, *move) {
	if s.unfit != nil {
		return *s.unfit, nil
	}
	d := s.decision()
	failures, lowest := s.failures()
	if len(failures) > 0 && lowest.Compare(s.current) <= 0 {
		return s.failedAtCurrent(d, failures, lowest), nil
	}

	var awaited *assessment
	var held *move
	var why *obstacle
	for _, m := range s.moves {
		if len(failures) > 0 && m.release.Version.Compare(lowest) >= 0 {
			continue
		}
		if found := m.obstacle(); found != nil {
			if held == nil {
				held = m
				why = found
			}
			continue
		}
		assessed := m.assess()
		if assessed.isSoaked {
			return m.promoted(assessed, failures), m
		}
		if awaited == nil || assessed.endsBefore(*awaited) {
			awaited = &assessed
		}
	}

	switch {
	case len(failures) > 0:
		d.To = lowest.String()
		d.Clusters = failures
		return d.is(Failed, "%s, as %s has failed on an early cluster", s.stays(), lowest), nil
	case awaited != nil && (held == nil || !awaited.until.IsZero() || slices.Index(s.moves, awaited.move) < slices.Index(s.moves, held)):
		d = awaited.describe()
		d.Until = awaited.until
		return d.is(Waiting, "%s, and waits for %s to soak%s", s.stays(), awaited.move, until(d.Until)), nil
	case held != nil:
		d = held.assess().describe()
		d.Clusters = s.silent()
		return d.is(why.state, "%s, as %s", s.stays(), why.text), nil
	}
	return s.nothingPending(d), nil
}

func (s *subject) stays() string {
	if s.entry == nil {
		return "is not added yet"
	}
	return "stays at " + s.current.String()
}

func (m *move) promoted(assessed assessment, failures []Holdup) Decision {
	d := assessed.describe()
	d.Clusters = append(failures, d.Clusters...)
	d.Untested, d.Warnings = m.laterPaths()
	d.Warnings = append(d.Warnings, m.unsupported()...)
	if undone := m.undoneEdits(); len(undone) > 0 {
		d.Warnings = append(d.Warnings, "this undoes an edit by hand to "+somePaths(undone))
	}
	if m.history.cut {
		d.Warnings = append(d.Warnings, "this is a shallow clone, so a change that a person has reverted may be promoted again; fetch the whole history")
	}
	soaked := "which has soaked on " + terminal.Count(len(assessed.soaks), "cluster")
	switch {
	case m.entry == nil:
		return d.is(Promoted, "added at %s, %s", m, soaked)
	case m.release.Version == m.current:
		return d.is(Promoted, "promoted %s at %s, %s", m.describeChanges(), m.current, soaked)
	}
	return d.is(Promoted, "promoted from %s to %s, %s", m.current, m, soaked)
}

func (s *subject) nothingPending(d Decision) Decision {
	d.Clusters = s.silent()
	if s.newest.Compare(s.current) > 0 {
		return d.is(Current, "%s, as %s is withdrawn", s.stays(), s.newest)
	}
	if differing := s.differences(s.later()); len(differing) > 0 && s.newest == s.current {
		d.Warnings = []string{"the next version will wait, as " + s.describeDifferences(differing)}
	}
	if s.entry == nil {
		return d.is(Current, "is not added, as the early clusters are asked for no release")
	}
	return d.is(Current, "is at %s, and nothing is pending", s.current)
}

// failures returns the early clusters that have failed, and the lowest version that any of them has failed on.
func (s *subject) failures() (failures []Holdup, lowest version.Version) {
	promoted := s.current
	if s.hasPendingChange() {
		promoted = version.Version{}
	}
	for _, m := range s.early {
		on := m.failedOn(promoted)
		if on.IsZero() || (m.Phase == api.PhaseBlocked && on.Compare(s.current) < 0) {
			continue
		}
		if len(failures) == 0 || on.Compare(lowest) < 0 {
			lowest = on
		}
		phase := m.Phase
		if m.Degraded {
			phase = api.PhaseDegraded
		}
		failures = append(failures, Holdup{Name: m.cluster, Reason: fmt.Sprintf("%s is %s on %s: %s", m.Name, phase, on, m.message())})
	}
	return failures, lowest
}

// hasPendingChange reports whether the early stream has the current version, with an entry that is not carried yet.
func (s *subject) hasPendingChange() bool {
	return s.Carry && s.newest == s.current && len(s.differences(s.later())) > 0
}

// failedAtCurrent reports a failure on a version that the later clusters already have, or are on their way to. The
// clusters that have that version would refuse a lower one, so the remedy is a pause.
func (s *subject) failedAtCurrent(d Decision, failures []Holdup, on version.Version) Decision {
	d.Clusters = failures
	if s.hasPendingChange() && on == s.current {
		d.Changes = s.differences(s.later())
		return d.is(Failed, "%s, as the new %s has failed on an early cluster", s.stays(), somePaths(d.Changes))
	}
	d = d.is(Failed, "%s was already promoted, and has failed on an early cluster", on)
	if s.entry.Spec.Paused {
		d.Message += "; this file has it paused"
	} else {
		d.Hold = fmt.Sprintf("products:\n  %q:\n    paused: true\n", s.entry.Name)
	}
	return d
}

// silent returns the early clusters whose reports do not count.
func (s *subject) silent() (holdups []Holdup) {
	for _, m := range s.early {
		if why := m.whySilent(); why != "" {
			holdups = append(holdups, Holdup{Name: m.cluster, Reason: why})
		}
	}
	return slices.Compact(holdups)
}
