package step

import "time"

// These bound the time between two looks at something that no watch reports.
const (
	shortestGap = 25 * time.Millisecond
	longestGap  = 2 * time.Second
)

// throttled is the outcome of the last look at something that was not done.
type throttled struct {
	outcome    Outcome
	since, due time.Time
}

// Throttle calls look, which lists something that no watch reports. If the last outcome is recent and was not done,
// Throttle returns that outcome instead. It looks often at first, less often as the wait goes on, and never for more
// than a fifth of the time. An outcome that is done is always fresh.
func (t *Timer) Throttle(name string, look func() (Outcome, error)) (Outcome, error) {
	began := t.Now()
	last, waits := t.throttles[name]
	if waits && began.Before(last.due) {
		return last.outcome, nil
	}
	outcome, err := look()
	if outcome.Done() || err != nil {
		delete(t.throttles, name)
		return outcome, err
	}
	if !waits {
		last.since = began
	}
	now := t.Now()
	gap := min(max(now.Sub(last.since)/4, shortestGap), longestGap)
	last.outcome = outcome.WakeBy(now.Add(max(gap, 4*now.Sub(began))))
	last.due = last.outcome.Wake
	if t.throttles == nil {
		t.throttles = map[string]throttled{}
	}
	t.throttles[name] = last
	return last.outcome, nil
}
