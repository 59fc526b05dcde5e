package cluster

import (
	"bytes"
	"net/http"
	"time"
)

// retryFillingCache soon repeats a read that was refused because the server is filling its cache of a kind, as it does
// after each change to a CRD. Filling mostly takes a few milliseconds, and Retry-After cannot say less than a second.
// docs/performance.md says how much time this saves.
func retryFillingCache(next http.RoundTripper) http.RoundTripper {
	return roundTripper(func(r *http.Request) (*http.Response, error) {
		for delay := 25 * time.Millisecond; ; delay *= 2 {
			response, err := next.RoundTrip(r)
			if err != nil || r.Method != http.MethodGet || delay > 200*time.Millisecond || !isFillingCache(response) {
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

func isFillingCache(response *http.Response) bool {
	return response.StatusCode == http.StatusTooManyRequests && response.Header.Get("Retry-After") == "1" &&
		bytes.Contains(Peek(response), []byte("storage is (re)initializing"))
}
