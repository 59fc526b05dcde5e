package upstream

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"oras.land/oras-go/v2/registry/remote/retry"
)

var client = func() *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.ResponseHeaderTimeout = time.Minute
	// Some servers label a .tgz as gzip-encoded; decoding it would change its digest.
	transport.DisableCompression = true
	return &http.Client{Transport: withRetries(transport), CheckRedirect: checkRedirect}
}()

// withRetries returns a transport that retries after a server's temporary fault, and after a rate limit. It waits for
// as long as the server asks, up to a minute.
func withRetries(transport http.RoundTripper) http.RoundTripper {
	policy := &retry.GenericPolicy{
		Retryable: retry.DefaultPredicate,
		Backoff:   retry.DefaultBackoff,
		MinWait:   200 * time.Millisecond,
		MaxWait:   time.Minute,
		MaxRetry:  5,
	}
	return &retry.Transport{Base: transport, Policy: func() retry.Policy { return policy }}
}

func checkRedirect(next *http.Request, earlier []*http.Request) error {
	next.Header.Del("Referer") // it would pass on a token in the query
	switch {
	case len(earlier) >= 10:
		return errors.New("it redirects more than 10 times")
	case earlier[0].URL.Scheme == "https" && next.URL.Scheme != "https":
		return errors.New("it redirects from HTTPS to plain HTTP")
	}
	if first := earlier[0].URL; next.URL.User == nil && next.URL.Scheme == first.Scheme && next.URL.Host == first.Host {
		next.URL.User = first.User // net/http keeps the login only for a relative address.
	}
	return nil
}

// get downloads a URL. It sends the URL's user and password, and names no URL in its errors.
func get(ctx context.Context, address *url.URL) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, withoutURL(err)
	}
	request.Header.Set("User-Agent", "hopwise")
	response, err := client.Do(request)
	if err != nil {
		return nil, withoutURL(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	return readAtMost(response.Body, response.ContentLength)
}

func withoutURL(err error) error {
	var failed *url.Error
	if errors.As(err, &failed) {
		return failed.Err
	}
	return err
}
