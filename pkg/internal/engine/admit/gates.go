package admit

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/action"
	"hopwise.dev/hopwise/pkg/internal/engine/decide"
	"hopwise.dev/hopwise/pkg/internal/engine/peers"
	"hopwise.dev/hopwise/pkg/internal/engine/preflight"
	"hopwise.dev/hopwise/pkg/internal/engine/rollout"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// path checks that every hop renders, and suits this cluster and this Hopwise.
func (g *Gates) path(ctx context.Context, d *decide.Decision) (step.Outcome, error) {
	served, err := g.Served(ctx)
	if err != nil {
		return step.Outcome{}, err
	}
	others := g.Others.Snapshot(ctx)
	coming := func() []*render.Release { return g.Others.Patiently().Snapshot(ctx).Coming() }
	awaited, err := preflight.Path(ctx, d.Plan.Hops, preflight.Facts{Served: served, Hopwise: g.Hopwise, Others: coming})
	if err = errors.Join(err, others.Renamed()); err != nil || awaited == "" {
		return step.Outcome{}, err
	}
	if outcome, err := g.turn(others, *d); !outcome.Done() || err != nil { // That is the plainer reason.
		return outcome, err
	}
	g.ruling.Replan = RenderAll // Whether the kind is namespaced was a guess.
	return awaitProduct("waiting for another product to define " + awaited), nil
}

func awaitProduct(message string) step.Outcome {
	return step.Outcome{State: step.Held, Message: message, Awaits: step.AwaitsProduct, Peers: true}
}

// requires checks that the hop finds what it requires, and breaks nothing that others do.
func (g *Gates) requires(ctx context.Context, d *decide.Decision) (step.Outcome, error) {
	return g.turn(g.Others.Snapshot(ctx), *d)
}

func (g *Gates) turn(others *peers.Snapshot, d decide.Decision) (step.Outcome, error) {
	switch d.Kind {
	case adoption, catchUp, rollBack:
		return step.Outcome{}, nil
	case retarget:
		if maps.Equal(d.Hop().Release.Requires.Products, g.Record.Target.Requires.Products) {
			return step.Outcome{}, nil
		}
	}
	wait, err := others.Turn(d.Plan)
	if wait == "" || err != nil {
		return step.Outcome{}, err
	}
	return awaitProduct("waiting for another product: " + wait), nil
}

// window holds back what changes a running product, unless it fixes a hop that has failed or is withdrawn.
func (g *Gates) window(_ context.Context, d *decide.Decision) (step.Outcome, error) {
	hop := d.Hop()
	closure, closed := g.Calendar.Closed(g.Timer.Now())
	if !closed || d.Repairs || hop.Fresh() || d.Kind == begin && !hop.Alters() ||
		d.Kind == retarget && sameWork(hop.Release, g.Record.Target) {
		return step.Outcome{}, nil
	}
	return g.Closed(closure, hop.Release.Scope.Version), nil
}

// sameWork reports whether two renderings write the same, though their rules or timeouts may differ.
func sameWork(a, b *render.Release) bool {
	work := func(r *render.Release) []any {
		return []any{plan.Digest(r.Objects()), plan.Digest(r.Hooks()), r.Actions, r.Jobs, r.Scope.Values}
	}
	return object.DigestOf(work(a)) == object.DigestOf(work(b))
}

// jobPatience is how long apply sits out a Job, before it leaves the wait to a person.
const jobPatience = 30 * time.Second

