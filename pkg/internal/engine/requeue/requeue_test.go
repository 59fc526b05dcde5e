package requeue

import (
	"slices"
	"testing"
	"time"

	"hopwise.dev/hopwise/pkg/internal/engine/step"
)

var start = time.Unix(1000, 0)

func after(d time.Duration) time.Time { return start.Add(d) }

func TestRequeueOfOnePass(t *testing.T) {
	for name, c := range map[string]struct {
		pass Pass
		want Requeue
	}{
		"at rest, only a watch wakes": {Pass{Tried: true}, Requeue{}},
		"a change of course":          {Pass{Now: true, Stale: ChartsStale}, Requeue{Now: true, Stale: ChartsStale}},
		"a window": {
			Pass{Tried: true, Outcome: step.Outcome{State: step.Held, Wake: after(time.Hour)}},
			Requeue{At: after(time.Hour)},
		},
		"another product": {
			Pass{Tried: true, Outcome: step.Outcome{State: step.Held, Peers: true}},
			Requeue{OnPeers: true},
		},
		"a failed hop whose fix waits for another product": {
			Pass{Tried: true, Outcome: step.Outcome{State: step.Failed, Peers: true}},
			Requeue{OnPeers: true},
		},
		"a wait that no watch ends": {
			Pass{Tried: true, Outcome: step.Outcome{State: step.Waiting, Message: "pods", Poll: true}},
			Requeue{At: after(minPoll)},
		},
		"a refusal": {
			Pass{Tried: true, Outcome: step.Outcome{State: step.Blocked}},
			Requeue{At: after(firstBackoff), RetryAt: after(firstBackoff)},
		},
		"a failed write": {
			Pass{Tried: true, Outcome: step.Outcome{State: step.Failed, Poll: true}},
			Requeue{At: after(firstBackoff), RetryAt: after(firstBackoff)},
		},
		"a server that is down": {
			Pass{Transient: true, Outcome: step.Outcome{State: step.Working, Message: "trying again"}},
			Requeue{At: after(minPoll)},
		},
	} {
		c.pass.Began = start
		c.pass.Ended = start
		got := new(Scheduler).After(c.pass)
		got.Gap = 0
		if got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestBackoffDoublesUntilANewCommit(t *testing.T) {
	var s Scheduler
	refused := Pass{Began: start, Ended: start, Tried: true, Outcome: step.Outcome{State: step.Blocked}}
	var seconds []int
	for i := range 9 {
		refused.NewCommit = i == 7
		seconds = append(seconds, int(s.After(refused).RetryAt.Sub(start)/time.Second))
	}
	if want := []int{1, 2, 4, 8, 16, 30, 30, 1, 2}; !slices.Equal(seconds, want) {
		t.Errorf("got %v, want %v", seconds, want)
	}
	repaired := refused
	repaired.Tried = false
	repaired.OnlyRepaired = true
	if got := s.After(repaired).RetryAt; got != after(2*time.Second) {
		t.Errorf("a repair has moved the next try to %s", got)
	}
	if got := s.After(Pass{Tried: true}).RetryAt; !got.IsZero() {
		t.Errorf("after a success, the next try is at %s", got)
	}
}

func TestNewsEndsABackoff(t *testing.T) {
	r := Requeue{RetryAt: after(time.Second)}
	if !r.OnlyRepairs(start, false) || r.OnlyRepairs(start, true) || r.OnlyRepairs(r.RetryAt, false) {
		t.Error("a pass is to decide again exactly when there is news, or the time has come")
	}
}

func TestPollingSlowsWhileNothingChanges(t *testing.T) {
	var s Scheduler
	for _, c := range []struct {
		at      time.Duration
		message string
		want    time.Duration
	}{
		{0, "a", minPoll}, {4 * time.Second, "a", time.Second}, {time.Hour, "a", maxPoll}, {2 * time.Hour, "b", minPoll},
	} {
		now := after(c.at)
		r := s.After(Pass{Began: now, Ended: now, Outcome: step.Outcome{State: step.Waiting, Message: c.message, Poll: true}})
		if got := r.At.Sub(now); got != c.want {
			t.Errorf("at %s: got %s, want %s", c.at, got, c.want)
		}
	}
}
