package record

import (
	"testing"
	"time"

	"hopwise.dev/hopwise/pkg/internal/plan"
)

func TestWhenABackupIsFresh(t *testing.T) {
	start := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	key := plan.Key{Kind: plan.ActionStep, Name: "backup"}
	for name, c := range map[string]struct {
		// watched is for how long the backup was seen to run, and used is when the point of no return comes.
		watched, used           time.Duration
		waitsBefore, waitsAfter bool
		fresh                   bool
	}{
		"at once":                   {fresh: true},
		"a long backup":             {watched: 5 * time.Hour, used: 5 * time.Hour, fresh: true},
		"one that nobody saw end":   {watched: time.Minute, used: 24 * time.Hour},
		"a timeout while it ran":    {waitsBefore: true, fresh: true},
		"a wait after it had ended": {waitsAfter: true},
	} {
		hop := &HopProgress{}
		hop.BeginBackup([]plan.Key{key}, false, start)
		hop.Begin(key, start)
		hop.NoteBackupRuns(start.Add(c.watched))
		if c.waitsBefore {
			hop.NoteDelay()
		}
		hop.Steps[key].Finish()
		if c.waitsAfter {
			hop.NoteDelay()
		}
		if got := hop.UseBackup(start.Add(c.used)); got != c.fresh || hop.Done(key) != c.fresh {
			t.Errorf("%s: it is fresh: %t, and its step is done: %t", name, got, hop.Done(key))
		}
	}
}
