package record

import (
	"slices"
	"time"

	"hopwise.dev/hopwise/pkg/api"
)

// maxSoaks is how many spans are kept.
const maxSoaks = 20

// soak keeps two spans of time for each recent version. One is the last span in which the installation was Ready at
// that version. The other is the longest unbroken span before it, so that a pause or a change of values does not undo a
// finished soak. It keeps no spans for a cluster that does not report. If there is no commit, it uses the last status.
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
	usesLastDigest := !o.HasCommit && s.Digest != ""
	readyAtRest := s.Phase == api.PhaseReady && (o.Digest != "" || usesLastDigest)
	readyWhileWaiting := o.Installed == api.PhaseReady && s.Digest != ""
	ready := readyAtRest || readyWhileWaiting
	degraded := DegradationOf(*s)
	brieflyUnhealthy := !degraded.Since.IsZero() && !degraded.Lasting
	failedAtThisVersion := s.Phase == api.PhaseFailed && s.Target == at
	faulty := degraded.Lasting || failedAtThisVersion
	s.Soaks = slices.Clone(last.Soaks)
	spanContinues := false
	for i := range s.Soaks {
		soak := &s.Soaks[i]
		soak.Broken = soak.Broken || (faulty && soak.Version == at)
		if soak.Until != nil {
			continue
		}
		sameRelease := soak.Version == at && soak.Digest == s.Digest
		spanContinues = sameRelease && (ready || brieflyUnhealthy)
		if !spanContinues {
			soak.Until = new(Stamp(o.Now))
		}
	}
	if ready && !spanContinues {
		s.Soaks = keepLongest(s.Soaks, at, s.Digest)
		begun := api.Soak{Version: at, Digest: s.Digest, Since: Stamp(o.Now)}
		s.Soaks = append(s.Soaks[max(len(s.Soaks)+1-maxSoaks, 0):], begun)
	}
}

// keepLongest drops the spans of a version, except for the longest span that can still count. All of these spans have
// ended.
func keepLongest(soaks []api.Soak, version, digest string) []api.Soak {
	length := func(s api.Soak) time.Duration { return s.Until.Sub(s.Since.Time) }
	var longest *api.Soak
	var kept []api.Soak
	for i, s := range soaks {
		canCount := s.Digest == digest && !s.Broken
		switch {
		case s.Version != version:
			kept = append(kept, s)
		case canCount && (longest == nil || length(s) > length(*longest)):
			longest = &soaks[i]
		}
	}
	if longest != nil {
		kept = append(kept, *longest)
	}
	return kept
}
