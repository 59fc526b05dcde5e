package notify

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/kube/store"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// queue delivers the events that one receiver has yet to get.
type queue struct {
	Sender
	to receiver
	// sent is a copy of the store's record of the last messages that were sent. It is nil until it has been read.
	sent     map[string][]byte
	warnings *warnings
	// skipWarning is the warning about the last message that was skipped. skippedAt is when that message was skipped.
	skipWarning string
	skippedAt   time.Time
}

func (q *queue) serve(ctx context.Context, wake <-chan struct{}, latest *atomic.Pointer[[]*api.Installation]) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-wake:
			q.drain(ctx, func() []*api.Installation { return *latest.Load() })
		}
	}
}

// skipWarningTime is the least time for which the statuses warn of a message that was skipped.
const skipWarningTime = time.Hour

// drain tries until all messages are delivered, or ctx ends.
func (q *queue) drain(ctx context.Context, installations func() []*api.Installation) {
	for delay := time.Second; ; delay = min(2*delay, maxDelay) {
		err := q.deliver(ctx, installations())
		if time.Since(q.skippedAt) > skipWarningTime {
			q.skipWarning = ""
		}
		if err == nil {
			q.warnings.set(q.to, q.skipWarning)
		}
		if err == nil || errors.Is(ctx.Err(), context.Canceled) {
			return
		}
		err = fmt.Errorf("notifying the receiver in the Secret %s: %w", q.to.secret, err)
		q.Failed(err)
		if delay > time.Second { // A single failure may be temporary, so it causes no warning.
			q.warnings.set(q.to, err.Error())
		}
		if refusal, ok := errors.AsType[refusal](err); ok {
			delay = max(delay, min(refusal.retryAfter, maxDelay))
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait.Jitter(delay, 0.2)):
		}
	}
}

// deliver sends the waiting messages in order. A message that the receiver rejects is skipped once the receiver has
// accepted a later message, which shows that the fault is in the rejected message.
func (q *queue) deliver(ctx context.Context, installations []*api.Installation) error {
	if q.sent == nil {
		sent, err := q.Store.Sent(ctx)
		if err != nil {
			return err
		}
		q.sent = maps.Collect(maps.All(sent))
	}
	var rejected []message
	var rejection error
	for _, m := range q.waiting(installations) {
		err := q.send(ctx, m)
		if answer, ok := errors.AsType[refusal](err); ok && answer.isAboutMessage() && len(rejected) < maxRejected {
			rejected = append(rejected, m)
			rejection = err
			continue
		}
		if err != nil {
			return err
		}
		for _, skipped := range rejected {
			q.skippedAt = time.Now()
			q.skipWarning = fmt.Sprintf("the receiver in the Secret %s was not told of the event %s of %s, as %v to that one",
				q.to.secret, skipped.Event, skipped.Installation, rejection)
		}
		if err := q.noteSent(ctx, append(rejected, m)); err != nil {
			return fmt.Errorf("it was told, and may be told again, as that cannot be stored: %w", err)
		}
		rejected = nil
		rejection = nil
	}
	return rejection
}

// maxRejected is how many messages in a row a receiver may reject before that counts as a fault of the receiver.
const maxRejected = 10

func (q *queue) send(ctx context.Context, m message) error {
	login, err := q.Store.Secret(ctx, q.to.secret)
	if errors.Is(err, store.ErrNoSecret) {
		return fmt.Errorf("%w; create it with the key address, or correct notify in the cluster file", err)
	}
	if err != nil {
		return err
	}
	return post(ctx, q.to.kind, login, m)
}

func (q *queue) noteSent(ctx context.Context, messages []message) error {
	for _, m := range messages {
		q.sent[q.key(m.Installation)] = []byte(m.ID)
		if err := q.Store.NoteSent(ctx, q.key(m.Installation), m.ID); err != nil {
			return err
		}
	}
	return nil
}

func (q *queue) key(installation string) string {
	return installation + "." + object.DigestOf([]string{q.to.kind, q.to.secret})
}

// waiting returns the events after the last event that was sent, oldest first.
func (q *queue) waiting(installations []*api.Installation) (messages []message) {
	for _, installation := range installations {
		if !slices.Contains(receiversOf([]*api.Installation{installation}), q.to) {
			continue
		}
		// An Installation that was deleted and created again has another UID, and its events count from the start.
		last, _ := strconv.ParseInt(strings.TrimPrefix(string(q.sent[q.key(installation.Name)]), string(installation.UID)+"/"), 10, 64)
		for _, event := range installation.Status.Outbox.Events {
			if event.Number > last && slices.Contains(event.To, q.to.secret) {
				messages = append(messages, messageOf(installation, event))
			}
		}
	}
	slices.SortStableFunc(messages, func(a, b message) int { return a.Time.Compare(b.Time) })
	return messages
}
