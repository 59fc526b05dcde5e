package cluster

import (
	"context"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// requestTimeout is a little over the API server's own limit for a request, so
// that it ends only those whose connection has silently died.
const requestTimeout = 70 * time.Second

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// warmUp is how long a server that has just come back may refuse requests, as it has yet to load its RBAC rules.
const warmUp = 10 * time.Second

// forgiving turns a refusal that closely follows an outage into a passing trouble.
func forgiving(next http.RoundTripper) http.RoundTripper {
	var outage atomic.Pointer[time.Time]
	return roundTripper(func(r *http.Request) (*http.Response, error) {
		response, err := next.RoundTrip(r)
		if err != nil && r.Context().Err() == nil {
			outage.Store(new(time.Now()))
		}
		if last := outage.Load(); err == nil && response.StatusCode == http.StatusForbidden && last != nil && time.Since(*last) < warmUp {
			_ = response.Body.Close()
			return nil, apierrors.NewServiceUnavailable("the API server has just come back, and refused the request")
		}
		return response, err
	})
}

// Guarded returns a client that keeps to Concurrency, and that sends a write
// only if mayWrite returns nil at that moment.
func (c *Client) Guarded(mayWrite func() error) *Client {
	next, slots := c.HTTP.Transport, make(chan struct{}, c.Concurrency)
	return c.through(roundTripper(func(r *http.Request) (*http.Response, error) {
		if r.URL.Query().Get("watch") == "true" {
			return next.RoundTrip(r)
		}
		select {
		case slots <- struct{}{}:
			defer func() { <-slots }()
		case <-r.Context().Done():
			return nil, r.Context().Err()
		}
		if writes(r) {
			if err := mayWrite(); err != nil {
				return nil, err
			}
		}
		return withTimeout(next, r)
	}))
}

func writes(r *http.Request) bool {
	return r.Method != http.MethodGet && !r.URL.Query().Has("dryRun") && !strings.HasSuffix(r.URL.Path, "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews")
}

// Bound returns a client whose requests all end with ctx, for libraries that take no context.
func (c *Client) Bound(ctx context.Context) *Client {
	next := c.HTTP.Transport
	return c.through(roundTripper(func(r *http.Request) (*http.Response, error) {
		return next.RoundTrip(r.WithContext(ctx))
	}))
}

func withTimeout(next http.RoundTripper, r *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
	response, err := next.RoundTrip(r.WithContext(ctx))
	if err != nil {
		cancel()
		return nil, err
	}
	response.Body = cancelOnClose{response.Body, cancel}
	return response, nil
}

type cancelOnClose struct {
	io.ReadCloser
	cancel context.CancelFunc
}

func (b cancelOnClose) Close() error {
	defer b.cancel()
	return b.ReadCloser.Close()
}
