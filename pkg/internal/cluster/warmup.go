package cluster

import (
	"bytes"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// eager asks again soon for a kind whose cache the server is filling, as it does after each change to a CRD.
// That mostly takes a few milliseconds, and Retry-After cannot say less than a second.
func eager(next http.RoundTripper) http.RoundTripper {
	return roundTripper(func(r *http.Request) (*http.Response, error) {
		for delay := 25 * time.Millisecond; ; delay *= 2 {
			response, err := next.RoundTrip(r)
			if err != nil || r.Method != http.MethodGet || delay > 200*time.Millisecond || !filling(response) {
				return response, err
			}
			select {
			case <-r.Context().Done():
				return nil, r.Context().Err()
			case <-time.After(delay):
			}
		}
	})
}

func filling(response *http.Response) bool {
	return response.StatusCode == http.StatusTooManyRequests && response.Header.Get("Retry-After") == "1" &&
		bytes.Contains(Peek(response), []byte("storage is (re)initializing"))
}

// Peek returns a response's body, and leaves it to be read again.
func Peek(response *http.Response) []byte {
	body, _ := io.ReadAll(response.Body) // What arrived is all that there is to go by.
	_ = response.Body.Close()
	response.Body = io.NopCloser(bytes.NewReader(body))
	return body
}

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
