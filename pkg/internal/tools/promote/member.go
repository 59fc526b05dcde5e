package promote

import (
	"cmp"
	"fmt"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/report"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// member is one installation on an early cluster.
type member struct {
	cluster string
	// asked is the version that git asks for on this cluster.
	asked   version.Version
	reading report.Reading
	// Installation is empty unless a fresh report has it.
	*report.Installation
}

var unreported = &report.Installation{}

func newMember(cluster string, entry *catalog.Entry, asked version.Version, reading report.Reading) member {
	m := member{cluster, asked, reading, unreported}
	if reading.State == report.Fresh {
		if in := reading.Report.Find(entry.Name); in != nil && in.Product == entry.Spec.Product {
			m.Installation = in
		}
	}
	return m
}

// failedOn returns the version that the installation is stuck on, or zero. A blocked installation has written nothing,
// so it does not count against a version that is already promoted.
func (m member) failedOn(promoted version.Version) version.Version {
	text := cmp.Or(m.Target, m.Version)
	switch {
	case m.Phase == api.PhaseDegraded || m.Degraded:
		text = m.Version
	case m.Phase != api.PhaseFailed && m.Phase != api.PhaseBlocked:
		return version.Version{}
	case m.Phase == api.PhaseFailed && len(m.Path) > 0:
		text = m.Path[0]
	}
	on, err := version.Parse(text)
	if err != nil && m.Phase == api.PhaseFailed {
		on, _ = version.Parse(m.Version) // Parsing the report has checked it.
	}
	if m.Phase == api.PhaseBlocked && on.Compare(promoted) <= 0 {
		return version.Version{}
	}
	return on
}

// soak says whether the installation has been Ready at a release for long enough and, if not, why. Time counts only up
// to the report, as nobody has seen what came after it.
func (m member) soak(v version.Version, digest string, needed time.Duration, now time.Time) (done bool, why Holdup) {
	seen := m.reading.Report.ReportedAt
	text := v.String()
	if seen.After(now) {
		seen = now
	}
	why = Holdup{Name: m.cluster}
	for _, span := range m.Soaks {
		if span.Version != text {
			continue
		}
		runs := m.Version == text && (m.Phase == api.PhaseReady || m.Phase == api.PhaseWaiting)
		end := seen
		ongoing := span.Until == nil && runs
		if span.Until != nil && span.Until.Time.Before(seen) {
			end = span.Until.Time
		}
		switch {
		case span.Digest != digest:
			why.Reason = fmt.Sprintf("it ran %s with other files than the repository has now", v)
		case span.Broken:
			why.Reason = fmt.Sprintf("it became unhealthy at %s", v)
		case span.Until == nil && (m.Phase == api.PhaseDegraded || m.Degraded):
			why.Reason = fmt.Sprintf("it is unhealthy at %s for now", v)
		case span.Until == nil && (!ongoing || m.Unchecked):
			why.Reason = "its last report was written without a look at " + m.Name
		case end.Sub(span.Since.Time) >= needed:
			return true, Holdup{}
		case ongoing:
			why.Until = span.Since.Add(needed).UTC()
			why.Reason = fmt.Sprintf("it is healthy at %s, and soaks", v)
		default:
			why.Reason = fmt.Sprintf("it was Ready at %s for less than the soak", v)
		}
	}
	if why.Reason == "" {
		why.Reason = m.whyNotSoaking(v)
	}
	return false, why
}

func (m member) whyNotSoaking(v version.Version) string {
	switch {
	case m.Installation == unreported:
		return "its report does not have the product yet"
	case !m.asked.IsZero() && m.asked.Compare(v) < 0:
		return fmt.Sprintf("its cluster file asks for %s", m.asked)
	case m.Message != "" && !m.Phase.AtRest():
		return fmt.Sprintf("it is %s: %s", m.Phase, m.Message)
	}
	return fmt.Sprintf("it is at %s, and has not been Ready at %s", cmp.Or(m.Version, "no version"), v)
}
