package step

import (
	"testing"
	"time"
)

func TestLimit(t *testing.T) {
	for before, after := range map[State]State{Working: Failed, Waiting: Held, Held: Held, Failed: Failed, Done: Done} {
		now := time.Unix(0, 0)
		timer := Timer{Now: func() time.Time { return now }}
		timer.Limit("step", time.Minute, Outcome{State: before})
		now = now.Add(59 * time.Second)
		if got := timer.Limit("step", time.Minute, Outcome{State: before}); got.State != before || (before == Working && got.Wake != time.Unix(60, 0)) {
			t.Errorf("in time, %v became %+v", before, got)
		}
		now = now.Add(time.Second)
		if got := timer.Limit("step", time.Minute, Outcome{State: before}).State; got != after {
			t.Errorf("out of time, %v became %v, want %v", before, got, after)
		}
		timer.Reset()
		if got := timer.Limit("step", time.Minute, Outcome{State: before}).State; got != before {
			t.Errorf("after a reset, %v became %v", before, got)
		}
	}
}
