// Package action runs a hop's actions and a chart's hooks. Each is recorded as
// begun, with what it will write, before it writes.
package action

import (
	"context"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/rollout"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/engine/work"
	"hopwise.dev/hopwise/pkg/internal/model/expr"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// Runner runs the actions of one hop.
type Runner struct {
	*work.Run
	// Start is the version that the actions see as the hop's start.
	Start version.Version
}

// call is one run of an action.
type call struct {
	Runner
	key plan.Key
	// raw is the action with its templates, and action is the same action with the templates filled in.
	raw, action api.Action
	subject     *rollout.Subject
}

// Advance takes an action as far as it can without blocking. Subject is nil outside a rollout.
func (r Runner) Advance(ctx context.Context, key plan.Key, a api.Action, subject *rollout.Subject) step.Outcome {
	if s := r.Progress.Steps[key]; s != nil && s.Done && !r.outdated(s, a) {
		return r.Limit(key, step.DefaultTimeout, work.OutcomeFromError(step.Outcome{}, r.releaseTTL(ctx, s)))
	}
	if writesAtOnce := a.Job != "" || a.StorageVersion != nil; subject != nil && writesAtOnce {
		if outcome := r.AwaitFreshBackup(); !outcome.Done() {
			return outcome
		}
	}
	c := call{Runner: r, key: key, raw: a, subject: subject}
	var err error
	if c.action, err = r.Hop.Release.Fill(ctx, a, c.moment()); err != nil {
		return step.Is(step.Failed, "%v", err)
	}
	outcome := work.OutcomeFromError(c.advance(ctx))
	if s := r.Progress.Steps[key]; s != nil {
		work.Note(s, outcome)
	}
	if c.action.Rollout != nil && outcome.Units != nil { // Each unit has its own timeout.
		r.Pass.Timer.Stop(key.String())
		return outcome
	}
	return r.Limit(key, c.timeout(), outcome)
}

func (c call) advance(ctx context.Context) (step.Outcome, error) {
	switch a := c.action; {
	case a.Job != "":
		return c.job(ctx)
	case a.StorageVersion != nil:
		return c.storageVersion(ctx)
	case a.Create != nil:
		return c.create(ctx)
	case a.Verify != nil:
		return c.verify(ctx), nil
	case a.Wait != nil:
		return c.wait(ctx, c.Begin(c.key)), nil
	case a.Approval != "":
		c.Begin(c.key)
		return c.approval(), nil
	}
	return c.write(ctx)
}

// timeout returns the action's timeout, plus the time for which its condition must hold.
func (c call) timeout() time.Duration { return step.Timeout(c.action.Timeout) + c.holdDuration() }

func (c call) moment() render.Moment {
	m := render.Moment{From: c.Start}
	if c.subject != nil {
		m.Unit = c.subject.Fixed
	}
	return m
}

func (c call) vars() expr.Vars {
	vars := c.Vars()
	vars.From = c.Start.String()
	if c.subject != nil {
		vars.Unit = c.subject.Current
		vars.Object = c.subject.Current
	}
	return vars
}

func (c call) approval() step.Outcome {
	name := c.action.Name
	if c.subject != nil {
		name += "/" + c.subject.Name
	}
	return c.Pass.AwaitDeclared(name, c.action.Approval)
}
