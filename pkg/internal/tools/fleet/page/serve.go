package page

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"hopwise.dev/hopwise/pkg/internal/engine/report"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/tools/fleet"
)

// Loopback checks an address to serve at. With no host, it takes 127.0.0.1.
func Loopback(address string) (string, error) {
	host, port, err := net.SplitHostPort(address)
	if _, badPort := strconv.ParseUint(port, 10, 16); err != nil || badPort != nil {
		return "", fmt.Errorf("%q is not an address; write it as in 127.0.0.1:8080", address)
	}
	if host == "" || host == "localhost" {
		host = "127.0.0.1"
	}
	if !net.ParseIP(host).IsLoopback() {
		return "", fmt.Errorf("%q is not on loopback, and the page has no login; "+
			"use 127.0.0.1, or publish what -o html prints", host)
	}
	return net.JoinHostPort(host, port), nil
}

// server loads the content only when a browser asks for it, so a page that nobody has open puts no load on the clusters
// or on git.
type server struct {
	// ctx outlasts a request, as all browsers share one load.
	ctx  context.Context
	load func(context.Context) (Content, error)

	mu sync.Mutex
	// last is the last content that could be loaded.
	last    *Content
	page    []byte
	err     error
	expires time.Time
}

// Serve serves the page. It returns when ctx ends, or at once if the first load fails.
func Serve(ctx context.Context, address string, load func(context.Context) (Content, error), ready func(url string)) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return fmt.Errorf("%w\n  give --serve another port, or 0 for any that is free", err)
	}
	defer listener.Close()
	s := &server{ctx: ctx, load: load}
	if _, err := s.current(); err != nil {
		return err
	}
	web := &http.Server{Handler: s, ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { _ = web.Close() })()
	ready("http://" + listener.Addr().String() + "/")
	if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case !namesLoopback(r.Host): // Another site could point a name of its own at 127.0.0.1, and read the page.
		http.Error(w, "open this page as localhost or 127.0.0.1", http.StatusForbidden)
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "the page is read-only", http.StatusMethodNotAllowed)
	case r.URL.Path != "/":
		http.NotFound(w, r)
	default:
		page, err := s.current()
		w.Header().Set("Cache-Control", "no-store")
		if err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Security-Policy", "frame-ancestors 'none'")
		_, _ = w.Write(page) // An error only means that the browser has gone.
	}
}

func namesLoopback(host string) bool {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	return strings.EqualFold(host, "localhost") || net.ParseIP(strings.Trim(host, "[]")).IsLoopback()
}

// current returns the page. It reuses a page for ten times as long as the page took to make, up to a minute, so that a
// large fleet is not fetched without a pause.
func (s *server) current() ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if began := time.Now(); began.After(s.expires) {
		ctx, cancel := context.WithTimeout(s.ctx, 5*time.Minute)
		defer cancel()
		s.page, s.err = s.reload(ctx)
		s.expires = time.Now().Add(min(10*time.Since(began), time.Minute))
	}
	return s.page, s.err
}

// reload makes a page. What can no longer be read stays as it was last known, and is marked as old.
func (s *server) reload(ctx context.Context) ([]byte, error) {
	content, err := s.load(ctx)
	switch {
	case err != nil && s.last == nil:
		return nil, err
	case err != nil:
		content = *s.last
		content.fault = terminal.Line(err.Error())
	case s.last != nil:
		rememberUnreachable(content.Clusters, s.last.Clusters)
	}
	content.served = true
	s.last = &content
	var page bytes.Buffer
	err = Write(&page, content)
	return page.Bytes(), err
}

func rememberUnreachable(clusters, earlier []fleet.Cluster) {
	byName := map[string]fleet.Cluster{}
	for _, c := range earlier {
		byName[c.Name] = c
	}
	for i, c := range clusters {
		if c.State == report.Unreachable {
			clusters[i].Remember(byName[c.Name])
		}
	}
}
