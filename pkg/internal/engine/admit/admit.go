// Package admit has the gates that every change of course passes through. They write nothing to the cluster.
package admit

import (
	"context"
	"errors"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/engine/action"
	"hopwise.dev/hopwise/pkg/internal/engine/decide"
	"hopwise.dev/hopwise/pkg/internal/engine/execute"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// gate is one named condition. An error refuses the decision, and an outcome that is not done makes it wait.
type gate struct {
	name  string
	check func(*Gates, context.Context, *decide.Decision) (step.Outcome, error)
	// applies has the decisions that must pass it.
	applies []decide.Kind
}

const (
	begin, catchUp, adoption = decide.Begin, decide.CatchUp, decide.Adopt
	retarget, replace        = decide.Retarget, decide.Replace
	rollBack                 = decide.RollBack
	interrupt, resume        = decide.Interrupt, decide.Resume
)

// gates is in the order in which they are tried. Going back needs neither a window nor
// a preflight, nor leave from other products: they have counted on its start all along.
var gates = []gate{
	{"adoption", (*Gates).adoption, []decide.Kind{adoption}},
	{"path", (*Gates).path, []decide.Kind{begin, retarget, replace, interrupt}},
	{"requires", (*Gates).requires, []decide.Kind{begin, retarget, replace, interrupt, resume}},
	{"window", (*Gates).window, []decide.Kind{begin, retarget, replace, interrupt}},
	{"jobs", (*Gates).jobs, []decide.Kind{retarget, replace, rollBack, interrupt, resume}},
	{"lag", (*Gates).lag, []decide.Kind{begin, catchUp}},
	{"charts", (*Gates).charts, []decide.Kind{begin}},
	{"kept data", (*Gates).keptData, []decide.Kind{begin, replace}},
	{"preflight", (*Gates).preflight, []decide.Kind{begin, retarget, replace, interrupt}},
}

// Gates admits the decisions of one pass.
type Gates struct {
	*execute.Executor
	Desired decide.Desired
	// Hopwise is this program's version.
	Hopwise version.Version
	// Served returns what the cluster serves now.
	Served func(context.Context) (*cluster.Served, error)
	// Fresh is set if Desired was planned in this pass.
	Fresh bool
	// Running has the Jobs and hooks of the hop under way that have not ended.
	Running []action.Running

	ruling Ruling
}

// Ruling is what came of a decision.
type Ruling struct {
	// Decision is the one that stands: that which was asked about, or one that it fell back to.
	decide.Decision
	// Wait is done if it may be applied. Even then it says when to ask again, after a fallback.
	Wait step.Outcome
	// Refused is why it may not be.
	Refused error
	// Stop has the Jobs that must be deleted first. None of them has started.
	Stop []action.Running
	// Replan says what must be done before the next try.
	Replan Replan
	// Checked is the release that the preflight saw, and that a message may quote.
	Checked *render.Release
	// Notes are the preflight's warnings.
	Notes []string
}

// Replan is how much of a plan has gone out of date.
type Replan int

// From least to most.
const (
	KeepPlan Replan = iota
	RenderCharts
	RenderAll
)

// errNothingToDo makes a decision fall back, with nothing to say.
var errNothingToDo = errors.New("there is nothing to do")

// Admit takes a decision through its gates, and then claims its place among the other installations.
func (g *Gates) Admit(ctx context.Context, d decide.Decision) Ruling {
	var again step.Outcome
	for d.Kind.ChangesCourse() {
		asked := d.Kind
		outcome, err := g.pass(ctx, &d)
		if d.Kind != asked { // A gate has put another in its place.
			continue
		}
		if outcome.Done() && err == nil {
			outcome, err = g.claim(ctx, d)
		}
		if !fallsBack(d, outcome, err) {
			g.ruling.Wait, g.ruling.Refused = outcome, err
			break
		}
		reason := outcome.Message
		if err != nil {
			reason, again.Poll = err.Error(), !errors.Is(err, errNothingToDo)
		}
		again.Peers, again = again.Peers || d.Kind == replace, again.WakeBy(outcome.Wake)
		d, g.ruling.Replan = d.Otherwise(reason), KeepPlan
	}
	g.ruling.Decision, g.ruling.Wait = d, g.ruling.Wait.And(again)
	return g.ruling
}

func (g *Gates) pass(ctx context.Context, d *decide.Decision) (step.Outcome, error) {
	for _, gate := range gates {
		if slices.Contains(gate.applies, d.Kind) {
			if outcome, err := gate.check(g, ctx, d); !outcome.Done() || err != nil {
				return outcome, err
			}
		}
	}
	return step.Outcome{}, nil
}

// fallsBack reports whether a decision that a gate has stopped gives way to its Else. A hop that
// cannot be replaced goes on, and so does one whose new values wait for a window.
func fallsBack(d decide.Decision, outcome step.Outcome, err error) bool {
	switch {
	case d.Else == nil, outcome.Done() && err == nil, cluster.Transient(err):
		return false
	case d.Kind == replace:
		return outcome.Awaits != step.AwaitsJob
	}
	return errors.Is(err, errNothingToDo) || d.Kind == retarget && outcome.Awaits == step.AwaitsWindow
}

// claim makes the hop known to the other installations. Requires is checked again in
// the same atomic step, since any of them may have moved while the gates were tried.
func (g *Gates) claim(ctx context.Context, d decide.Decision) (step.Outcome, error) {
	for ctx.Err() == nil {
		others := g.Others.Snapshot(ctx)
		if outcome, err := g.turn(others, d); !outcome.Done() || err != nil {
			return outcome, err
		}
		if others.Claim(d.Position(g.Record)) {
			return step.Outcome{}, nil
		}
	}
	return step.Outcome{}, ctx.Err()
}

// Try is Admit for a dry run. It claims nothing, and goes on past what only delays the hop, with a warning.
func (g *Gates) Try(ctx context.Context, d decide.Decision) Ruling {
	g.ruling.Decision = d
	for _, gate := range gates {
		if !slices.Contains(gate.applies, d.Kind) && (d.Kind != decide.Continue || gate.name != "preflight") {
			continue
		}
		asked := d
		outcome, err := gate.check(g, ctx, &asked)
		if err != nil || outcome.Awaits == step.AwaitsProduct {
			g.ruling.Wait, g.ruling.Refused = outcome, err
			break
		}
		if outcome.Message != "" {
			g.ruling.Notes = append(g.ruling.Notes, "apply would wait: "+outcome.Message)
		}
	}
	return g.ruling
}
