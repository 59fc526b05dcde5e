package promote

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/report"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan/route"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// assessment is the state of one move on the early clusters.
type assessment struct {
	move     *move
	isSoaked bool
	soaks    []Soak
	holdups  []Holdup
	// until is when the soak will end. It is zero unless only time is lacking.
	until time.Time
}

func (m *move) assess() assessment {
	result := assessment{move: m}
	var awaited []Holdup
	for _, early := range m.early {
		if early.whySilent() != "" {
			continue
		}
		if soak, why := early.soak(m); why.Reason != "" {
			awaited = append(awaited, why)
		} else {
			result.soaks = append(result.soaks, soak)
		}
	}
	silent := m.silent()
	enough := len(result.soaks)+len(awaited) > 0 && len(silent) <= m.MaxSilent
	result.soaks = slices.CompactFunc(result.soaks, func(a, b Soak) bool { return a.Name == b.Name })
	result.isSoaked = enough && len(awaited) == 0
	result.holdups = append(awaited, silent...)
	if enough && len(awaited) > 0 && !slices.ContainsFunc(awaited, func(w Holdup) bool { return w.Until.IsZero() }) {
		result.until = slices.MaxFunc(awaited, func(a, b Holdup) int { return a.Until.Compare(b.Until) }).Until
	}
	return result
}

// describe returns a decision about the move, with no state yet.
func (a assessment) describe() Decision {
	d := a.move.decision()
	d.To = a.move.release.Version.String()
	d.Changes = a.move.changes()
	d.Removed = a.move.removals()
	d.Soaked = a.soaks
	d.Clusters = a.holdups
	return d
}

func (a assessment) endsBefore(other assessment) bool {
	return !a.until.IsZero() && (other.until.IsZero() || a.until.Before(other.until))
}

func until(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return ", until the first reports after " + t.Format(time.RFC3339)
}

// laterPaths returns the hops to a release that no early cluster took, and a warning for each start that has no path.
func (m *move) laterPaths() (untested, warnings []string) {
	if m.entry == nil {
		return nil, nil
	}
	to := m.release
	taken := map[string]bool{}
	for _, early := range m.early {
		for _, hop := range early.Hops {
			if hop.Result == record.ResultDone {
				taken[hop.From+" to "+hop.To] = true
			}
		}
	}
	starts, pinned := m.laterStarts()
	if len(pinned) > 0 && to.Version != m.current {
		warnings = append(warnings, fmt.Sprintf("%s will not follow, as another file sets the version, such as %s",
			terminal.Count(len(pinned), "cluster"), pinned[0]))
	}
	for _, from := range slices.SortedFunc(maps.Keys(starts), version.Version.Compare) {
		if from.Compare(to.Version) >= 0 {
			continue
		}
		hops, err := route.Find(route.Request{Product: m.product, From: from, To: to})
		if err != nil {
			cause, _, _ := strings.Cut(err.Error(), "\n")
			warnings = append(
				warnings,
				fmt.Sprintf("%s, such as %s, will be blocked: %s", terminal.Count(len(starts[from]), "cluster"), starts[from][0], cause),
			)
		}
		for _, hop := range hops {
			if name := fmt.Sprintf("%s to %s", hop.From, hop.Release.Version); !taken[name] && !slices.Contains(untested, name) {
				untested = append(untested, name)
			}
		}
	}
	return untested, warnings
}

// reported returns an installation from a cluster's last report, even an old or unsigned one. It may return nil.
func (s *stream) reported(cluster, installation string) *report.Installation {
	if r := s.Readings[cluster].Report; r != nil {
		return r.Find(installation)
	}
	return nil
}

// laterStarts groups the later clusters by the version that they report, or else by the file's version. For each
// cluster that overrides the file's version, pinned has the place where it does so.
func (s *subject) laterStarts() (starts map[version.Version][]string, pinned []catalog.Place) {
	starts = map[version.Version][]string{}
	for _, c := range s.laterClusters {
		own := catalog.Find(c.Entries, s.entry.Name)
		if own == nil || own.Spec.Absent {
			continue
		}
		if place := own.Place("version"); place != s.entry.Place("version") {
			pinned = append(pinned, place)
			continue
		}
		at := s.current
		if in := s.reported(c.Name, s.entry.Name); in != nil && in.Version != "" {
			at, _ = version.Parse(in.Version) // Parsing the report has checked it.
		}
		starts[at] = append(starts[at], c.Name)
	}
	return starts, pinned
}
