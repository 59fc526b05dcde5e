package engine

import (
	"context"
	"time"

	"hopwise.dev/hopwise/pkg/internal/engine/status"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
)

// warnings returns the warnings that every status shows.
func (e *Engine) warnings() status.Warnings { return *e.sharedWarnings.Load() }

// outdateDiscovery makes the next plan ask the server what it serves.
func (e *Engine) outdateDiscovery() { e.discoveryOutdatedAt.Store(new(time.Now())) }

// discoveryMaxAge is how long an answer from discovery is reused, unless outdateDiscovery is called.
const discoveryMaxAge = 2 * time.Second

func (e *Engine) served(ctx context.Context) (*cluster.Served, error) {
	since := time.Now().Add(-discoveryMaxAge)
	if outdatedAt := e.discoveryOutdatedAt.Load(); outdatedAt.After(since) {
		since = *outdatedAt
	}
	return e.client.Kinds.Since(ctx, since)
}
