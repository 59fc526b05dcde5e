package action

import (
	"context"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/engine/work"
	"hopwise.dev/hopwise/pkg/internal/model/expr"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
	"hopwise.dev/hopwise/pkg/internal/plan"
)

// holdDuration returns how long the action's condition must hold.
func (c call) holdDuration() time.Duration {
	var text api.Duration
	if c.action.Verify != nil {
		text = c.action.Verify.For
	} else if c.action.Wait != nil {
		text = c.action.Wait.For
	}
	length, _ := time.ParseDuration(string(text)) // The text was validated earlier, or is empty.
	return length
}

// interval returns how often the condition is evaluated.
func (c call) interval() time.Duration {
	if c.holdDuration() == 0 {
		return 2 * time.Second
	}
	return min(max(c.holdDuration()/20, 250*time.Millisecond), 10*time.Second)
}

// maxLap is the longest gap between two evaluations that still counts as time in which the condition held.
const maxLap = time.Minute

func (c call) wait(ctx context.Context, s *record.Step) step.Outcome {
	until := c.action.Wait.Until
	if until == "" {
		return c.sleep(s)
	}
	if hash := object.DigestOf(until); s.Hash != hash && c.holdDuration() > 0 {
		s.Choose(hash, nil)
		c.stopCounting(s, 0)
	}
	truth, why, failure := c.evaluate(ctx, until)
	switch {
	case truth == rules.True:
		return c.count(s, "waiting while "+why+" holds")
	case truth == rules.Unknown && (expr.Queries(until) || !failure.Done()):
		c.stopCounting(s, s.Held)
	default:
		c.stopCounting(s, 0)
	}
	if failure.State == step.Failed {
		return failure
	}
	return c.lookAgain(until, "waiting until "+why)
}

func (c call) sleep(s *record.Step) step.Outcome {
	end := s.Started.Add(step.Timeout(c.action.Wait.Duration))
	if c.Pass.Unattended || !c.Pass.Timer.Now().Before(end) {
		return step.Outcome{}
	}
	outcome := step.Is(step.Waiting, "waiting for %s, until %s", c.action.Wait.Duration, end.UTC().Format(time.RFC3339))
	return outcome.EndsAt(end).For(step.AwaitsCondition)
}

// verify runs a verify action. Once its condition was false, the action stays failed until a retry or a fix. While the
// result of the condition is unknown, the action waits.
func (c call) verify(ctx context.Context) step.Outcome {
	s := c.Begin(c.key)
	expect := c.action.Verify.Expect
	hash := c.verifyDigest(c.raw)
	if s.Hash != hash || s.Retried(c.Pass.Spec.Retry) {
		s = c.Progress.Restart(c.key, c.Pass.Timer.Now())
		s.Choose(hash, nil)
		c.stopCounting(s, 0)
	}
	if s.Failure != "" {
		return c.Fail(s, "")
	}
	truth, why, failure := c.evaluate(ctx, expect)
	if truth == rules.True {
		return c.count(s, "verifying "+why)
	}
	switch c.stopCounting(s, s.Held); {
	case truth == rules.False:
		return c.Fail(s, "it does not hold: "+why)
	case failure.State == step.Failed:
		return failure
	}
	return c.lookAgain(expect, "cannot verify "+why)
}

// verifyDigest returns a digest of a verify action and of everything that the hop has applied before that action.
func (r Runner) verifyDigest(a api.Action) string {
	parts := []any{a.Verify}
	if plan.Mentions(a.Verify, "values") || plan.Mentions(a.Verify, ".Values") {
		parts = append(parts, r.Hop.Release.Scope.Values)
	}
	for _, c := range r.Hop.Release.Components {
		if c.Name == a.Before {
			break
		}
		parts = append(parts, c.Inputs)
		if c.Name == a.After {
			break
		}
	}
	return object.DigestOf(parts)
}

// outdated reports whether a step that is done has verified something that a fix has changed since.
func (r Runner) outdated(s *record.Step, a api.Action) bool {
	return a.Verify != nil && s.Hash != r.verifyDigest(a)
}

// evaluate evaluates a condition. Failure is what an error means for the step. It is a done outcome if there was no
// error.
func (c call) evaluate(ctx context.Context, condition string) (truth rules.Truth, why string, failure step.Outcome) {
	if c.Pass.Skips(condition) {
		return rules.True, condition, failure
	}
	truth, why, err := rules.Evaluate(ctx, condition, c.vars())
	if err != nil {
		why = err.Error()
	}
	return truth, why, work.OutcomeFromError(step.Outcome{}, err)
}

// count adds up how long the condition has held, and is done once that is long enough. It adds only the time since this
// process last saw the condition hold, so a restart never shortens the wait.
func (c call) count(s *record.Step, message string) step.Outcome {
	s.SetHeld(s.Held + c.Pass.Timer.Lap(c.lapName(), maxLap))
	left := c.holdDuration() - s.Held
	now := c.Pass.Timer.Now()
	if left <= 0 || c.Pass.Unattended {
		return step.Outcome{}
	}
	outcome := step.Is(step.Waiting, "%s; %s left", message, (left + time.Second - 1).Truncate(time.Second))
	return outcome.EndsAt(now.Add(left)).WakeBy(now.Add(c.interval())).For(step.AwaitsCondition)
}

func (c call) stopCounting(s *record.Step, held time.Duration) {
	c.Pass.Timer.Stop(c.lapName())
	s.SetHeld(held)
}

func (c call) lapName() string { return c.key.String() + " holds" }

// lookAgain returns a waiting outcome that has the condition evaluated again. A condition that queries Prometheus is
// evaluated at the action's interval, because the quick polls are meant for the API server.
func (c call) lookAgain(condition, message string) step.Outcome {
	outcome := step.Is(step.Waiting, "%s", message).For(step.AwaitsCondition)
	if expr.Queries(condition) {
		return outcome.WakeBy(c.Pass.Timer.Now().Add(c.interval()))
	}
	return outcome.Polled()
}
