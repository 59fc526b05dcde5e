package promote

import (
	"cmp"
	"fmt"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/report"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// member is one installation on an early cluster.
type member struct {
	// cluster is the name of the cluster, and file its file.
	cluster, file string
	entry         *catalog.Entry
	// asked is the version that git asks for on this cluster.
	asked   version.Version
	reading report.Reading
	// Installation is empty unless a report that counts has it.
	*report.Installation
}

var unreported = &report.Installation{}

func newMember(cluster *catalog.Cluster, entry *catalog.Entry, asked version.Version, reading report.Reading) member {
	m := member{cluster.Name, cluster.File, entry, asked, reading, unreported}
	if m.whySilent() == "" {
		if in := reading.Report.Find(entry.Name); in != nil && in.Product == entry.Spec.Product {
			m.Installation = in
		}
	}
	return m
}

// whySilent says why the cluster's report does not count. It returns "" if it does.
func (m member) whySilent() string {
	switch {
	case m.reading.State != report.Fresh:
		return cmp.Or(m.reading.Fault, "it has not reported")
	case m.reading.Trusted:
		return ""
	case m.reading.Key.Line == "":
		return "its report is not signed, so anyone could have written it\n  upgrade its Hopwise, and then run: " + problem.Trust(m.cluster).String()
	}
	return "its file has no reports.publicKey, so anyone could have written its report\n  to accept the report's key: " + problem.Trust(m.cluster).String()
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

// firstRelease is before any Hopwise ran. A soak that claims to be older began under a clock that was not set.
var firstRelease = time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)

// soak returns the span for which the installation has been Ready with a move, if that is long enough. Otherwise it says
// why there is none.
func (m member) soak(move *move) (Soak, Holdup) {
	v := move.release.Version
	why := Holdup{Name: m.cluster, Reason: m.whyNotSoaking(v)}
	if target, err := version.Parse(m.Target); m.asked.Compare(v) < 0 || (err == nil && target.Compare(v) < 0) {
		return Soak{}, why
	}
	hasRunIt := false
	for _, span := range m.Soaks {
		isOfEntry := move.isSoakOfEntry(span)
		switch {
		case span.Version != v.String():
		case isOfEntry && !move.ranWithKnownOverrides(m, span):
			if !hasRunIt {
				why.Reason = fmt.Sprintf("it ran %s with another entry than %s has now", v, m.file)
			}
		case isOfEntry && span.Files == move.index.Release(move.release).Digest:
			soak, whyNot := m.judge(span, move.Soak, move.Now)
			if whyNot.Reason == "" {
				return soak, whyNot
			}
			why = whyNot
			hasRunIt = true
		case hasRunIt:
		case span.Files == "":
			why.Reason = "its Hopwise is too old to report what it ran; upgrade that"
		case isOfEntry:
			why.Reason = fmt.Sprintf("it ran %s with other files than the repository has now", v)
		default:
			why.Reason = fmt.Sprintf("it ran %s with another entry than %s has now", v, move.From)
		}
	}
	return Soak{}, why
}

// judge says whether a span is long enough and, if not, why. Time counts only from the hop that brought the version, and
// only up to the report, as nobody has seen what came after it.
func (m member) judge(span api.Soak, needed time.Duration, now time.Time) (Soak, Holdup) {
	soak := Soak{Name: m.cluster, Since: span.Since.UTC(), Until: m.reading.Report.ReportedAt.UTC()}
	if soak.Until.After(now) {
		soak.Until = now.UTC()
	}
	if span.Until != nil && span.Until.Time.Before(soak.Until) {
		soak.Until = span.Until.UTC()
	}
	for _, hop := range m.Hops {
		if hop.To == span.Version && hop.Result == record.ResultDone && hop.Time.After(soak.Since) && !hop.Time.After(soak.Until) {
			soak.Since = hop.Time
		}
	}
	runs := m.Version == span.Version && (m.Phase == api.PhaseReady || m.Phase == api.PhaseWaiting)

	why := Holdup{Name: m.cluster}
	switch {
	case span.Since.Time.Before(firstRelease):
		why.Reason = fmt.Sprintf("its soak began in %d; check the cluster's clock", span.Since.Year())
	case span.Broken:
		why.Reason = "it became unhealthy at " + span.Version
	case span.Until == nil && (m.Phase == api.PhaseDegraded || m.Degraded):
		why.Reason = fmt.Sprintf("it is unhealthy at %s for now", span.Version)
	case span.Until == nil && (!runs || m.Unchecked):
		why.Reason = "its last report was written without a look at " + m.Name
	case soak.Until.Sub(soak.Since) >= needed:
	case span.Until == nil:
		why.Until = soak.Since.Add(needed)
		why.Reason = fmt.Sprintf("it is healthy at %s, and soaks", span.Version)
	default:
		why.Reason = fmt.Sprintf("it was Ready at %s for less than the soak", span.Version)
		if m.Version == span.Version && m.Phase == api.PhaseWaiting {
			why.Reason += ", and is now Waiting: " + m.message()
		}
	}
	return soak, why
}

func (m member) whyNotSoaking(v version.Version) string {
	switch {
	case m.Installation == unreported:
		return "its report does not have the product yet"
	case !m.asked.IsZero() && m.asked.Compare(v) < 0:
		return fmt.Sprintf("its cluster file asks for %s", m.asked)
	case m.Message != "" && !m.Phase.AtRest():
		return fmt.Sprintf("it is %s: %s", m.Phase, m.message())
	}
	return fmt.Sprintf("it is at %s, and has not been Ready at %s", cmp.Or(m.Version, "no version"), v)
}

// message returns the installation's message, with each command in it naming the cluster.
func (m member) message() string {
	return m.At(problem.Address{Cluster: m.cluster, Namespace: m.reading.Report.Namespace}).Message
}
