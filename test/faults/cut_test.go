// Package faults cuts upgrades short at their writes, and gives them a server that misbehaves.
package faults

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	h "hopwise.dev/hopwise/test/internal/harness"
	"hopwise.dev/hopwise/test/internal/relay"
)

var allCuts = flag.Bool("all-cuts", false, "try every cut point, and not a seeded sample")

const sampled = 5

func TestMain(m *testing.M) { h.Main(m) }

// cut is the moment of a kill: at a run's nth write, before the server gets it or after.
type cut struct {
	n     int
	after bool
}

func (c cut) String() string {
	if c.after {
		return fmt.Sprint("after write ", c.n)
	}
	return fmt.Sprint("before write ", c.n)
}

// apply runs hopwise apply, kills it at the cut if it gets that far, and returns how many writes it sent.
func (c cut) apply(w *h.World) int {
	w.T.Helper()
	var mu sync.Mutex
	var sent sync.WaitGroup
	writes := 0
	started := make(chan *h.Process, 1)
	kubeconfig := relay.Start(w.T, w.Kubeconfig, func(out http.ResponseWriter, r *http.Request, server http.Handler) {
		if !relay.IsWrite(r) {
			server.ServeHTTP(out, r)
			return
		}
		mu.Lock()
		writes++
		n := writes
		passes := c.n == 0 || n < c.n || (n == c.n && c.after)
		if passes {
			sent.Add(1)
			defer sent.Done()
		}
		mu.Unlock()
		r = r.WithContext(context.WithoutCancel(r.Context()))
		if passes && n != c.n {
			server.ServeHTTP(out, r)
			return
		}
		if passes {
			server.ServeHTTP(httptest.NewRecorder(), r)
		}
		process := <-started
		started <- process
		process.Kill()
	})
	process := w.Start("hopwise", "apply", "--kubeconfig", kubeconfig)
	started <- process
	result := process.Wait()
	sent.Wait()
	mu.Lock()
	defer mu.Unlock()
	if c.n == 0 || writes < c.n {
		result.Want(0)
	}
	w.FreeLease()
	return writes
}

// atEachCut counts the writes of the upgrade that prepare sets up, and then tests each cut point in a world of its own.
func atEachCut(t *testing.T, prepare func(*h.World), check func(*h.World)) {
	whole := firstWorld(t)
	prepare(whole)
	var cuts []cut
	for n := range (cut{}).apply(whole) {
		cuts = append(cuts, cut{n + 1, false}, cut{n + 1, true})
	}
	check(whole)
	if total := len(cuts); !*allCuts {
		rand.New(rand.NewPCG(1, uint64(len(t.Name())))).Shuffle(total, func(i, j int) { cuts[i], cuts[j] = cuts[j], cuts[i] })
		cuts = cuts[:sampled]
	}
	t.Logf("trying %d cut points", len(cuts))
	for _, c := range cuts {
		t.Run(c.String(), func(t *testing.T) {
			t.Parallel()
			w := h.Sharing(t, whole.Sandbox)
			prepare(w)
			c.apply(w)
			check(w)
		})
	}
}

// firstWorld returns a world in the sandbox that a scenario's cuts share. What hundreds of worlds leave behind slows the
// server, so for all cuts the scenarios take turns, each with a fresh sandbox.
func firstWorld(t *testing.T) *h.World {
	if *allCuts {
		return h.Sharing(t, h.Alone(t).Sandbox) // The checks compare worlds that each have a state namespace of their own.
	}
	t.Parallel()
	return h.New(t)
}
