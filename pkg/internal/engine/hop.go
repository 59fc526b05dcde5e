package engine

import (
	"context"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/execute"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/status"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/plan/route"
)

// advance goes on with the hop under way.
func (p *pass) advance(ctx context.Context) passResult {
	hop := p.work.Record.Journal.Hop
	p.work.Warnings.Add(p.memory.preflightWarnings...)
	progress := p.execute(ctx)
	switch {
	case p.stored.failed != nil || ctx.Err() != nil:
		return passResult{}
	case progress.Done():
		return p.finish(ctx)
	case progress.State == step.Failed:
		return p.fail(progress)
	}
	p.memory.failure = ""
	if progress.State != step.Working || hop.Done(hop.FailedAt) {
		hop.Recover()
	}
	result := resultOf(progress.Outcome)
	result.Peers = result.Peers || progress.State == step.Held
	return result
}

// execute tells the steps what follows the hop, and takes them as far as they go.
func (p *pass) execute(ctx context.Context) execute.Progress {
	next := p.planned.Plan
	if next != nil && len(next.Hops) > 0 && next.Hops[0].Kind == plan.Upgrade {
		p.work.Next = next.Hops[0].To
	}
	// A rollback returns to a version that the product has already run, so it is not a stop on a path.
	if p.work.Record.Journal.Hop.Kind != plan.Rollback {
		p.work.LaterUnknown = next == nil || next.Err() != nil
		p.work.Later = laterReleases(next)
	}
	p.work.AllowsHopFrom = p.allowsHopFrom
	p.activity = "starting"
	return p.executor.Advance(ctx, func(name string) { p.activity = name })
}

// allowsHopFrom reports whether the catalog allows one hop from a version to the release of the hop under way. Where the
// catalog cannot tell, a hop that has taken a step is not held up.
func (p *pass) allowsHopFrom(from version.Version) bool {
	hop := p.work.Record.Journal.Hop
	if planner := p.planned.Planner; planner != nil {
		if product, _ := planner.Product(); product != nil && product.Release(hop.To) != nil {
			return route.Allowed(product, from, product.Release(hop.To)) == nil
		}
	}
	return len(hop.Steps) > 0
}

// laterReleases returns the releases that a plan goes to. The plan may be nil.
func laterReleases(next *plan.Plan) []*render.Release {
	if next == nil {
		return nil
	}
	var releases []*render.Release
	for _, hop := range next.Hops {
		if hop.Release != nil && hop.Kind != plan.Uninstall {
			releases = append(releases, hop.Release)
		}
	}
	return releases
}

// fail notes a step's failure.
func (p *pass) fail(progress execute.Progress) passResult {
	r := p.work.Record
	message := status.Clip(p.hide(progress.Message))
	p.memory.failure = message
	if r.Fail(progress.Step, message, p.engine.Now()) {
		p.emit(status.Event{Kind: status.HopFailed, Hop: hopOf(r.Journal.Hop), Detail: message}, api.PhaseFailed)
	}
	return resultOf(progress.Outcome)
}

// finish records the version.
func (p *pass) finish(ctx context.Context) passResult {
	r := p.work.Record
	hop := r.Journal.Hop
	r.Finish(p.engine.Now())
	p.memory.startOver()
	p.memory.preflightWarnings = nil
	p.memory.checked = nil
	p.engine.outdateDiscovery()
	p.activity = hop.String() + " is done"
	return p.saveEnded(ctx, hopOf(hop), hop.Started)
}

// saveEnded stores a hop as done, and then emits the event for its end.
func (p *pass) saveEnded(ctx context.Context, hop status.HopID, started time.Time) passResult {
	if err := p.save(ctx); err != nil {
		return refusal(err)
	}
	p.emit(status.Event{Kind: status.HopEnded, Hop: hop, Took: p.engine.Now().Sub(started)}, api.PhaseUpgrading)
	return requeueNow
}

// continueWithoutCommit handles a pass that has no commit. Once a pull has failed, it continues a hop that was going
// well, as far as the record allows. That way, whatever the hop has stopped is started again.
func (p *pass) continueWithoutCommit(ctx context.Context) passResult {
	hop := p.work.Record.Journal.Hop
	phase := p.stored.file.Stored.Status.Phase
	failedWithoutCommit := phase == api.PhaseFailed && p.wasWithoutCommit
	wasGoingWell := phase == api.PhaseUpgrading || phase == api.PhaseWaiting || failedWithoutCommit
	hopMayContinue := hop != nil && !hop.Failed && !hop.Stopped && hop.Kind != plan.Uninstall
	pullFailed := p.engine.warnings()[status.AboutGit] != ""
	if !hopMayContinue || !wasGoingWell || !p.engine.CarryOn || !pullFailed {
		return p.unchanged()
	}
	result := resultOf(p.execute(ctx).Outcome)
	result.withoutCommit = true
	return result
}

func hopOf(hop *record.HopProgress) status.HopID {
	return status.HopID{Kind: hop.Kind, From: hop.From, To: hop.To}
}
