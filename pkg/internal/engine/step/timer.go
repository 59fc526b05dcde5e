package step

import (
	"fmt"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
)

// DefaultTimeout is for a step that names no timeout.
const DefaultTimeout = 5 * time.Minute

// Timeout parses a checked duration.
func Timeout(text api.Duration) time.Duration {
	if timeout, err := time.ParseDuration(string(text)); err == nil {
		return timeout
	}
	return DefaultTimeout
}

// Timer times steps. It is not stored, so each run gives a step its whole timeout.
type Timer struct {
	Now       func() time.Time
	started   map[string]time.Time
	throttles map[string]throttled
}

// Reset gives every step its whole timeout again.
func (t *Timer) Reset() {
	t.started = nil
	t.throttles = nil
}

// Stop makes a step's time begin anew when it is next started.
func (t *Timer) Stop(name string) { delete(t.started, name) }

// Since returns when it was first called with this name, after the last Stop or Reset.
func (t *Timer) Since(name string) time.Time {
	if t.started == nil {
		t.started = map[string]time.Time{}
	}
	if _, running := t.started[name]; !running {
		t.started[name] = t.Now()
	}
	return t.started[name]
}

// Limit applies a step's timeout to its outcome. After the timeout, Working becomes Failed, and Waiting becomes Held.
// In both cases the step may still succeed later.
func (t *Timer) Limit(name string, timeout time.Duration, outcome Outcome) Outcome {
	if outcome.State == Done || outcome.State == Held || outcome.Settling {
		t.Stop(name)
		return outcome
	}
	deadline := t.Since(name).Add(timeout)
	switch {
	case t.Now().Before(deadline):
		return outcome.WakeBy(deadline)
	case outcome.State == Working:
		outcome.State = Failed
		outcome.Reason = problem.TimedOut
		outcome.Message = fmt.Sprintf("timed out after %s: %s", timeout, outcome.Message)
	case outcome.State == Waiting:
		outcome.State = Held
	}
	return outcome
}

// Lap returns the time since its last call with this name. That is zero for the first call, after Stop or
// Reset, and if it is above longest: nothing is known of the time in between.
func (t *Timer) Lap(name string, longest time.Duration) time.Duration {
	last, running := t.started[name]
	if t.started == nil {
		t.started = map[string]time.Time{}
	}
	t.started[name] = t.Now()
	if lap := t.started[name].Sub(last); running && lap > 0 && lap <= longest {
		return lap
	}
	return 0
}
