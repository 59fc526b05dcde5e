// Package admit has the gates that every change of course passes through. A gate is a function of facts and a decision.
// It writes nothing, changes no decision, and spends no approval: its result says what its caller is to do.
package admit

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"hopwise.dev/hopwise/pkg/internal/engine/decide"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/requeue"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
	"hopwise.dev/hopwise/pkg/internal/plan/changeset"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// gate is one condition.
type gate struct {
	check func(context.Context, Facts, decide.Decision) Result
	// reason is the reason that the gate's refusals carry.
	reason problem.Reason
	// applies has the decisions that must pass the gate.
	applies []decide.Kind
}

const (
	begin     = decide.Begin
	catchUp   = decide.CatchUp
	adoption  = decide.Adopt
	retarget  = decide.Retarget
	replace   = decide.Replace
	rollBack  = decide.RollBack
	interrupt = decide.Interrupt
	resume    = decide.Resume
)

var needMemory = []decide.Kind{begin, retarget, replace}

// gates lists the gates in the order in which they are tried. A rollback needs no window and no preflight. It does not
// wait for other products either, because they have counted the hop's start version all along. Only a dry run checks a
// decision to continue.
var gates = []gate{
	{adoptionGate, problem.AdoptionRefused, []decide.Kind{adoption}},
	{pathGate, problem.PathRefused, []decide.Kind{begin, retarget, replace, interrupt}},
	{requiresGate, problem.RequirementUnmet, []decide.Kind{begin, retarget, replace, interrupt, resume}},
	{memoryGate, problem.NotEnoughMemory, needMemory},
	// The approvals come before the window, so that a person can give them before it opens.
	{downgradeGate, problem.NoPath, []decide.Kind{begin}},
	{dataGate, problem.PreflightFailed, []decide.Kind{begin, retarget, replace, interrupt}},
	{valuesGate, problem.PreflightFailed, []decide.Kind{begin, retarget, replace}},
	{windowGate, "", []decide.Kind{begin, retarget, replace, interrupt}},
	{jobsGate, "", []decide.Kind{retarget, replace, rollBack, interrupt, resume}},
	{lagGate, "", []decide.Kind{begin, catchUp}},
	{chartsGate, "", []decide.Kind{begin}},
	{keptDataGate, problem.DataOfOtherVersion, []decide.Kind{begin, replace}},
	{preflightGate, problem.PreflightFailed, []decide.Kind{begin, retarget, replace, interrupt, decide.Continue}},
	// In mid-hop the charts come last, or each pass would render them for a decision that the preflight refuses.
	{chartsGate, "", []decide.Kind{retarget, replace}},
}

// Result is what a gate says of a decision. Its zero value lets the decision through.
type Result struct {
	// Refused is why the decision cannot be taken, and Wait why it cannot be taken yet.
	Refused error
	Wait    step.Outcome
	// Timeout, unless zero, is how long that wait may last before it is left to a person.
	Timeout time.Duration
	// NothingToDo is set if the decision turns out to be needless.
	NothingToDo bool
	// CatchUpFirst is set if units must move before the decision's hop.
	CatchUpFirst bool
	// Stop has the Jobs that must be deleted first. None of them has started.
	Stop []step.Job
	// Stale is what must be rendered again before the next try.
	Stale requeue.Stale

	// Adoption is what the decision adopts, or nil.
	Adoption *record.Adoption
	// Accepted has the losses of data that are approved.
	Accepted []changeset.Loss
	// Checked is a release that a message may quote, or nil.
	Checked *render.Release
	// Warnings are worth knowing for as long as the hop lasts.
	Warnings []string
}

// Passed reports whether the gate lets the decision through.
func (r Result) Passed() bool {
	return r.Refused == nil && r.Wait.Done() && !r.NothingToDo && !r.CatchUpFirst
}

// Results tries a decision's gates in order, for as long as the caller goes on.
func Results(ctx context.Context, facts Facts, d decide.Decision) iter.Seq[Result] {
	return func(yield func(Result) bool) {
		for _, g := range gates {
			if !slices.Contains(g.applies, d.Kind) {
				continue
			}
			result := g.check(ctx, facts, d)
			result.Refused = problem.Because(g.reason, result.Refused)
			if !yield(result) {
				return
			}
		}
	}
}

