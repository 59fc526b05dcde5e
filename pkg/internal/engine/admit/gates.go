package admit

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/decide"
	"hopwise.dev/hopwise/pkg/internal/engine/peers"
	"hopwise.dev/hopwise/pkg/internal/engine/preflight"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/requeue"
	"hopwise.dev/hopwise/pkg/internal/engine/rollout"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// pathGate checks that every hop renders, and suits this cluster and this Hopwise.
func pathGate(ctx context.Context, facts Facts, d decide.Decision) Result {
	served, err := facts.Cluster.Served(ctx)
	if err != nil {
		return Result{Refused: err}
	}
	others := facts.Others.Snapshot(ctx)
	coming := func() []*render.Release { return facts.Others.Patiently().Snapshot(ctx).Coming() }
	awaited, err := preflight.Path(ctx, d.Plan.Hops, preflight.Facts{Served: served, Hopwise: facts.Hopwise, Others: coming})
	if err = errors.Join(err, others.Renamed(ctx)); err != nil || awaited == "" {
		return Result{Refused: err}
	}
	if turn := awaitTurn(others, facts, d); !turn.Passed() { // An unmet requirement is the clearer reason to show.
		return turn
	}
	// The kind is not defined yet, so the rendering had to guess whether it is namespaced. Render again later.
	return Result{Wait: awaitProduct("waiting for another product to define " + awaited), Stale: requeue.AllStale}
}

func awaitProduct(message string) step.Outcome {
	return step.Outcome{State: step.Held, Message: message, Awaits: step.AwaitsProduct, Peers: true}
}

// requiresGate checks that the hop finds what it requires, and breaks nothing that other products require.
func requiresGate(ctx context.Context, facts Facts, d decide.Decision) Result {
	return awaitTurn(facts.Others.Snapshot(ctx), facts, d)
}

func awaitTurn(others *peers.Snapshot, facts Facts, d decide.Decision) Result {
	switch d.Kind {
	case adoption, catchUp, rollBack:
		return Result{}
	case retarget:
		if maps.Equal(d.Hop().Release.Requires.Products, facts.Record.Target.Requires.Products) {
			return Result{}
		}
	}
	wait, err := others.Turn(d.Plan)
	if wait == "" || err != nil {
		return Result{Refused: err}
	}
	return Result{Wait: awaitProduct("waiting for another product: " + wait)}
}

// windowGate holds back what changes a running product, unless it fixes a hop that has failed or is withdrawn.
func windowGate(_ context.Context, facts Facts, d decide.Decision) Result {
	hop := d.Hop()
	closure, closed := facts.Calendar.Closed(facts.Now)
	switch {
	case !closed, d.Repairs, hop.Fresh():
		return Result{}
	case d.Kind == begin && !hop.Alters():
		return Result{}
	case d.Kind == retarget && sameWork(hop.Release, facts.Record.Target):
		return Result{}
	}
	return Result{Wait: facts.Approvals.AwaitWindow(closure, hop)}
}

// sameWork reports whether two renderings write the same things, though their rules or timeouts may differ.
func sameWork(a, b *render.Release) bool {
	work := func(r *render.Release) []any {
		return []any{plan.Digest(r.Objects()), plan.Digest(r.Hooks()), r.Actions, r.Jobs, r.Scope.Values}
	}
	return object.DigestOf(work(a)) == object.DigestOf(work(b))
}

// jobTimeout is how long apply waits for a Job before it leaves the wait to a person.
const jobTimeout = 30 * time.Second

// jobsGate keeps the installation in its hop while one of the hop's Jobs or hooks runs. A retarget that keeps the step
// also keeps the Job. A Job that has not started is deleted, as it could start at any moment.
func jobsGate(ctx context.Context, facts Facts, d decide.Decision) Result {
	steps, err := d.Hop().Steps(ctx)
	if err != nil {
		return Result{Refused: err}
	}
	var unstarted []step.Job
	for _, job := range facts.Jobs {
		kept := slices.ContainsFunc(steps, func(s plan.Step) bool { return s.Has(job.Key) })
		switch {
		case d.Kind == retarget && kept:
		case job.Started:
			return Result{Wait: awaitJob(job, d).Polled().For(step.AwaitsJob), Timeout: min(jobTimeout, job.Timeout)}
		default:
			unstarted = append(unstarted, job)
		}
	}
	if len(unstarted) == 0 {
		return Result{}
	}
	wait := step.Is(step.Waiting, "%s has not started, and is deleted before %s", unstarted[0].ID, describe(d))
	return Result{Wait: wait.Polled().For(step.AwaitsJob), Timeout: step.DefaultTimeout, Stop: unstarted}
}

