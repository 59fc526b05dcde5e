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

// assessment is the state of one release on the early clusters.
type assessment struct {
	release *catalog.Release
	soaked  bool
	// reporting counts the clusters with a fresh report.
	reporting int
	holdups   []Holdup
	// until is when the soak will end. It is zero unless only time is lacking.
	until time.Time
}

func (s *subject) assess(release *catalog.Release) assessment {
	result := assessment{release: release}
	silent := s.silent()
	reporting := map[string]bool{}
	var awaited []Holdup
	for _, m := range s.early {
		if m.reading.State != report.Fresh {
			continue
		}
		reporting[m.cluster] = true
		if done, why := m.soak(release.Version, s.digest(release), s.promotion.Soak, s.Now); !done {
			awaited = append(awaited, why)
		}
	}
	enough := len(reporting) > 0 && len(silent) <= s.promotion.MaxSilent
	result.reporting = len(reporting)
	result.soaked = enough && len(awaited) == 0
	result.holdups = append(awaited, silent...)
	if enough && len(awaited) > 0 && !slices.ContainsFunc(awaited, func(w Holdup) bool { return w.Until.IsZero() }) {
		result.until = slices.MaxFunc(awaited, func(a, b Holdup) int { return a.Until.Compare(b.Until) }).Until
	}
	return result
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
func (s *subject) laterPaths(to *catalog.Release) (untested, warnings []string) {
	taken := map[string]bool{}
	for _, m := range s.early {
		for _, hop := range m.Hops {
			if hop.Result == record.ResultDone {
				taken[hop.From+" to "+hop.To] = true
			}
		}
	}
	starts, pinned := s.laterStarts()
	if len(pinned) > 0 {
		warnings = append(warnings, fmt.Sprintf("%s will not follow, as another file sets the version, such as %s",
			terminal.Count(len(pinned), "cluster"), pinned[0]))
	}
	for _, from := range slices.SortedFunc(maps.Keys(starts), version.Version.Compare) {
		if from.Compare(to.Version) >= 0 {
			continue
		}
		hops, err := route.Find(route.Request{Product: s.product, From: from, To: to})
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

// laterStarts groups the later clusters by the version that they report, or else by the file's version. For each
// cluster that overrides the file's version, pinned has the place where it does so.
func (s *subject) laterStarts() (starts map[version.Version][]string, pinned []catalog.Place) {
	starts = map[version.Version][]string{}
	for _, c := range s.Clusters {
		own := slices.IndexFunc(c.Entries, func(e *catalog.Entry) bool { return e.Name == s.entry.Name && !e.Spec.Absent })
		if !s.promotion.IsLater(c) || own < 0 {
			continue
		}
		if place := c.Entries[own].Place("version"); place != s.entry.Place("version") {
			pinned = append(pinned, place)
			continue
		}
		at, err := version.Parse(newMember(c.Name, s.entry, s.current, s.Readings[c.Name]).Version)
		if err != nil {
			at = s.current
		}
		starts[at] = append(starts[at], c.Name)
	}
	return starts, pinned
}
