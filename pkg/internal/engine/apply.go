package engine

import (
	"context"
	"slices"
	"sync"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/status"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
)

const (
	// transientTimeout is how long Apply keeps trying while the server gives transient errors.
	transientTimeout = 2 * time.Minute
	// specInterval is how often Apply polls for a pause or an approval. It polls so that it needs no right to watch.
	specInterval = time.Second
)

// Apply reconciles once, and returns a report for each installation.
func (e *Engine) Apply(ctx context.Context, wanted Wanted) ([]status.Report, error) {
	if err := e.start(ctx, &wanted); err != nil {
		return nil, err
	}
	loops, err := e.selected(&wanted)
	if err != nil {
		return nil, err
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	go e.pollSpecs(running)
	// The loops that wait for other installations run again, for as long as any installation moves.
	for pending := loops; len(pending) > 0 && ctx.Err() == nil; {
		before := e.registry.Moves()
		var round sync.WaitGroup
		for _, l := range pending {
			round.Go(func() { l.runUntilIdle(running) })
		}
		round.Wait()
		if e.registry.Moves() == before {
			break
		}
		pending = slices.DeleteFunc(slices.Clone(loops), func(l *loop) bool { return !l.requeue.OnPeers })
	}
	reports := make([]status.Report, len(loops))
	for i, l := range loops {
		reports[i] = l.report
	}
	return reports, ctx.Err()
}

// start defines the Installation's CRD and reads the records. It tries again after a transient error.
func (e *Engine) start(ctx context.Context, wanted *Wanted) error {
	for delay := 100 * time.Millisecond; ; delay *= 2 {
		err := e.store.Define(ctx, e.Version)
		if err == nil {
			err = e.open(ctx, wanted)
		}
		if err == nil || !cluster.Transient(err) || delay > transientTimeout/4 {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(delay):
		}
	}
}

func (e *Engine) pollSpecs(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(specInterval):
		}
		if installations, err := e.store.List(ctx); err == nil {
			e.notice(installations)
		}
	}
}

// runUntilIdle makes passes until there is no use in waiting.
func (l *loop) runUntilIdle(ctx context.Context) {
	for {
		l.reconcile(ctx)
		switch state := l.result.State.State; {
		case ctx.Err() != nil:
			return
		case l.requeue.Now:
		case l.scheduler.TransientFor(l.engine.Now()) > transientTimeout:
			l.report.Phase = api.PhaseFailed
			return
		case state != step.Working && state != step.Waiting:
			return
		}
		l.sleep(ctx)
	}
}

// PublishWarnings is called after Apply. It stores the warnings that Warn has added since then.
func (e *Engine) PublishWarnings(ctx context.Context) error {
	for _, l := range e.all() {
		if s := &l.memory.stored; s.failed == nil && s.unusable == nil && s.exists() {
			if err := publishWarnings(ctx, s.file, e.warnings()); err != nil {
				return err
			}
		}
	}
	return nil
}
