// Package relay stands between a program and an API server, on loopback, so that a test can meddle with its requests.
package relay

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// Start returns a kubeconfig whose requests go to meddle, which may pass them to server. They arrive as the given kubeconfig's user.
func Start(t testing.TB, kubeconfig string, meddle func(w http.ResponseWriter, r *http.Request, server http.Handler)) string {
	t.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		t.Fatal(err)
	}
	target, err := url.Parse(config.Host)
	if err != nil {
		t.Fatal(err)
	}
	server := httputil.NewSingleHostReverseProxy(target)
	server.FlushInterval = -1
	server.ErrorLog = log.New(io.Discard, "", 0)
	if server.Transport, err = rest.TransportFor(config); err != nil {
		t.Fatal(err)
	}
	relay := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { meddle(w, r, server) }))
	t.Cleanup(func() {
		relay.CloseClientConnections()
		relay.Close()
	})
	path := filepath.Join(t.TempDir(), "kubeconfig")
	err = clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{"relay": {Server: relay.URL}},
		Contexts: map[string]*clientcmdapi.Context{"relay": {Cluster: "relay"}}, CurrentContext: "relay",
	}, path)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// IsLease reports whether a request is for a Lease.
func IsLease(r *http.Request) bool { return strings.Contains(r.URL.Path, "/coordination.k8s.io/") }

// IsWatch reports whether a request is a watch.
func IsWatch(r *http.Request) bool { return r.URL.Query().Get("watch") == "true" }

// IsWrite reports whether a request changes something, the lease aside.
func IsWrite(r *http.Request) bool {
	return r.Method != http.MethodGet && !r.URL.Query().Has("dryRun") && !strings.Contains(r.URL.Path, "/authorization.k8s.io/") && !IsLease(r)
}
