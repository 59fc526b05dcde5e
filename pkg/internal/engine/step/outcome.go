// Package step has the answer that every step gives. No step blocks while it waits: it does what it can, reports its
// state, and is asked again. So resuming after a kill is the same as going on.
package step

import (
	"fmt"
	"slices"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/health"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
)

// State is the state of a step. Where steps run side by side, the highest state counts for all of them.
type State int

// The states.
const (
	// Done means that the step has nothing left to do.
	Done State = iota
	// Held means that the step waits for a person or a window, so apply does not keep waiting for it.
	Held
	// Waiting means that the step waits for a condition. Such a wait never fails.
	Waiting
	// Failed means that the step has gone wrong.
	Failed
	// Working means that the step waits for the cluster. It fails if that takes too long.
	Working
	// Blocked means that the step was refused before it wrote anything.
	Blocked
)

// Awaited says what a wait is for.
type Awaited string

// What can be awaited.
const (
	AwaitsApproval  Awaited = "approval"
	AwaitsCondition Awaited = "condition"
	AwaitsWindow    Awaited = "window"
	AwaitsUnit      Awaited = "unit"
	AwaitsProduct   Awaited = "product"
	AwaitsJob       Awaited = "job"
	AwaitsResume    Awaited = "resume"
	AwaitsCommit    Awaited = "commit"
)

// AllAwaited lists every value of Awaited.
var AllAwaited = []Awaited{AwaitsApproval, AwaitsCondition, AwaitsWindow, AwaitsUnit, AwaitsProduct, AwaitsJob, AwaitsResume, AwaitsCommit}

// Outcome is a state, and what the user needs to know of it.
type Outcome struct {
	State State
	// Message is for people. It ends with a line for each of the remedies.
	Message string
	// Reason may be empty. The status then takes its reason from the state.
	Reason   problem.Reason
	Remedies []problem.Remedy
	// Wake is when to ask again at the latest. It is zero if time changes nothing.
	Wake time.Time
	// Poll is set when no watch tells of the change that is awaited.
	Poll bool
	// Peers is set if another installation's move may change the outcome.
	Peers bool
	// Awaits is set where the state is Held or Waiting.
	Awaits Awaited
	// Until is when the wait ends by itself, where that is known.
	Until time.Time
	// Settling is set for a wait for the settle time, which does not count against a step's timeout.
	Settling bool
	// Approvals has the IDs of the approvals that are awaited.
	Approvals []string
	// Units shows a rollout.
	Units []api.UnitStatus
}

// Is returns an outcome with a formatted message.
func Is(state State, format string, args ...any) Outcome {
	return Outcome{State: state, Message: fmt.Sprintf(format, args...)}
}

// Done reports whether the step has nothing left to do.
func (o Outcome) Done() bool { return o.State == Done }

// With returns o with more remedies.
func (o Outcome) With(remedies ...problem.Remedy) Outcome {
	for _, remedy := range remedies {
		o.Message += "\n" + remedy.String()
	}
	o.Remedies = slices.Concat(o.Remedies, remedies)
	return o
}

// Because returns o with a reason.
func (o Outcome) Because(reason problem.Reason) Outcome {
	o.Reason = reason
	return o
}

// Polled returns o with Poll set.
func (o Outcome) Polled() Outcome {
	o.Poll = true
	return o
}

// WakeBy returns o, to be asked again no later than moment.
func (o Outcome) WakeBy(moment time.Time) Outcome {
	if !moment.IsZero() && (o.Wake.IsZero() || moment.Before(o.Wake)) {
		o.Wake = moment
	}
	return o
}

// EndsAt returns o as a wait that ends by itself at a moment.
func (o Outcome) EndsAt(moment time.Time) Outcome {
	o.Until = moment
	return o.WakeBy(moment)
}

// In puts the name of the step in front of its message.
func (o Outcome) In(name string) Outcome {
	if o.Message != "" {
		o.Message = name + ": " + o.Message
	}
	return o
}

// And joins the outcomes of two steps that run side by side.
func (o Outcome) And(other Outcome) Outcome {
	if other.State > o.State {
		o.State = other.State
		o.Message = other.Message
		o.Awaits = other.Awaits
		o.Until = other.Until
		o.Settling = other.Settling
		o.Reason = other.Reason
		o.Remedies = other.Remedies
	}
	o.Poll = o.Poll || other.Poll
	o.Peers = o.Peers || other.Peers
	o.Approvals = append(o.Approvals, other.Approvals...)
	o.Units = append(o.Units, other.Units...)
	return o.WakeBy(other.Wake)
}

// For says what the outcome waits for.
func (o Outcome) For(what Awaited) Outcome {
	o.Awaits = what
	return o
}

// Settles returns the outcome of a wait for the settle time, which lasts until end.
func Settles(message string, now, end time.Time) Outcome {
	outcome := Is(Waiting, "%s; %s left", message, (end.Sub(now) + time.Second - 1).Truncate(time.Second))
	outcome.Settling = true
	return outcome.EndsAt(end).For(AwaitsCondition)
}

// NeedsApproval returns the outcome of a wait for an approval, which a remedy gives.
func NeedsApproval(id, text string, give problem.Remedy) Outcome {
	outcome := Is(Held, "needs approval: %s", text).With(give)
	outcome.Approvals = []string{id}
	return outcome.For(AwaitsApproval)
}

// Judge turns an object's health into the outcome of waiting for it. Whether a silent status counts is for the
// package seen to say.
func Judge(result health.Result) Outcome {
	switch result.State {
	case health.Healthy, health.Unknown:
		return Outcome{}
	case health.Failed:
		return Is(Failed, "%s", result.Message)
	}
	return Is(Working, "%s", result.Message)
}

// OfError returns an error as an outcome, with the reason, the remedies and the approvals of the problems within it.
func OfError(state State, err error) Outcome {
	summary := problem.Summarize(err)
	return Outcome{State: state, Message: err.Error(), Reason: summary.Reason, Remedies: summary.Remedies, Approvals: summary.Approvals}
}
