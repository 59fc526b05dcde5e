package cluster

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// requestTimeout is a little over the API server's own limit for a request, so that it ends only the requests whose
// connection has silently died.
const requestTimeout = 70 * time.Second

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// Guarded returns a client that keeps to the throttle, and that sends a write
// only if mayWrite returns nil at that moment.
func (c *Client) Guarded(mayWrite func() error) *Client {
	next := c.HTTP.Transport
	return c.withTransport(roundTripper(func(r *http.Request) (*http.Response, error) {
		if r.URL.Query().Get("watch") == "true" {
			return next.RoundTrip(r)
		}
		leave, err := c.throttle.enter(r.Context())
		if err != nil {
			return nil, err
		}
		defer leave()
		if isWrite(r) {
			if err := mayWrite(); err != nil {
				return nil, err
			}
		}
		return withTimeout(next, r)
	}))
}

func isWrite(r *http.Request) bool {
	return r.Method != http.MethodGet && !r.URL.Query().Has("dryRun") &&
		!strings.HasSuffix(r.URL.Path, "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews")
}

// Bound returns a client whose requests all end with ctx, for libraries that take no context.
func (c *Client) Bound(ctx context.Context) *Client {
	next := c.HTTP.Transport
	return c.withTransport(roundTripper(func(r *http.Request) (*http.Response, error) {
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

// Peek returns a response's body, and leaves it to be read again.
func Peek(response *http.Response) []byte {
	body, _ := io.ReadAll(response.Body) // After an error, the part that arrived is still used.
	_ = response.Body.Close()
	response.Body = io.NopCloser(bytes.NewReader(body))
	return body
}

// Unresent returns a client that does not send a request again after an answer with at least this status. client-go
// would send it up to ten more times if the answer has a Retry-After header.
func (c *Client) Unresent(status int) *Client {
	next := c.HTTP.Transport
	return c.withTransport(roundTripper(func(r *http.Request) (*http.Response, error) {
		response, err := next.RoundTrip(r)
		if err == nil && response.StatusCode >= status {
			response.Header.Del("Retry-After")
		}
		return response, err
	}))
}

// Limited returns a client that has at most the given number of requests in flight. The throttle that all clients share
// still applies.
func (c *Client) Limited(requests int) *Client {
	next := c.HTTP.Transport
	slots := semaphore.NewWeighted(int64(max(requests, 1)))
	return c.withTransport(roundTripper(func(r *http.Request) (*http.Response, error) {
		if err := slots.Acquire(r.Context(), 1); err != nil {
			return nil, err
		}
		defer slots.Release(1)
		return next.RoundTrip(r)
	}))
}

// Restricted returns a client that sends a write only if mayWrite, too, returns nil.
func (c *Client) Restricted(mayWrite func() error) *Client {
	next := c.HTTP.Transport
	return c.withTransport(roundTripper(func(r *http.Request) (*http.Response, error) {
		if isWrite(r) {
			if err := mayWrite(); err != nil {
				return nil, err
			}
		}
		return next.RoundTrip(r)
	}))
}

// skipWarnings tells the server to skip the checks that only give warnings, as the client drops warnings. For an apply,
// the check is a second parse of the body, which finds only repeated keys: an unknown field is refused either way.
func skipWarnings(next http.RoundTripper) http.RoundTripper {
	return roundTripper(func(r *http.Request) (*http.Response, error) {
		if query := r.URL.Query(); r.Method == http.MethodPatch && !query.Has("fieldValidation") {
			query.Set("fieldValidation", metav1.FieldValidationIgnore)
			r = r.Clone(r.Context())
			r.URL.RawQuery = query.Encode()
		}
		return next.RoundTrip(r)
	})
}

// MetadataOnly returns a client whose dry runs are answered with the object's metadata alone.
func (c *Client) MetadataOnly() *Client {
	next := c.HTTP.Transport
	return c.withTransport(roundTripper(func(r *http.Request) (*http.Response, error) {
		if r.URL.Query().Has("dryRun") {
			r = r.Clone(r.Context())
			r.Header.Set("Accept", "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json")
		}
		return next.RoundTrip(r)
	}))
}