// jobs lets no hop be left while one of its Jobs or hooks runs. A hop that keeps the step takes the Job along.
// One that has not started is deleted, as it could start at any moment.
func (g *Gates) jobs(ctx context.Context, d *decide.Decision) (step.Outcome, error) {
	steps, err := d.Hop().Steps(ctx)
	if err != nil {
		return step.Outcome{}, err
	}
	var unstarted []action.Running
	for _, job := range g.Running {
		kept := slices.ContainsFunc(steps, func(s plan.Step) bool { return s.Has(job.Key) })
		if d.Kind == retarget && kept {
			continue
		}
		if !job.Started {
			unstarted = append(unstarted, job)
			continue
		}
		outcome := step.Is(step.Waiting, "%s is still running, and %s waits for its end\nto end it now: %s",
			job.ID, describe(*d), job.ID.Kubectl("delete", "--cascade=foreground"))
		if job.Stopping != "" {
			outcome.Message = fmt.Sprintf("the pod %s of %s is still stopping, and %s waits for its end", job.Stopping, job.ID, describe(*d))
		}
		return g.Timer.Limit("jobs", min(jobPatience, job.Timeout), outcome.Polled().For(step.AwaitsJob)), nil
	}
	if len(unstarted) == 0 {
		return step.Outcome{}, nil
	}
	g.ruling.Stop = unstarted
	outcome := step.Is(step.Waiting, "%s has not started, and is deleted before %s", unstarted[0].ID, describe(*d))
	return g.Timer.Limit("stopping jobs", step.DefaultTimeout, outcome.Polled().For(step.AwaitsJob)), nil
}

func describe(d decide.Decision) string {
	if d.Kind == retarget {
		return "the newest commit"
	}
	return d.Hop().String()
}

// lag lets a catch-up start only if one of its units can, and an upgrade only if it leaves no unit too far behind.
func (g *Gates) lag(ctx context.Context, d *decide.Decision) (step.Outcome, error) {
	catching, next, subject := d, version.Version{}, "units are behind"
	if d.Kind == begin {
		catching, next = d.CatchUp, d.Hop().To
		subject = "the hop to " + next.String() + " would leave units too far behind"
	}
	if catching == nil {
		return step.Outcome{}, nil
	}
	outcome, startable, err := g.Stragglers(ctx, catching.Hop(), next)
	switch {
	case err != nil:
		return step.Outcome{}, err
	case startable && d.Kind == begin:
		*d = d.AfterCatchUp()
		return step.Outcome{State: step.Working}, nil
	case startable:
		return step.Outcome{}, nil
	case outcome.Done() && d.Kind == catchUp && d.Else != nil:
		return step.Outcome{}, errNothingToDo
	}
	return outcome.In(subject), nil
}

// charts has a hop's charts rendered again just before it starts, so that what they look up is as it is now.
func (g *Gates) charts(_ context.Context, d *decide.Decision) (step.Outcome, error) {
	hop := d.Hop()
	if g.Fresh || hop.Kind == plan.Uninstall || hop.Kind == plan.Refresh ||
		!slices.ContainsFunc(hop.Release.Components, render.Component.IsChart) {
		return step.Outcome{}, nil
	}
	g.ruling.Replan = RenderCharts
	return step.Outcome{State: step.Working}, nil
}

// preflight checks the steps that are still to run against the live cluster.
func (g *Gates) preflight(ctx context.Context, d *decide.Decision) (step.Outcome, error) {
	hop, under := d.Hop(), g.Record.Journal.Hop
	steps, err := hop.Steps(ctx)
	if err != nil || d.Kind == retarget && hop.Kind == plan.Uninstall {
		return step.Outcome{}, err
	}
	steps = slices.DeleteFunc(steps, func(s plan.Step) bool {
		begun := under != nil && s.Verb == plan.Act && under.Steps[s.Key] != nil
		begun = begun && (under.Unproven == nil || s.Action.Job == "") // A fix to a Job that never started is tried too.
		return begun && d.Kind != interrupt && (d.Kind != replace || !under.Done(s.Key))
	})
	g.ruling.Checked = hop.Release
	g.Announce("checking " + hop.String())
	check := preflight.Hop{
		Hop: hop, Steps: steps, Vars: g.GuardVars(hop), Record: g.Record, Ownership: g.Ownership(),
		Checks:      slices.DeleteFunc(slices.Clone(d.Checks), func(c api.Check) bool { return g.Skips(c.Expect) }),
		AcceptsLoss: g.Given(hop.To, plan.ApproveCRDs),
	}
	warnings, err := check.Run(ctx)
	g.ruling.Notes = slices.Concat(g.ruling.Notes, warnings, strayNames(g.Entry, steps))
	return step.Outcome{}, err
}

// strayNames warns of those under hold and defer that no unit has. Live units are not known in advance.
func strayNames(entry api.Entry, steps []plan.Step) []string {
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
