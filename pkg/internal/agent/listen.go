package agent

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"
)

// listen starts the HTTP server, which serves until ctx ends.
func (a *agent) listen(ctx context.Context) error {
	if a.Listen == "" {
		return nil
	}
	listener, err := net.Listen("tcp", a.Listen)
	if err != nil {
		return fmt.Errorf("--listen: %w\n  give a free address, such as :8080", err)
	}
	routes := http.NewServeMux()
	routes.Handle("GET /healthz", probe(func() error { return nil }))
	routes.Handle("GET /readyz", probe(a.ready))
	routes.Handle("GET /metrics", a.metrics.Handler())
	routes.Handle("/hook", a.metrics.CountHooks(a.hook(ctx)))
	server := &http.Server{
		Handler:        routes,
		ReadTimeout:    10 * time.Second,
		WriteTimeout:   30 * time.Second,
		IdleTimeout:    2 * time.Minute,
		MaxHeaderBytes: 32 << 10,
		ErrorLog:       slog.NewLogLogger(a.Log.Handler(), slog.LevelWarn),
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	a.background.Go(func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			a.Log.Error("no longer listening", "error", err)
		}
	})
	a.Log.Info("listening", "address", listener.Addr().String())
	return nil
}

func probe(check func() error) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if err := check(); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	}
}

// ready answers the readiness probe. Anyone may call the probe, so the details stay in the log.
func (a *agent) ready() error {
	if err := a.couldLead(); err != nil {
		return err
	}
	if a.onTrial.Load() {
		return fmt.Errorf("this revision of the agent has yet to lead for %s", a.Engine.Settle)
	}
	return nil
}

func (a *agent) couldLead() error {
	if !a.apiContact.recent() {
		return errors.New("the API server does not answer for the lease")
	}
	if !a.puller.latest().proven {
		return errors.New("no commit with this cluster's file has been pulled yet; the log says why")
	}
	return nil
}
