package agent

import (
	"testing"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/report"
)

func TestWhenAReportIsDue(t *testing.T) {
	now := time.Unix(1000, 0)
	last := pushed("a", report.Heartbeat(&api.Reports{}), now)
	often := pushed("a", report.Heartbeat(&api.Reports{Every: "1m"}), now)
	for name, c := range map[string]struct{ got, want bool }{
		"at first":                {lastReport{}.due("a", now), true},
		"after a change":          {last.due("b", now), true},
		"at rest":                 {last.due("a", now.Add(13*time.Minute)), false},
		"in time for a heartbeat": {last.due("a", now.Add(15*time.Minute-maxCheckInterval-gatherTime)), true},
		"before reports.every":    {often.due("a", now.Add(45*time.Second)), false},
		"by reports.every":        {often.due("a", now.Add(55*time.Second)), true},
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
