package cluster

import (
	"context"
	"net/http"
	"testing"
	"testing/synctest"
	"time"
)

// admitted counts the requests that may be in flight at once.
func admitted(t *testing.T, throttle *throttle) (n int) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	for ; ; n++ {
		leave, err := throttle.enter(ctx)
		if err != nil {
			return n
		}
		defer leave()
	}
}

func TestThrottleHalvesAndRecovers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		throttle := newThrottle(12)
		want := func(when string, limit int) {
			t.Helper()
			if got := admitted(t, throttle); got != limit {
				t.Errorf("%s, %d may be in flight, want %d", when, got, limit)
			}
		}
		sent := time.Now()
		want("at first", 12)
		throttle.refused(sent)
		throttle.refused(sent)
		want("after two refusals of requests that were sent together", 6)
		for _, limit := range []int{3, 1, 1} {
			throttle.refused(time.Now())
			want("after one more", limit)
		}
		time.Sleep(2 * recovery)
		want("after a while", 3)
		time.Sleep(time.Hour)
		want("in the end", 12)
	})
}

func TestOnlyFlowControlLowersTheLimit(t *testing.T) {
	for contentType, want := range map[string]int{"text/plain; charset=utf-8": 4, "application/json": 8} {
		throttle := newThrottle(8)
		refusing := throttle.observe(roundTripper(func(*http.Request) (*http.Response, error) {
			return &http.Response{StatusCode: http.StatusTooManyRequests, Header: http.Header{"Content-Type": {contentType}}, Body: http.NoBody}, nil
		}))
		if _, err := refusing.RoundTrip(&http.Request{}); err != nil || throttle.limit != want {
			t.Errorf("after a 429 in %s, the limit is %d, want %d (%v)", contentType, throttle.limit, want, err)
		}
	}
}
