package engine

import (
	"context"
	"time"

	"hopwise.dev/hopwise/pkg/internal/engine/status"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
)

// warnings returns those that every status shows.
func (e *Engine) warnings() status.Warnings { return *e.warned.Load() }

// outdateDiscovery makes the next plan ask the server what it serves.
func (e *Engine) outdateDiscovery() { e.changed.Store(new(time.Now())) }

// freshDiscovery is how long discovery's answer is taken for the present, unless it was outdated since.
const freshDiscovery = 2 * time.Second

func (e *Engine) served(ctx context.Context) (*cluster.Served, error) {
	since := time.Now().Add(-freshDiscovery)
	if changed := e.changed.Load(); changed.After(since) {
		since = *changed
	}
	return e.client.Kinds.Since(ctx, since)
}
