package engine

import (
	"cmp"
	"context"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/action"
	"hopwise.dev/hopwise/pkg/internal/engine/admit"
	"hopwise.dev/hopwise/pkg/internal/engine/decide"
	"hopwise.dev/hopwise/pkg/internal/engine/peers"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/status"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// recheckInterval is how often a replacement that the cluster refused is tried again.
const recheckInterval = 30 * time.Second

// course is what a loop remembers of its decisions about the hop under way.
type course struct {
	// retry is the spec's, as last seen.
	retry int64
	// failure is the message of the step that failed in the last pass, if one did.
	failure string
	// notes are the warnings of the hop's preflight.
	notes []string
	// checked is the release of the last preflight, whose refusal may quote it.
	checked *render.Release
	// goOn is a ruling to continue, which stands while its inputs are the same. So nothing is rendered on every pass.
	goOn   admit.Ruling
	inputs courseInputs
}

type courseInputs struct {
	outlook         *peers.Outlook
	failing, failed bool
	// moves is the board's count, if that matters to the ruling.
	moves int
}

// proceed takes the installation towards its target. Its verdict is Ready when there is no hop to take.
func (p *pass) proceed(ctx context.Context) verdict {
	l, generation := p.loop, p.loop.state.file.Stored.Generation
	switch setback := l.pace.setBack(p.wanted, generation); {
	case p.wanted == nil:
		return p.carryOn(ctx)
	case p.wanted.Err != nil:
		l.timer.Reset()
		return refusal(p.wanted.Err)
	case setback != nil:
		p.Warnings.Add(setback.Warnings...)
		return setback.verdict
	}
	ruling := p.rule(ctx)
	if p.outlook.Abandoned() {
		l.engine.board.Forget(p.Name)
		return onward
	}
	v := p.follow(ctx, ruling)
	v.Warnings = p.Warnings
	if v.State == step.Blocked {
		l.engine.board.Expire(p.Name)
	}
	return l.pace.note(v, p.wanted, generation, p.Timer.Now())
}

// rule decides what comes next, and takes that through the gates.
func (p *pass) rule(ctx context.Context) admit.Ruling {
	c, hop := &p.loop.course, p.Record.Journal.Hop
	inputs := courseInputs{outlook: p.outlook, failing: c.failure != "", failed: hop != nil && hop.Failed}
	if c.goOn.Wait.Peers {
		inputs.moves = p.loop.pace.moves
	}
	if wake := c.goOn.Wait.Wake; c.goOn.Kind == decide.Continue && c.inputs == inputs && (wake.IsZero() || p.Timer.Now().Before(wake)) {
		return c.goOn
	}
	gates, d, err := p.decide(ctx)
	c.goOn = admit.Ruling{}
	if err != nil {
		return admit.Ruling{Refused: err}
	}
	ruling := gates.Admit(ctx, d)
	c.checked = cmp.Or(ruling.Checked, c.checked)
	if ruling.Kind == decide.Continue {
		if ruling.Wait.Poll {
			ruling.Wait = ruling.Wait.WakeBy(p.Timer.Now().Add(recheckInterval))
		}
		inputs.moves = 0
		if ruling.Wait.Peers {
			inputs.moves = p.loop.pace.moves
		}
		c.goOn, c.inputs = ruling, inputs
	}
	return ruling
}

// decide returns the decision, and the gates for it. In mid-hop it first asks the cluster how far the hop has really come.
func (p *pass) decide(ctx context.Context) (*admit.Gates, decide.Decision, error) {
	l, desired := p.loop, p.outlook.Desired
	gates := &admit.Gates{
		Executor: l.executor, Desired: desired, Hopwise: l.engine.Version, Served: l.engine.served,
		Fresh: !p.outlook.Started.Before(l.pace.began),
	}
	facts := decide.Facts{Retry: p.Spec.Retry, Failure: l.course.failure}
	d := decide.Next(ctx, p.Record, desired, facts)
	hop := p.Record.Journal.Hop
	if hop == nil || d.Kind == decide.Continue {
		return gates, d, nil
	}
	var err error
	if gates.Running, err = (action.Runner{Run: p.UnderWay()}).Review(ctx); err != nil {
		return nil, d, err
	}
	if hop.Kind == plan.Install && !hop.Ran {
		if facts.Ran, err = l.executor.Started(ctx); err != nil {
			return nil, d, err
		}
	}
	return gates, decide.Next(ctx, p.Record, desired, facts), nil
}

// follow acts on a ruling.
func (p *pass) follow(ctx context.Context, ruling admit.Ruling) verdict {
	p.Warnings.Add(ruling.Warnings...)
	if hop := p.Record.Journal.Hop; hop != nil {
		hop.SetStopped(ruling.Kind != decide.Continue)
	}
	switch board := p.loop.engine.board; ruling.Replan {
	case admit.RenderCharts:
		board.Expire(p.Name)
		return onward
	case admit.RenderAll:
		board.Forget(p.Name)
	}
	switch {
	case ruling.Refused != nil:
		v := p.halt(refusal(ruling.Refused))
		v.Peers = true
		return v
	case len(ruling.Stop) > 0:
		if err := (action.Runner{Run: p.UnderWay()}).Stop(ctx, ruling.Stop); err != nil {
			v := refusal(err)
			v.Outcome = v.Polled()
			return v
		}
		return stands(ruling.Wait)
	case !ruling.Wait.Done():
		return p.halt(stands(ruling.Wait))
	case ruling.Kind == decide.Refuse:
		return p.halt(refusal(ruling.Refusal()))
	case ruling.Kind == decide.StayBack:
		return stands(step.Is(step.Failed, "%v", ruling.Refusal()))
	case ruling.Kind == decide.Continue:
		return p.advance(ctx, ruling)
	}
	return p.changeCourse(ctx, ruling)
}

// halt is for a hop whose steps do not run meanwhile, so that their time does not either.
func (p *pass) halt(v verdict) verdict {
	if v.Awaits != step.AwaitsJob {
		p.Timer.Reset()
	}
	return v
}

// changeCourse applies a decision to the record, and stores that before anything is written by it.
func (p *pass) changeCourse(ctx context.Context, ruling admit.Ruling) verdict {
	l := p.loop
	ruling.Apply(p.Record, record.Origin{Commit: p.wanted.Commit, Now: p.Timer.Now()})
	if ruling.Kind == decide.Rest {
		return stands(step.Outcome{})
	}
	l.course = course{retry: l.course.retry, notes: ruling.Notes, checked: l.course.checked}
	l.startOver()
	p.Warnings.Add(ruling.Notes...)
	switch hop := p.Record.Journal.Hop; ruling.Kind {
	case decide.Adopt:
		p.doing = "adopting " + p.Record.Version().String()
		return p.saveEnded(ctx, status.Hop{Kind: plan.Adopt, To: p.Record.Version()}, l.pace.began)
	case decide.Retarget:
		p.doing = "taking in a new commit"
	default:
		p.doing = "starting"
		p.emit(status.Event{Kind: status.HopBegan, Hop: hopOf(hop), Detail: hop.Reason}, status.Standing{Phase: api.PhaseUpgrading})
	}
	if err := p.save(ctx); err != nil {
		return refusal(err)
	}
	return onward
}

func hopOf(hop *record.Hop) status.Hop { return status.Hop{Kind: hop.Kind, From: hop.From, To: hop.To} }
