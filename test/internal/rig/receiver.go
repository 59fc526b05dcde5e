package rig

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"hopwise.dev/hopwise/test/internal/harness"
)

// Receiver takes notifications on loopback, until its test ends.
type Receiver struct {
	// URL has a secret in its path.
	URL string
	// Down makes it answer 503.
	Down atomic.Bool
	// Rejects makes it answer 400 to the events of this kind.
	Rejects atomic.Pointer[string]

	mu    sync.Mutex
	taken []Notification
}

// Notification is one request that a receiver took.
type Notification struct {
	Body, Signature string
	// These are those of a generic one.
	ID, Event, Cluster, Installation, Message, Command string
}

// NewReceiver starts one.
func NewReceiver(t testing.TB) *Receiver {
	r := &Receiver{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		var n Notification
		body, err := io.ReadAll(request.Body)
		if r.Down.Load() || err != nil || json.Unmarshal(body, &n) != nil {
			http.Error(w, request.URL.Path, http.StatusServiceUnavailable)
			return
		}
		if rejected := r.Rejects.Load(); rejected != nil && *rejected == n.Event {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		n.Body = string(body)
		n.Signature = request.Header.Get("X-Signature")
		r.mu.Lock()
		defer r.mu.Unlock()
		r.taken = append(r.taken, n)
	}))
	t.Cleanup(server.Close)
	r.URL = server.URL + "/hook/s3cret-path"
	return r
}

// Taken returns all so far.
func (r *Receiver) Taken() []Notification {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.taken)
}

// Await waits until the receiver has taken exactly these events, and returns them.
func (r *Receiver) Await(w *harness.World, want ...string) (taken []Notification) {
	w.T.Helper()
	var got []string
	w.Eventually(func() error {
		taken = r.Taken()
		if len(taken) < len(want) {
			return fmt.Errorf("the receiver has %v, want %q", taken, want)
		}
		return nil
	})
	for _, n := range taken {
		got = append(got, n.Event)
	}
	if !slices.Equal(got, want) {
		w.T.Fatalf("the receiver has %q, want %q: %v", got, want, taken)
	}
	return taken
}
