package action

import (
	"net/http"

	"k8s.io/client-go/dynamic"

	"hopwise.dev/hopwise/pkg/internal/cluster"
)

// unresent returns a client that sends no request again after an answer with at
// least this status. client-go would, up to ten times, if it has a Retry-After.
func unresent(client *cluster.Client, status int) (_ *cluster.Client, err error) {
	next := *client
	next.HTTP = &http.Client{Transport: noRetryAfter{client.HTTP.Transport, status}}
	next.Dynamic, err = dynamic.NewForConfigAndClient(next.Config, next.HTTP)
	return &next, err
}

type noRetryAfter struct {
	next   http.RoundTripper
	status int
}

func (t noRetryAfter) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	if err == nil && response.StatusCode >= t.status {
		response.Header.Del("Retry-After")
	}
	return response, err
}
