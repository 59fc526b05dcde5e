// Package gitserver gives a test a real git repository, served on loopback by
// git's own programs, over HTTP, HTTPS and SSH.
package gitserver

import (
	"io"
	"log"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
)

// Repo is a repository on the branch main. What is committed is served at once.
type Repo struct {
	// Dir is the working tree.
	Dir string
	// URL is where to clone it.
	URL string

	t       testing.TB
	backend http.Handler

	mu       sync.Mutex
	handler  http.Handler
	requests []string
	ssh      *sshServer
}

// New starts a server that ends with the test.
func New(t testing.TB) *Repo {
	t.Helper()
	git, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	root := t.TempDir()
	backend := &cgi.Handler{
		Path: git,
		Args: []string{"http-backend"},
		Env:  append([]string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"}, isolated...),
	}
	r := &Repo{Dir: filepath.Join(root, "repo.git"), t: t, backend: backend, handler: backend}
	server := r.newServer()
	server.Start()
	r.URL = server.URL + "/repo.git"
	r.run(root, "init", "--initial-branch=main", r.Dir)
	return r
}

// ForReports starts a server with an empty repository that takes pushes.
func ForReports(t testing.TB) *Repo {
	t.Helper()
	r := New(t)
	r.Git("config", "http.receivepack", "true")
	r.Git("config", "core.logAllRefUpdates", "false") // As in a bare repository.
	r.Git("config", "receive.autogc", "false")        // It would outlive the test.
	return r
}

func (r *Repo) newServer() *httptest.Server {
	server := httptest.NewUnstartedServer(http.HandlerFunc(r.serve))
	server.Config.ErrorLog = log.New(io.Discard, "", 0) // Tests fail handshakes on purpose.
	r.t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server
}

// Intercept puts a handler before git's, to refuse, hang or ask for a password.
// It replaces any earlier one; nil removes it.
func (r *Repo) Intercept(wrap func(git http.Handler) http.Handler) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.handler = r.backend
	if wrap != nil {
		r.handler = wrap(r.backend)
	}
}

// Requests lists the method and path of every request so far. A session over SSH is "SSH" and its command.
func (r *Repo) Requests() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.requests)
}

func (r *Repo) serve(w http.ResponseWriter, request *http.Request) {
	r.mu.Lock()
	r.requests = append(r.requests, request.Method+" "+request.URL.Path)
	handler := r.handler
	r.mu.Unlock()
	handler.ServeHTTP(w, request)
}
