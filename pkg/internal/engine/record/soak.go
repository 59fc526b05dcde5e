package record

import (
	"slices"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// maxSoaks is how many spans are kept.
const maxSoaks = 20

// ClockSkew is how far two clocks may differ.
const ClockSkew = 5 * time.Minute

// soak keeps two spans of time for each recent content. One is the last span in which the installation was Ready with
// that content. The other is the longest unbroken span before it, so that a pause does not undo a finished soak.
//
// A span lasts while the release is only briefly unhealthy, and while the next hop only waits. Otherwise a cluster with a weekly
// window would never finish a soak under daily commits.
func (o Observation) soak(s *api.InstallationStatus) {
	at := o.Record.Version().String()
	if s.Running != nil && o.Record.Journal.Hop == nil {
		s.Digest = object.DigestOf(s.Running)
	}
	readyAtRest := s.Phase == api.PhaseReady && (o.isAsCommitted() || !o.HasCommit)
	ready := s.Digest != "" && (readyAtRest || o.Installed == api.PhaseReady)
	degraded := DegradationOf(*s)
	brieflyUnhealthy := !degraded.Since.IsZero() && !degraded.Lasting

	s.Soaks = slices.DeleteFunc(slices.Clone(o.Stored.Status.Soaks), o.hasImpossibleStart)
	spanContinues := false
	for i := range s.Soaks {
		soak := &s.Soaks[i]
		soak.Broken = soak.Broken || (degraded.Lasting && soak.Version == at)
		if soak.Until != nil {
			continue
		}
		spanContinues = soak.Digest == s.Digest && (ready || brieflyUnhealthy) && !soak.Broken
		if !spanContinues {
			soak.Until = new(Stamp(o.Now))
		}
	}
	if ready && !spanContinues {
		begun := api.Soak{Version: at, Digest: s.Digest, Files: s.Running.Files, Entries: s.Running.Entries, Since: Stamp(o.Now)}
		if !o.hasImpossibleStart(begun) {
			s.Soaks = append(makeRoom(keepLongest(s.Soaks, s.Digest)), begun)
		}
	}
}

// hasImpossibleStart reports whether a span was begun under a clock that was wrong.
func (o Observation) hasImpossibleStart(soak api.Soak) bool {
	return soak.Since.Add(ClockSkew).Before(o.Stored.CreationTimestamp.Time) || soak.Since.After(o.Now.Add(ClockSkew))
}

// countingLength returns for how long a span that has ended counts.
func countingLength(s api.Soak) time.Duration {
	if s.Broken {
		return -1
	}
	return s.Until.Sub(s.Since.Time)
}

// keepLongest drops the spans of a content, except for the longest one that is not broken. All spans have ended.
func keepLongest(soaks []api.Soak, digest string) (kept []api.Soak) {
	longest := -1
	for i, s := range soaks {
		if s.Digest == digest && !s.Broken && (longest < 0 || countingLength(s) > countingLength(soaks[longest])) {
			longest = i
		}
	}
	for i, s := range soaks {
		if s.Digest != digest || i == longest {
			kept = append(kept, s)
		}
	}
	return kept
}

// makeRoom drops a span if there is no room for another: the oldest one that a later span has outlasted, or else the
// shortest. So a burst of commits does not push out a finished soak. All spans have ended.
func makeRoom(soaks []api.Soak) []api.Soak {
	if len(soaks) < maxSoaks {
		return soaks
	}
	for i, s := range soaks {
		if slices.ContainsFunc(soaks[i+1:], func(later api.Soak) bool { return countingLength(later) >= countingLength(s) }) {
			return slices.Delete(soaks, i, i+1)
		}
	}
	return soaks[:maxSoaks-1] // Each is shorter than the one before it.
}
