package engine

import (
	"errors"

	"hopwise.dev/hopwise/pkg/internal/engine/requeue"
	"hopwise.dev/hopwise/pkg/internal/engine/status"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/kube/lease"
	"hopwise.dev/hopwise/pkg/internal/kube/store"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
)

// passResult is how a pass ends.
type passResult struct {
	status.State
	// now asks for the next pass at once. stale says what that pass must render again.
	now   bool
	stale requeue.Stale
	// transient is set if the server gave an error that is likely to go away.
	transient bool
	// withoutCommit is set if the pass went on with a hop, though it had no commit.
	withoutCommit bool
}

var requeueNow = passResult{now: true}

// resultOf returns the result for a step's outcome.
func resultOf(outcome step.Outcome) passResult { return passResult{State: status.Of(outcome)} }

// refusal returns the result for an error. A transient error leaves the phase as it is.
func refusal(err error) passResult {
	if cluster.Transient(err) || errors.Is(err, store.ErrOvertaken) || errors.Is(err, lease.ErrLost) {
		outcome := step.Is(step.Working, "trying again: %v", err).Because(problem.ServerUnavailable)
		return passResult{State: status.State{Outcome: outcome}, transient: true}
	}
	return resultOf(step.OfError(step.Blocked, err))
}

// polled returns the result with Poll set. It is for a problem whose end no watch will report.
func (r passResult) polled() passResult {
	r.Poll = true
	return r
}
