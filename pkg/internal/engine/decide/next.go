// Package decide says what an installation does next. It is a function of the
// record and the commit: it reads no cluster, renders nothing, and changes nothing.
package decide

import (
	"context"
	"errors"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// Facts are what a decision needs to know beyond the record and the commit.
type Facts struct {
	// Retry is the Installation's spec.retry.
	Retry int64
	// Failure is the message of a step that is failing right now.
	Failure string
	// Ran is set if a workload or hook of the first install under way may have started.
	Ran bool
}

// situation is the input of one decision.
type situation struct {
	*record.Record
	Facts
	desired Desired
	entry   *catalog.Entry
	// hop is the hop under way, or nil.
	hop     *record.HopProgress
	inquiry *inquiry
}

// Next decides. If it needs a rendering that is not among the answers, it returns that question, and no decision.
func Next(ctx context.Context, r *record.Record, desired Desired, facts Facts, answers Answers) (Decision, *Question) {
	if desired.Planner == nil {
		return refuse(desired.Err), nil
	}
	s := situation{Record: r, Facts: facts, desired: desired, entry: desired.Planner.Entry, hop: r.Journal.Hop}
	if s.hop != nil {
		s.inquiry = &inquiry{answers: answers}
		d := s.inMidHop(ctx)
		if s.inquiry.open != nil {
			return Decision{}, s.inquiry.open
		}
		d.ran = facts.Ran
		return d, nil
	}
	d := s.betweenHops()
	if r.Installed == nil && s.entry.Spec.Adopt != "" {
		return Decision{Kind: Adopt, Else: &d}, nil
	}
	return d, nil
}

func (s situation) betweenHops() Decision {
	p := s.desired.Plan
	if s.desired.Err != nil {
		return refuse(s.desired.Err)
	}
	if len(p.Hops) == 0 {
		rest := Decision{Kind: Rest, Warnings: p.Warnings}
		if d := s.catchUp(); d != nil && len(s.Inventory.Lagging) > 0 {
			d.Else = &rest
			d.Warnings = p.Warnings
			return *d
		}
		return rest
	}
	hop := p.Hops[0]
	rolledBack := s.Journal.RolledBack
	d := Decision{Kind: Begin, Plan: p, Warnings: p.Warnings}
	if hop.Kind == plan.Upgrade && hop.Release != nil {
		d.Checks = hop.Release.Checks
		d.CatchUp = s.catchUp()
	}
	failedBefore := rolledBack != nil && hop.Release != nil && hop.Release.IsMadeFrom(rolledBack.Inputs)
	if failedBefore && s.Retry <= rolledBack.Retry && hop.Kind != plan.Uninstall {
		awaitRetry := Decision{Kind: AwaitRetry, Err: errors.New(rolledBack.Message), Warnings: p.Warnings, Else: &d}
		awaitRetry.Remedies = []problem.Remedy{problem.Run("to try it again, commit a fix, or", problem.Retry(s.entry.Name))}
		return awaitRetry.remark(s.Journal.Repeats)
	}
	return d
}

// catchUp returns the decision to move the units that are behind. It returns nil if the installed release lets no unit
// lag.
func (s situation) catchUp() *Decision {
	if s.Installed == nil || !slices.ContainsFunc(s.Installed.Components, mayLag) {
		return nil
	}
	at := s.Version()
	return new(take(CatchUp, plan.Hop{
		Kind: plan.CatchUp, From: at, To: at, Release: s.Installed, Previous: s.Installed, Reason: "units were behind",
	}))
}

func mayLag(c render.Component) bool { return c.Rollout != nil && c.Rollout.MaxLag != nil }
