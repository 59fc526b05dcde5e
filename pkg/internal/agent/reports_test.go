package agent

import (
	"testing"
	"time"

	"hopwise.dev/hopwise/pkg/internal/engine/report"
)

func TestWhenAReportIsDue(t *testing.T) {
	now := time.Unix(1000, 0)
	last := pushed("a", now)
	for name, c := range map[string]struct{ got, want bool }{
		"at first":                {lastReport{}.due("a", now), true},
		"after a change":          {last.due("b", now), true},
		"at rest":                 {last.due("a", now.Add(13*time.Minute)), false},
		"in time for a heartbeat": {last.due("a", now.Add(report.Heartbeat-maxCheckInterval-gatherTime)), true},
		"after a failure":         {last.failed("down").due("a", now), true},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %t", name, c.got)
		}
	}
	for range 100 {
		last = last.failed("down")
	}
	if last.backoff != maxPullDelay {
		t.Errorf("the backoff is %s", last.backoff)
	}
}