func awaitJob(job step.Job, d decide.Decision) step.Outcome {
	if job.Stopping != "" {
		return step.Is(step.Waiting, "the pod %s of %s is still stopping, and %s waits for its end", job.Stopping, job.ID, describe(d))
	}
	return step.Is(step.Waiting, "%s is still running, and %s waits for its end", job.ID, describe(d)).
		With(problem.Run("to end it now", job.ID.Kubectl("delete", "--cascade=foreground")))
}

func describe(d decide.Decision) string {
	if d.Kind == retarget {
		return "the newest commit"
	}
	return d.Hop().String()
}

// lagGate lets a catch-up start only if one of its units can start, and an upgrade only if it leaves no unit too far
// behind.
func lagGate(ctx context.Context, facts Facts, d decide.Decision) Result {
	catchUpDecision := &d
	subject := "units are behind"
	var next version.Version
	if d.Kind == begin {
		catchUpDecision = d.CatchUp
		next = d.Hop().To
		subject = "the hop to " + next.String() + " would leave units too far behind"
	}
	if catchUpDecision == nil {
		return Result{}
	}
	why, startable, err := facts.Cluster.Stragglers(ctx, catchUpDecision.Hop(), next)
	switch {
	case err != nil:
		return Result{Refused: err}
	case startable:
		return Result{CatchUpFirst: d.Kind == begin}
	case why.Done():
		return Result{NothingToDo: d.Kind == catchUp && d.Else != nil}
	}
	return Result{Wait: why.In(subject)}
}

// chartsGate has a hop's charts rendered again just before it starts, so that what they look up is as it is now.
func chartsGate(_ context.Context, facts Facts, d decide.Decision) Result {
	hop := d.Hop()
	needless := facts.FreshPlan || hop.Kind == plan.Uninstall || hop.Kind == plan.Refresh
	if needless || !slices.ContainsFunc(hop.Release.Components, render.Component.IsChart) {
		return Result{}
	}
	return Result{Wait: step.Outcome{State: step.Working}, Stale: requeue.ChartsStale}
}

// preflightGate checks the steps that are still to run against the live cluster.
func preflightGate(ctx context.Context, facts Facts, d decide.Decision) Result {
	hop := d.Hop()
	if d.Kind == retarget && hop.Kind == plan.Uninstall {
		return Result{}
	}
	steps, err := remainingSteps(ctx, facts, d)
	if err != nil {
		return Result{Refused: err}
	}
	warnings, err := facts.Cluster.Preflight(ctx, hop, steps, d.Checks)
	return Result{Refused: err, Checked: hop.Release, Warnings: append(warnings, unknownUnitWarnings(facts.Entry, steps)...)}
}

// remainingSteps returns the steps that are still to run once a decision is taken.
func remainingSteps(ctx context.Context, facts Facts, d decide.Decision) ([]plan.Step, error) {
	steps, err := d.Hop().Steps(ctx)
	return slices.DeleteFunc(steps, func(s plan.Step) bool { return carriesOver(facts.Record.Journal.Hop, s, d.Kind) }), err
}

// carriesOver reports whether a step is an action that the hop under way has begun, and that does not start again after
// a decision of this kind. underWay is nil if there is no hop.
func carriesOver(underWay *record.HopProgress, s plan.Step, kind decide.Kind) bool {
	switch {
	case underWay == nil, s.Verb != plan.Act, underWay.Steps[s.Key] == nil, kind == interrupt:
		return false
	case underWay.Unproven != nil && s.Action.Job != "": // A fix to a Job that never started is tried too.
		return false
	}
	return kind != replace || !underWay.Done(s.Key)
}

// unknownUnitWarnings warns about the names under hold and defer that match no unit. Live units are not known in
// advance.
func unknownUnitWarnings(entry api.Entry, steps []plan.Step) []string {
	var units []*object.Object
	for _, s := range steps {
		if s.Action.Rollout != nil {
			return nil
		}
		if s.Verb == plan.RollOut {
			units = append(units, s.Objects...)
		}
	}
	var warnings []string
	for _, name := range slices.Concat(entry.Hold, entry.Defer) {
		if len(units) > 0 && !slices.ContainsFunc(units, func(o *object.Object) bool { return rollout.Names([]string{name}, o.ID) }) {
			warnings = append(warnings, "the cluster file holds or defers "+name+", but there is no such unit")
		}
	}
	return warnings
}
