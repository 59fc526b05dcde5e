package cluster

import (
	"net/http"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// warmUp is how long a server that has just come back may refuse requests, as it has yet to load its RBAC rules.
const warmUp = 10 * time.Second

// retryRefusedAfterOutage turns a refusal that closely follows an outage into a transient error. The time counts from
// the server's first answer, as a caller that backs off may have sent its last failed request long before.
func retryRefusedAfterOutage(next http.RoundTripper) http.RoundTripper {
	var (
		mu       sync.Mutex
		down     bool
		cameBack time.Time
	)
	warming := func(answered bool) bool {
		mu.Lock()
		defer mu.Unlock()
		if down && answered {
			cameBack = time.Now()
		}
		down = !answered
		return answered && time.Since(cameBack) < warmUp
	}
	return roundTripper(func(r *http.Request) (*http.Response, error) {
		response, err := next.RoundTrip(r)
		if r.Context().Err() == nil && warming(err == nil) && response.StatusCode == http.StatusForbidden {
			_ = response.Body.Close()
			return nil, apierrors.NewServiceUnavailable("the API server has just come back, and refused the request")
		}
		return response, err
	})
}
