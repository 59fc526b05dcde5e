package decide

import (
	"fmt"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/changeset"
)

// Kind says what an installation does next.
type Kind string

// The kinds. Adopt and the kinds after it change the record's course, and must be admitted first.
const (
	// Rest means that there is no hop to take.
	Rest Kind = "rest"
	// Continue goes on with the hop under way.
	Continue Kind = "continue"
	// Refuse writes nothing until git or a person changes something.
	Refuse Kind = "refuse"
	// AwaitRetry holds back a hop that failed and was rolled back, so that it is not taken again.
	AwaitRetry Kind = "await retry"

	// Adopt records a product that is already installed.
	Adopt Kind = "adopt"
	// Begin starts the path's next hop.
	Begin Kind = "begin"
	// CatchUp moves units that an earlier hop left behind.
	CatchUp Kind = "catch up"
	// Retarget gives the hop under way its release as the newest commit renders it.
	Retarget Kind = "retarget"
	// Replace puts a hop to another version in the place of the hop under way.
	Replace Kind = "replace"
	// RollBack returns to the start of the hop under way.
	RollBack Kind = "roll back"
	// Interrupt sets the hop under way aside for an uninstall.
	Interrupt Kind = "uninstall"
	// Resume cancels that uninstall, and goes on with the interrupted hop.
	Resume Kind = "resume"
)

// ChangesCourse reports whether a decision of this kind must be admitted.
func (k Kind) ChangesCourse() bool {
	return k != Rest && k != Continue && k != Refuse && k != AwaitRetry
}

// Decision is what an installation does next, and why.
type Decision struct {
	Kind Kind
	// Plan starts with the hop that the decision takes or changes.
	Plan *plan.Plan
	// Checks are the checks that the hop has yet to pass.
	Checks []api.Check
	// Repairs is set if the hop under way has failed or is withdrawn, in which case the decision does not wait for a
	// window.
	Repairs bool
	// Else is the fallback if this decision is not admitted, or has nothing to do. For AwaitRetry, Else is the decision
	// that a retry leads to. It may be nil.
	Else *Decision
	// CatchUp is what must come first if Begin would leave units too far behind. It may be nil.
	CatchUp *Decision
	// Adoption is filled in by the gate that finds it, and Accepted by the gate that finds those losses approved.
	Adoption record.Adoption
	Accepted []changeset.Loss

	// Err is why the decision is Refuse or AwaitRetry. Remedies say how to get past it.
	Err      error
	Remedies []problem.Remedy
	// Remarks say why other decisions were not possible.
	Remarks  []string
	Warnings []string

	// restart is for Replace, failure and repeats are for RollBack, and ran is for any change to a first install.
	restart []plan.Key
	failure *record.Failure
	repeats string
	ran     bool
	// mayRevert is set for a hop that has failed, and that a revert would take back.
	mayRevert bool
}

// Hop returns the hop that the decision takes or changes.
func (d Decision) Hop() plan.Hop { return d.Plan.Hops[0] }

func take(kind Kind, hop plan.Hop) Decision {
	return Decision{Kind: kind, Plan: &plan.Plan{From: hop.From, To: hop.To, Hops: []plan.Hop{hop}}}
}

func refuse(err error, edits ...string) Decision {
	d := Decision{Kind: Refuse, Err: err}
	for _, edit := range edits {
		d.Remedies = append(d.Remedies, problem.Edit(edit))
	}
	return d
}

func (d Decision) remark(text string) Decision {
	if text != "" {
		d.Remarks = append(slices.Clip(d.Remarks), text)
	}
	return d
}

// Otherwise returns Else, with the reason why a gate stopped this decision as a remark or a warning.
func (d Decision) Otherwise(reason string) Decision {
	next := *d.Else
	next.ran = d.ran
	switch d.Kind {
	case Replace:
		return next.remark(fmt.Sprintf("%s cannot take its place: %s", d.Hop().To, reason))
	case Retarget:
		next.Warnings = append(slices.Clip(next.Warnings),
			"the hop goes on without the newest commit's changes, which wait: "+reason)
	}
	return next
}

// AfterCatchUp returns the decision's CatchUp, for when units must move first.
func (d Decision) AfterCatchUp() Decision {
	first := *d.CatchUp
	first.Warnings = d.Warnings
	return first
}

// Position returns the position that a record will have once the decision is applied. The decision must be one that
// changes course.
func (d Decision) Position(r *record.Record) record.Position {
	position := r.Position()
	if d.Kind == Adopt {
		position.Installed = d.Adoption.Release
	} else {
		position.Target = d.Hop().Release
		position.Kind = d.Hop().Kind
	}
	return position
}

// Refusal returns the problem of Refuse or AwaitRetry.
func (d Decision) Refusal() error {
	p := &problem.Problem{Reason: problem.NoPath, Cause: d.Err, Remedies: d.Remedies}
	if d.Kind == AwaitRetry {
		p.Reason = problem.RolledBack
	}
	if len(d.Remarks) > 0 {
		p.Cause = fmt.Errorf("%w\n%s", d.Err, strings.Join(d.Remarks, "\n"))
	}
	return p
}

// Explain extends the failure of a hop that continues. It adds why other decisions were not possible, and a remedy if
// the failure has none.
func (d Decision) Explain(failure step.Outcome) step.Outcome {
	failure.Message = strings.Join(append([]string{failure.Message}, d.Remarks...), "\n")
	if len(failure.Remedies) == 0 {
		failure = failure.With(problem.Edit("fix the cause in the cluster, or commit a fix or a longer timeout; the hop goes on from here"))
	}
	if d.mayRevert {
		failure = failure.With(problem.Edit("or revert the commit, and the hop goes back"))
	}
	return failure
}

// Apply changes the record as the decision says.
func (d Decision) Apply(r *record.Record, at record.Origin) {
	if d.ran {
		r.Journal.Hop.MarkRan()
	}
	switch d.Kind {
	case Rest:
		r.ForgetRollback()
	case Adopt:
		r.Adopt(d.Adoption, at)
	case Begin, CatchUp:
		r.Begin(d.Hop(), at)
	case Retarget:
		r.Retarget(d.Hop(), at)
	case Replace:
		r.Replace(d.Hop(), d.restart, at)
	case RollBack:
		r.RollBack(d.Hop(), d.failure, d.repeats, at)
	case Interrupt:
		r.Interrupt(d.Hop(), at)
	case Resume:
		r.Resume(at)
	}
	if len(d.Accepted) > 0 {
		r.Journal.Hop.Accept(d.Accepted)
	}
}