// Admission is what came of a decision.
type Admission struct {
	// Decision is the final decision: either the decision that Admit was given, or a fallback that took its place.
	Decision decide.Decision
	// Result is the result of the gate that stopped the decision. If Result has passed, the caller applies the
	// decision.
	Result Result
	// Reconsider is set if a fallback took the place of a decision. It says what could let that decision through later.
	Reconsider step.Outcome
	// GaveWayToRefusal is set if that decision was refused, and not only delayed.
	GaveWayToRefusal bool
}

// recheckInterval is how long to wait before a refused change of course is tried again. The hop under way goes on
// meanwhile.
const recheckInterval = 30 * time.Second

// Admit takes a decision through its gates, and then claims its place among the other installations.
func Admit(ctx context.Context, facts Facts, d decide.Decision) Admission {
	a := Admission{Decision: d}
	for a.Decision.Kind.ChangesCourse() {
		checked := a.Result.Checked
		a.Result = check(ctx, facts, a.Decision)
		if a.Result.Checked == nil {
			a.Result.Checked = checked
		}
		if a.Result.Passed() {
			a.claim(ctx, facts)
		}
		switch {
		case a.Result.CatchUpFirst:
			a.Decision = a.Decision.AfterCatchUp()
		case fallsBack(a.Decision, a.Result):
			a.fallBack(facts.Now)
		default:
			return a
		}
	}
	return a
}

// check returns the result of the first gate that stops a decision, with what the earlier gates have found.
func check(ctx context.Context, facts Facts, d decide.Decision) Result {
	var all Result
	for result := range Results(ctx, facts, d) {
		result.Warnings = slices.Concat(all.Warnings, result.Warnings)
		result.Adoption = cmp.Or(result.Adoption, all.Adoption)
		result.Accepted = slices.Concat(all.Accepted, result.Accepted)
		result.Checked = cmp.Or(result.Checked, all.Checked)
		all = result
		if !all.Passed() {
			break
		}
	}
	return all
}

// fallsBack reports whether a decision that a gate has stopped is followed by its Else. A hop that cannot be replaced
// goes on, and so does a hop whose new values wait for a window.
func fallsBack(d decide.Decision, r Result) bool {
	switch {
	case d.Else == nil, r.Passed(), cluster.Transient(r.Refused), r.Stale == requeue.ChartsStale:
		return false
	case r.NothingToDo:
		return true
	case d.Kind == replace:
		return r.Wait.Awaits != step.AwaitsJob
	}
	return d.Kind == retarget && r.Wait.Awaits == step.AwaitsWindow
}

func (a *Admission) fallBack(now time.Time) {
	reason := a.Result.Wait.Message
	if a.Result.Refused != nil {
		reason = a.Result.Refused.Error()
		a.GaveWayToRefusal = true
		a.Reconsider = a.Reconsider.WakeBy(now.Add(recheckInterval))
	}
	if a.Decision.Kind == replace {
		a.Reconsider.Peers = true
	}
	a.Reconsider = a.Reconsider.WakeBy(a.Result.Wait.Wake)
	a.Reconsider.Remedies = append(a.Reconsider.Remedies, a.Result.Wait.Remedies...)
	a.Decision = a.Decision.Otherwise(reason)
	a.Result = Result{Checked: a.Result.Checked}
}

// claim makes the hop known to the other installations. Requires and memory are checked again in the same atomic step,
// since any installation may have moved while the gates were tried.
func (a *Admission) claim(ctx context.Context, facts Facts) {
	if a.Result.Adoption != nil {
		a.Decision.Adoption = *a.Result.Adoption
	}
	a.Decision.Accepted = a.Result.Accepted
	for ctx.Err() == nil {
		others := facts.Others.Snapshot(ctx)
		if turn := awaitTurn(others, facts, a.Decision); !turn.Passed() {
			a.Result.Wait = turn.Wait
			a.Result.Refused = problem.Because(problem.RequirementUnmet, turn.Refused)
			return
		}
		if slices.Contains(needMemory, a.Decision.Kind) {
			if err := memoryGate(ctx, facts, a.Decision).Refused; err != nil {
				a.Result.Refused = problem.Because(problem.NotEnoughMemory, err)
				return
			}
		}
		if others.Claim(a.Decision.Position(facts.Record)) {
			return
		}
	}
	a.Result.Refused = ctx.Err()
}
