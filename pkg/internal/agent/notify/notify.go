// Package notify delivers the events that installations keep in their outboxes: to each receiver in order, and at least once.
package notify

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/kube/store"
)

// maxDelay bounds the backoff while a receiver does not take an event.
const maxDelay = 5 * time.Minute

// Sender delivers the events of one state namespace. Only the holder of the lease may run a Sender.
type Sender struct {
	Store *store.Store
	// Failed is called for each attempt that fails, possibly for several receivers at once. The error never contains
	// the receiver's address.
	Failed func(error)
	// Warn is called after each attempt, with the warning about all receivers that the statuses should show. The
	// warning is empty if all is well.
	Warn func(string)
}

// warnings has what is wrong with each receiver.
type warnings struct {
	mu     sync.Mutex
	warn   func(string)
	byName map[receiver]string
}

func (w *warnings) set(to receiver, warning string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.byName[to] = warning
	if warning == "" {
		delete(w.byName, to)
	}
	w.warn(strings.Join(slices.Sorted(maps.Values(w.byName)), "; "))
}

func (s Sender) newWarnings() *warnings {
	return &warnings{warn: s.Warn, byName: map[receiver]string{}}
}

// Serve delivers events as they come, until ctx ends. Each receiver has its own queue, so that a dead receiver does not
// delay the others.
func (s Sender) Serve(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	var latest atomic.Pointer[[]*api.Installation]
	warnings := s.newWarnings()
	wakes := map[receiver]chan struct{}{}
	s.Store.Watch(ctx, func(installations []*api.Installation) {
		latest.Store(&installations)
		for _, to := range receiversOf(installations) {
			if wakes[to] == nil {
				wake := make(chan struct{}, 1)
				wakes[to] = wake
				running.Go(func() { (&queue{Sender: s, to: to, warnings: warnings}).serve(ctx, wake, &latest) })
			}
			select {
			case wakes[to] <- struct{}{}:
			default:
			}
		}
	})
}

// Flush delivers the events that are waiting, and gives up on a receiver when ctx ends. The next run then sends the rest.
func (s Sender) Flush(ctx context.Context) {
	installations, err := s.Store.List(ctx)
	if err != nil {
		s.Failed(err)
	}
	var running sync.WaitGroup
	warnings := s.newWarnings()
	for _, to := range receiversOf(installations) {
		running.Go(func() {
			(&queue{Sender: s, to: to, warnings: warnings}).drain(ctx, func() []*api.Installation { return installations })
		})
	}
	running.Wait()
}

// receiver identifies where a notification goes, whichever events the notification asks for.
type receiver struct{ kind, secret string }

func receiversOf(installations []*api.Installation) (all []receiver) {
	for _, installation := range installations {
		for _, n := range cmp.Or(installation.Status.Outbox, &api.Outbox{}).Receivers {
			if to := (receiver{n.Type, n.Secret}); !slices.Contains(all, to) {
				all = append(all, to)
			}
		}
	}
	return all
}
