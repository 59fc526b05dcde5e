package engine

import (
	"cmp"
	"context"
	"slices"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/action"
	"hopwise.dev/hopwise/pkg/internal/engine/admit"
	"hopwise.dev/hopwise/pkg/internal/engine/decide"
	"hopwise.dev/hopwise/pkg/internal/engine/probe"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/requeue"
	"hopwise.dev/hopwise/pkg/internal/engine/status"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render/child"
)

// renderingMaxAge is how long the renderings for a refused change of course are reused while the hop goes on.
const renderingMaxAge = 30 * time.Second

// proceed takes the installation towards its target. Its result is Ready when there is no hop to take.
func (p *pass) proceed(ctx context.Context) passResult {
	switch {
	case p.wanted == nil:
		return p.continueWithoutCommit(ctx)
	case p.wanted.Err != nil:
		p.memory.timer.Reset()
		return refusal(problem.Because(problem.ClusterFileUnusable, p.wanted.Err))
	case p.lastTry != nil:
		p.work.Warnings.Add(p.lastTry.Warnings...)
		return *p.lastTry
	}
	admission := p.admit(ctx)
	if p.planned.Abandoned() {
		return passResult{now: true, stale: requeue.AllStale}
	}
	wasFailing := p.memory.failure != ""
	result := p.act(ctx, admission)
	if p.memory.failure != "" && !wasFailing { // A failed hop allows other decisions, such as a rollback.
		admission = p.admit(ctx)
		if admission.Decision.Kind != decide.Continue {
			result = p.act(ctx, admission)
		}
	}
	if admission.Decision.Kind == decide.Continue && admission.Result.Passed() {
		result = withRejectedAlternatives(result, admission)
	}

	result.stale = max(result.stale, admission.Result.Stale)
	renderingsAreOld := admission.GaveWayToRefusal && p.began.Sub(p.planned.Started) >= renderingMaxAge
	if result.State.State == step.Blocked || result.transient || renderingsAreOld {
		result.stale = max(result.stale, requeue.ChartsStale)
	}
	repeatable := result
	repeatable.Warnings = slices.Clone(p.work.Warnings)
	repeatable.Wake = time.Time{}
	repeatable.stale = requeue.NothingStale
	p.tried = &repeatable
	return result
}

// withRejectedAlternatives extends the result of a hop that goes on. It adds why no other decision was taken, and what
// could change that.
func withRejectedAlternatives(result passResult, admission admit.Admission) passResult {
	if result.State.State == step.Failed {
		result.Outcome = admission.Decision.Explain(result.Outcome)
	}
	result.Outcome = result.WakeBy(admission.Reconsider.Wake)
	result.Peers = result.Peers || admission.Reconsider.Peers
	result.Poll = result.Poll || admission.Reconsider.Poll
	result.Remedies = slices.Concat(result.Remedies, admission.Reconsider.Remedies)
	return result
}

// admit decides what comes next, and takes the decision through the gates.
func (p *pass) admit(ctx context.Context) admit.Admission {
	d, facts, err := p.decide(ctx)
	if err != nil {
		return admit.Admission{Result: admit.Result{Refused: err}}
	}
	began := p.engine.Now()
	admission := admit.Admit(ctx, facts, d)
	if p.planned.Answers.Forget(cluster.Transient) {
		admission.Reconsider = admission.Reconsider.Polled()
	}
	p.memory.checked = cmp.Or(admission.Result.Checked, p.memory.checked)
	if admission.GaveWayToRefusal {
		p.rechecked = p.engine.Now().Sub(began)
	}
	return admission
}

// decide returns the decision, and the facts for its gates. Before it leaves a hop, it asks the cluster how far that
// hop has really come.
func (p *pass) decide(ctx context.Context) (decide.Decision, admit.Facts, error) {
	r := p.work.Record
	desired := p.planned.Desired
	known := decide.Facts{Retry: p.work.Spec.Retry, Failure: p.memory.failure}
	d := decide.Resolve(ctx, r, desired, known, p.planned.Answers)
	facts := p.facts()
	hop := r.Journal.Hop
	if hop == nil || d.Kind == decide.Continue {
		return d, facts, nil
	}
	var err error
	if facts.Jobs, err = (action.Runner{Run: p.work.UnderWay()}).Review(ctx); err != nil {
		return d, facts, err
	}
	if hop.Kind == plan.Install && !hop.Ran {
		if known.Ran, err = p.view.Started(ctx); err != nil {
			return d, facts, err
		}
	}
	return decide.Resolve(ctx, r, desired, known, p.planned.Answers), facts, nil
}

