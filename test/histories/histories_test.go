// Package histories plays seeded random histories against an agent: commits, commands, kills, drift and restores.
//
// A seed fixes the catalog and the events, but not how far the agent has come when each one arrives. So a fault
// that depends on timing may take several replays to show again.
//
// The oracle never reads Hopwise's record. It judges what happened to the objects, from watches and the audit log.
// The status is read only as a person reads it: to see whether the agent has answered, and which remedy it names.
package histories

import (
	"flag"
	"fmt"
	"testing"
	"time"

	h "hopwise.dev/hopwise/test/internal/harness"
)

var (
	seeds   = flag.Int("seeds", 4, "play the histories of the seeds from 1 to this one")
	oneSeed = flag.Int("seed", 0, "play the history of this seed alone")
	// The default is longer than the 30 s after which an agent looks at a refusal again.
	patience = flag.Duration("patience", time.Minute, "how long nothing may change before a history counts as stuck")
)

func TestMain(m *testing.M) { h.Main(m) }

func TestHistories(t *testing.T) {
	first := 1
	last := *seeds
	if *oneSeed != 0 {
		first = *oneSeed
		last = *oneSeed
	}
	for seed := first; seed <= last; seed++ {
		t.Run(fmt.Sprint("seed-", seed), func(t *testing.T) {
			t.Parallel()
			play(t, seed)
		})
	}
}

func play(t *testing.T, seed int) {
	c, events := draw(seed)
	description := c.String() // Fixes and withdrawals will change it.
	p := newPlayer(h.New(t), c)
	defer func() {
		if t.Failed() {
			t.Logf("seed %d\n\nthe catalog:\n%s\nthe history:\n%s\nwhat happened:\n%s\nthe end of the agent's log:\n%s\n"+
				"to replay it: go test ./test/histories -count 5 -failfast -seed %[1]d",
				seed, description, describe(events, p.played), p.story, p.logTail())
		}
	}()
	for _, e := range events {
		p.await(e.moment)
		p.timeline.Note(e.text, nil)
		e.do(p)
		p.addWidget()
		p.judge()
		p.played++
	}
}

func describe(events []event, played int) string {
	text := ""
	for i, e := range events {
		mark := " "
		if i == played {
			mark = ">"
		}
		text += fmt.Sprintf("%s %2d. %s: %s\n", mark, i+1, e.moment, e.text)
	}
	return text
}

func TestSeedFixesItsHistory(t *testing.T) {
	text := func(seed int) string {
		c, events := draw(seed)
		return c.String() + describe(events, 0)
	}
	for seed := 1; seed <= 500; seed++ {
		first := text(seed)
		again := text(seed)
		if first != again {
			t.Fatalf("seed %d gave\n%s\nand then\n%s", seed, first, again)
		}
	}
}
