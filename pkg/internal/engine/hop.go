package engine

import (
	"context"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/admit"
	"hopwise.dev/hopwise/pkg/internal/engine/decide"
	"hopwise.dev/hopwise/pkg/internal/engine/execute"
	"hopwise.dev/hopwise/pkg/internal/engine/status"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
)

// advance goes on with the hop under way.
func (p *pass) advance(ctx context.Context, ruling admit.Ruling) verdict {
	l, hop := p.loop, p.Record.Journal.Hop
	p.Warnings.Add(l.course.notes...)
	progress := p.execute(ctx)
	switch {
	case l.state.failed != nil || ctx.Err() != nil:
		return verdict{}
	case progress.Done():
		return p.finish(ctx)
	case progress.State == step.Failed:
		return p.fail(ctx, progress)
	}
	l.course.failure = ""
	if progress.State != step.Working || hop.Done(hop.FailedAt) {
		hop.Recover()
	}
	v := stands(progress.WakeBy(ruling.Wait.Wake))
	v.Peers = v.Peers || v.State == step.Held || ruling.Wait.Peers
	return v
}

func (p *pass) execute(ctx context.Context) execute.Progress {
	executor, next := p.loop.executor, p.outlook.Plan
	executor.Next = version.Version{}
	if next != nil && len(next.Hops) > 0 && next.Hops[0].Kind == plan.Upgrade {
		executor.Next = next.Hops[0].To
	}
	// A rollback returns to where the product has been, which is no stop on a path.
	if next != nil && p.Record.Journal.Hop.Kind != plan.Rollback {
		for _, hop := range next.Hops {
			if hop.Release != nil && hop.Kind != plan.Uninstall {
				p.Later = append(p.Later, hop.Release)
			}
		}
	}
	p.LaterUnknown = (next == nil || next.Err() != nil) && p.Record.Journal.Hop.Kind != plan.Rollback
	p.doing = "starting"
	return executor.Advance(ctx, func(name string) { p.doing = name })
}

// fail notes a step's failure, and decides again, as other ways are open to a hop that has failed.
func (p *pass) fail(ctx context.Context, progress execute.Progress) verdict {
	hop, message := p.Record.Journal.Hop, p.hide(progress.Message)
	p.loop.course.failure = message
	if p.Record.Fail(progress.Step, message, p.Timer.Now()) {
		p.emit(status.Event{Kind: status.HopFailed, Hop: hopOf(hop), Detail: message}, status.Standing{Phase: api.PhaseFailed})
	}
	ruling := p.rule(ctx)
	if ruling.Kind != decide.Continue {
		return p.follow(ctx, ruling)
	}
	progress.Message = ruling.Explain(progress.Message)
	v := stands(progress.WakeBy(ruling.Wait.Wake))
	v.Peers = ruling.Wait.Peers
	return v
}

// finish records the version.
func (p *pass) finish(ctx context.Context) verdict {
	l, hop := p.loop, p.Record.Journal.Hop
	// Like any other, an approval to pass windows is spent with the hop.
	p.Record.Approve(p.Record.Target.Scope.Version.String()+"/"+plan.OutsideWindow, nil, p.Spec.Approved)
	p.Record.Finish(p.Timer.Now())
	l.course = course{retry: l.course.retry}
	l.startOver()
	l.engine.outdateDiscovery()
	p.doing = hop.String() + " is done"
	v := p.saveEnded(ctx, hopOf(hop), hop.Started)
	if v.again && hop.Kind == plan.Upgrade {
		l.reporter.hopsDone++
	}
	return v
}

// saveEnded stores a hop as done, and then tells of that.
func (p *pass) saveEnded(ctx context.Context, hop status.Hop, started time.Time) verdict {
	if err := p.save(ctx); err != nil {
		return refusal(err)
	}
	p.emit(status.Event{Kind: status.HopEnded, Hop: hop, Took: p.Timer.Now().Sub(started)},
		status.Standing{Phase: api.PhaseUpgrading})
	return onward
}

// carryOn is for a pass with no commit. Once a pull has failed, it takes a hop that was
// going well as far as the record allows, so that what the hop has stopped starts again.
func (p *pass) carryOn(ctx context.Context) verdict {
	l := p.loop
	hop, phase, fault := p.Record.Journal.Hop, l.state.file.Stored.Status.Phase, l.engine.gitWarning.Load()
	well := phase == api.PhaseUpgrading || phase == api.PhaseWaiting || phase == api.PhaseFailed && l.pace.last.carried
	going := hop != nil && !hop.Failed && !hop.Stopped && hop.Kind != plan.Uninstall && well
	if !going || !l.engine.CarryOn || fault == nil || *fault == "" {
		return p.unchanged()
	}
	v := stands(p.execute(ctx).Outcome)
	v.carried = true
	return v
}
