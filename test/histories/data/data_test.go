// Package data plays seeded random histories of two products with data: hand-overs, renames, moves, downgrades, uninstalls,
// and approvals that come early, come late or stay in git.
//
// The oracle never reads Hopwise's record. It judges what happened to the objects, from watches, by what people were shown
// when they approved.
package data

import (
	"cmp"
	"flag"
	"fmt"
	"testing"
	"time"

	h "hopwise.dev/hopwise/test/internal/harness"
)

var (
	seeds    = flag.Int("seeds", 3, "play the histories of the seeds from 1 to this one")
	oneSeed  = flag.Int("seed", 0, "play the history of this seed alone")
	patience = flag.Duration("patience", time.Minute, "how long nothing may change before a history counts as stuck")
)

func TestMain(m *testing.M) { h.Main(m) }

func TestHistories(t *testing.T) {
	for seed := max(*oneSeed, 1); seed <= cmp.Or(*oneSeed, *seeds); seed++ {
		t.Run(fmt.Sprint("seed-", seed), func(t *testing.T) {
			t.Parallel()
			play(t, seed)
		})
	}
}

func play(t *testing.T, seed int) {
	releases, events := draw(seed)
	p := newPlayer(h.New(t), releases)
	operate(p.World, time.Duration(150+seed%4*150)*time.Millisecond)
	defer func() {
		if t.Failed() {
			t.Logf("shop's releases: %+v\nwhat happened:\n%s\nto replay it: go test ./test/histories/data -count 5 -failfast -seed %d",
				releases, p.story, seed)
		}
	}()
	for _, e := range events {
		if e.waits {
			p.awaitAnswer()
		}
		p.timeline.Note("> "+e.text, nil)
		e.do(p)
		p.judge()
	}
}
