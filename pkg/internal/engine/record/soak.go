package record

import (
	"slices"
	"time"

	"hopwise.dev/hopwise/pkg/api"
)

// maxSoaks is how many spans are kept.
const maxSoaks = 20

// soak keeps, for each recent version, the last span of time for which the installation was Ready at it, and the
// longest sound one before that, so that a pause or a change of values does not undo a finished soak. It keeps
// none for a cluster that does not report, and goes by the last status where there is no commit to tell.
//
// A span lasts while the release is only briefly unhealthy, and while the next hop only waits. Otherwise a cluster with a weekly
// window would never finish a soak under daily commits.
func (o Observation) soak(s *api.InstallationStatus) {
	last := o.Stored.Status
	at := o.Record.Version().String()
	if o.Cluster != nil && o.Cluster.Reports == nil {
		return
	}
	changing := o.Record.Journal.Hop != nil && o.Record.Journal.Hop.To.String() == at
	s.Digest = o.Digest
	if s.Digest == "" && last.Version == at && !changing {
		s.Digest = last.Digest
	}
	ready := s.Phase == api.PhaseReady && (o.Digest != "" || (!o.HasCommit && s.Digest != ""))
	ready = ready || (o.Installed == api.PhaseReady && s.Digest != "")
	degraded := DegradationOf(*s)
	briefly := !degraded.Since.IsZero() && !degraded.Lasting
	faulty := degraded.Lasting || (s.Phase == api.PhaseFailed && s.Target == at)
	s.Soaks = slices.Clone(last.Soaks)
	lasts := false
	for i := range s.Soaks {
		soak := &s.Soaks[i]
		soak.Broken = soak.Broken || (faulty && soak.Version == at)
		if soak.Until != nil {
			continue
		}
		lasts = (ready || briefly) && soak.Version == at && soak.Digest == s.Digest
		if !lasts {
			soak.Until = new(Stamp(o.Now))
		}
	}
	if ready && !lasts {
		s.Soaks = keepLongest(s.Soaks, at, s.Digest)
		begun := api.Soak{Version: at, Digest: s.Digest, Since: Stamp(o.Now)}
		s.Soaks = append(s.Soaks[max(len(s.Soaks)+1-maxSoaks, 0):], begun)
	}
}

// keepLongest drops a version's spans, which have all ended, but for the longest that can still count.
func keepLongest(soaks []api.Soak, version, digest string) []api.Soak {
	length := func(s api.Soak) time.Duration { return s.Until.Sub(s.Since.Time) }
	var longest *api.Soak
	var kept []api.Soak
	for i, s := range soaks {
		switch {
		case s.Version != version:
			kept = append(kept, s)
		case s.Digest == digest && !s.Broken && (longest == nil || length(s) > length(*longest)):
			longest = &soaks[i]
		}
	}
	if longest != nil {
		kept = append(kept, *longest)
	}
	return kept
}