func (p *pass) facts() admit.Facts {
	w := p.work
	// A plan that has passed a limit of rendering is not made again for a while, so it is as fresh as a plan can be.
	fresh := !p.planned.Started.Before(p.began) || p.planned.OverLimit()
	return admit.Facts{
		Name: w.Name, Record: w.Record, Entry: w.Entry, Approvals: w.Approvals(), ApprovedInSpec: w.Spec.Approved,
		Calendar: w.Calendar, Now: p.engine.Now(), Hopwise: p.engine.Version, FreshPlan: fresh, Memory: child.HeapLimit(),
		Others: p.view.Others, Cluster: probe.New(*p.view, &p.memory.drift, p.planned.Desired, p.engine.served),
	}
}

// act carries out the admitted decision, or returns the refusal or the wait that stopped it.
func (p *pass) act(ctx context.Context, admission admit.Admission) passResult {
	d := admission.Decision
	gate := admission.Result
	p.work.Warnings.Add(d.Warnings...)
	if hop := p.work.Record.Journal.Hop; hop != nil {
		hop.SetStopped(d.Kind != decide.Continue)
	}
	var result passResult
	switch {
	case gate.Stale == requeue.ChartsStale:
		return requeueNow
	case gate.Wait.Awaits == step.AwaitsJob:
		return p.awaitJobs(ctx, gate)
	case gate.Refused != nil:
		result = refusal(gate.Refused)
		result.Peers = true
	case !gate.Wait.Done():
		result = resultOf(gate.Wait)
	case d.Kind == decide.Refuse:
		result = refusal(d.Refusal())
	case d.Kind == decide.AwaitRetry:
		return resultOf(step.OfError(step.Failed, d.Refusal()))
	case d.Kind == decide.Continue:
		return p.advance(ctx)
	default:
		return p.changeCourse(ctx, admission)
	}
	p.memory.timer.Reset() // The hop's steps do not run meanwhile, so their timeouts do not run either.
	result.Outcome = result.WakeBy(admission.Reconsider.Wake)
	result.Peers = result.Peers || admission.Reconsider.Peers
	return result
}

// awaitJobs deletes the Jobs that have not started, and waits for all Jobs to end.
func (p *pass) awaitJobs(ctx context.Context, gate admit.Result) passResult {
	if len(gate.Stop) == 0 {
		return resultOf(p.memory.timer.Limit("jobs", gate.Timeout, gate.Wait))
	}
	if err := (action.Runner{Run: p.work.UnderWay()}).Stop(ctx, gate.Stop); err != nil {
		return refusal(err).polled()
	}
	return resultOf(p.memory.timer.Limit("stopping jobs", gate.Timeout, gate.Wait))
}

// apply changes the record as an admission says.
func (p *pass) apply(admission admit.Admission) {
	commit, _ := p.wanted.Origin()
	admission.Decision.Apply(p.work.Record, record.Origin{Commit: commit, Now: p.engine.Now()})
}

// changeCourse applies a decision to the record, and stores the record before the decision leads to any other write.
func (p *pass) changeCourse(ctx context.Context, admission admit.Admission) passResult {
	p.apply(admission)
	r := p.work.Record
	kind := admission.Decision.Kind
	if kind == decide.Rest {
		return resultOf(step.Outcome{})
	}
	p.memory.startOver()
	p.memory.preflightWarnings = admission.Result.Warnings
	p.work.Warnings.Add(admission.Result.Warnings...)
	switch hop := r.Journal.Hop; kind {
	case decide.Adopt:
		p.activity = "adopting " + r.Version().String()
		return p.saveEnded(ctx, status.HopID{Kind: plan.Adopt, To: r.Version()}, p.began)
	case decide.Retarget:
		p.activity = "taking in a new commit"
	default:
		p.activity = "starting"
		p.emit(status.Event{Kind: status.HopBegan, Hop: hopOf(hop), Detail: hop.Reason}, api.PhaseUpgrading)
	}
	if err := p.save(ctx); err != nil {
		return refusal(err)
	}
	return requeueNow
}
