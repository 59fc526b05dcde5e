package cluster

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// recovery is how long the server must have refused nothing before one more request may be in flight.
	recovery = 2 * time.Second
	// capacity is shared out among the requests in flight, so that a fixed semaphore can have a moving limit.
	capacity = 1 << 30
)

// throttle bounds the requests in flight, and halves the bound when the server answers 429. client-go only retries each
// request, which keeps the server overloaded, and so can block the renewal of the lease.
type throttle struct {
	slots    *semaphore.Weighted
	maxLimit int

	mu              sync.Mutex
	limit           int
	halved, changed time.Time
}

func newThrottle(maxLimit int) *throttle {
	return &throttle{slots: semaphore.NewWeighted(capacity), maxLimit: maxLimit, limit: maxLimit}
}

// enter waits for a request's turn.
func (t *throttle) enter(ctx context.Context) (leave func(), err error) {
	t.mu.Lock()
	if t.limit < t.maxLimit {
		more := int(time.Since(t.changed) / recovery)
		t.limit = min(t.limit+more, t.maxLimit)
		t.changed = t.changed.Add(time.Duration(more) * recovery)
	}
	share := int64(capacity / t.limit)
	t.mu.Unlock()
	return func() { t.slots.Release(share) }, t.slots.Acquire(ctx, share)
}

// observe returns a transport whose refusals lower the limit. Flow control refuses in plain text. A 429 that
// is a Status comes from a disruption budget or a cache that is being filled, and is no sign of load.
func (t *throttle) observe(next http.RoundTripper) http.RoundTripper {
	return roundTripper(func(r *http.Request) (*http.Response, error) {
		sent := time.Now()
		response, err := next.RoundTrip(r)
		if err != nil || response.StatusCode != http.StatusTooManyRequests {
			return response, err
		}
		if !strings.Contains(response.Header.Get("Content-Type"), "application/") {
			t.refused(sent)
			return response, nil
		}
		return withoutVainRetries(response)
	})
}

// withoutVainRetries keeps client-go from asking again, for minutes, a cache that cannot fill because a conversion
// webhook is down. The caller may be about to mend that webhook.
func withoutVainRetries(response *http.Response) (*http.Response, error) {
	defer response.Body.Close()
	status, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	if bytes.Contains(status, []byte("conversion webhook")) {
		response.Header.Del("Retry-After")
	}
	response.Body = io.NopCloser(bytes.NewReader(status))
	return response, nil
}

// refused halves the limit, but only once for all the requests that were sent under the same limit.
func (t *throttle) refused(sent time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.changed = time.Now()
	if sent.After(t.halved) {
		t.limit = max(t.limit/2, 1)
		t.halved = t.changed
	}
}
