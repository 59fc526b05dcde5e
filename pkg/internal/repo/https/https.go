// Package https makes the transport for servers other than Kubernetes: git, Prometheus, and the receivers of notifications.
package https

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/net/http/httpproxy"
)

// Transport returns a transport that trusts a certificate authority, in PEM form, as well as the system's own
// authorities. The argument may be empty.
func Transport(authority string) (*http.Transport, error) {
	t := http.DefaultTransport.(*http.Transport).Clone()
	proxy := httpproxy.FromEnvironment().ProxyFunc()
	t.Proxy = func(r *http.Request) (*url.URL, error) { return proxy(r.URL) }
	// Without pings, every poll would go down a connection that has silently died.
	t.HTTP2 = &http.HTTP2Config{SendPingTimeout: 20 * time.Second}
	if authority == "" {
		return t, nil
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	if !roots.AppendCertsFromPEM([]byte(authority)) {
		return nil, errors.New("ca.crt has no certificate\n  give the authority's, in PEM form")
	}
	t.TLSClientConfig = &tls.Config{RootCAs: roots}
	return t, nil
}
