// Package requeue says when an installation is looked at again. Every pass decides afresh, so this is the only place
// that spares work by waiting. It is pure.
package requeue

import (
	"time"

	"hopwise.dev/hopwise/pkg/internal/engine/step"
)

// Stale is how much of what was rendered has gone out of date.
type Stale int

// From least to most.
const (
	NothingStale Stale = iota
	// ChartsStale plans again. It reuses what was rendered, except for charts, which can look things up.
	ChartsStale
	AllStale
)

// Requeue is when the next pass is. A new commit, a new spec, a change of valuesFrom or of a live object starts a pass
// too.
type Requeue struct {
	// Now asks for the next pass at once.
	Now bool
	// At is when the next pass is at the latest. It is zero if time changes nothing.
	At time.Time
	// Gap is the least time before the next pass, so that a stream of changes leaves CPU time for other work.
	Gap time.Duration
	// OnPeers asks for a pass when another installation moves.
	OnPeers bool
	// RetryAt is set after a refusal or a failed write. Until then, a pass that brings no news only repairs drift, as
	// trying again could mean a whole preflight for each change of a live object.
	RetryAt time.Time
	// Stale is what the next pass renders again.
	Stale Stale
}

// OnlyRepairs reports whether a pass that begins now leaves the course as it is. News is anything that has woken the
// loop, other than a live object or the time.
func (r Requeue) OnlyRepairs(now time.Time, news bool) bool { return !news && now.Before(r.RetryAt) }

// Pass is what a pass tells the scheduler.
type Pass struct {
	Began, Ended time.Time
	Outcome      step.Outcome
	// Now, and Stale, are as in Requeue.
	Now   bool
	Stale Stale
	// Transient is set if the server gave an error that is likely to go away.
	Transient bool
	// Tried is set if the outcome comes from an attempt to move towards the target. OnlyRepaired is set if the pass
	// only repaired drift, and made no such attempt.
	Tried, OnlyRepaired bool
	// NewCommit is set for the first pass of a commit.
	NewCommit bool
	// Rechecked is how long the gates took to refuse a change of course, if the hop under way goes on in its place.
	Rechecked time.Duration
	// Objects is the size of the inventory.
	Objects int
}

const (
	firstBackoff = time.Second
	maxBackoff   = 30 * time.Second
	minPoll      = 100 * time.Millisecond
	maxPoll      = 5 * time.Second
	// gapPerObject is about ten times what a pass spends on an object that has not changed.
	gapPerObject = 20 * time.Microsecond
)

// Scheduler knows how long a wait has gone on. Its zero value is ready.
type Scheduler struct {
	// message is the message of the last pass, and since is when it last changed.
	message string
	since   time.Time
	// transientSince is zero unless the last pass met a transient error.
	transientSince time.Time
	backoff        time.Duration
	retryAt        time.Time
}

// After returns the requeue that follows a pass.
func (s *Scheduler) After(p Pass) Requeue {
	now := p.Ended
	if p.Now || p.Outcome.Message != s.message {
		s.message = p.Outcome.Message
		s.since = now
	}
	if !p.Transient {
		s.transientSince = time.Time{}
	} else if s.transientSince.IsZero() {
		s.transientSince = now
	}
	if !p.OnlyRepaired {
		s.backOff(p)
	}
	wake := p.Outcome.WakeBy(s.retryAt)
	pollsWithoutBackoff := p.Outcome.Poll && s.retryAt.IsZero()
	if p.Transient || pollsWithoutBackoff {
		// No watch will tell of this. Ask soon at first, and less often as the wait goes on.
		wake = wake.WakeBy(now.Add(min(max(now.Sub(s.since)/4, minPoll), maxPoll)))
	}
	return Requeue{Now: p.Now, At: wake.Wake, Gap: gap(p), OnPeers: p.Outcome.Peers, RetryAt: s.retryAt, Stale: p.Stale}
}

// backOff doubles the time between tries while they fail, and the commit stays the same.
func (s *Scheduler) backOff(p Pass) {
	refused := p.Outcome.State == step.Blocked
	writeFailed := p.Outcome.State == step.Failed && p.Outcome.Poll
	switch {
	case !p.Tried, !refused && !writeFailed:
		s.backoff = 0
		s.retryAt = time.Time{}
		return
	case p.NewCommit, s.backoff == 0:
		s.backoff = firstBackoff
	default:
		s.backoff = min(2*s.backoff, maxBackoff)
	}
	s.retryAt = p.Ended.Add(s.backoff)
}

func gap(p Pass) time.Duration {
	own := min(max(p.Ended.Sub(p.Began), 5*time.Millisecond), 50*time.Millisecond)
	return max(own, time.Duration(p.Objects)*gapPerObject, min(4*p.Rechecked, maxPoll))
}

// TransientFor returns for how long every pass has met a transient error.
func (s *Scheduler) TransientFor(now time.Time) time.Duration {
	if s.transientSince.IsZero() {
		return 0
	}
	return now.Sub(s.transientSince)
}
