// Package agent pulls from git and reconciles, for as long as it runs.
package agent

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"hopwise.dev/hopwise/pkg/internal/catalog"
	"hopwise.dev/hopwise/pkg/internal/cluster"
	"hopwise.dev/hopwise/pkg/internal/source"
	"hopwise.dev/hopwise/pkg/internal/state"
	"hopwise.dev/hopwise/pkg/internal/upgrade"
)

// maxPullDelay bounds the backoff while git cannot be reached.
const maxPullDelay = 2 * time.Minute

// Agent looks after one cluster.
type Agent struct {
	Client *cluster.Client
	Source *source.Source
	// Cluster is the cluster file's name, and Only narrows the work to some products.
	Cluster  string
	Only     []string
	Interval time.Duration
	Engine   upgrade.Options
	Log      *slog.Logger
}

// Run returns when ctx ends. It works only while it holds the lease, and waits for it again if it is lost.
func (a *Agent) Run(ctx context.Context) error {
	a.Engine.Observe = newEventLog(a.Log).observe
	lease, err := state.NewLease(a.Client, a.Engine.Namespace, "agent")
	if err != nil {
		return err
	}
	for {
		waiting := func(holder string) { a.Log.Info("waiting for the lease", "holder", holder) }
		err := lease.Hold(ctx, 0, waiting, func(ctx context.Context) error { return a.lead(ctx, lease) })
		if ctx.Err() != nil {
			a.Log.Info("stopped")
			return nil
		}
		a.Log.Error("starting again", "error", err)
		sleep(ctx, 2*time.Second)
	}
}

func (a *Agent) lead(ctx context.Context, lease *state.Lease) error {
	a.Log.Info("holding the lease", "identity", lease.Identity())
	engine, err := upgrade.New(ctx, a.Client.Guarded(lease.Check), a.Engine)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	commits := make(chan upgrade.Wanted)
	var pulling sync.WaitGroup
	pulling.Go(func() { a.pull(ctx, commits) })
	defer pulling.Wait()
	defer stop()
	return engine.Serve(ctx, commits)
}

// pull sends each new commit. While git fails, the engine keeps the last one.
func (a *Agent) pull(ctx context.Context, commits chan<- upgrade.Wanted) {
	var last *source.Snapshot
	for delay := a.Interval; ctx.Err() == nil; sleep(ctx, delay) {
		snapshot, err := a.Source.Pull(ctx)
		if err != nil {
			if delay = max(min(2*delay, maxPullDelay), a.Interval); ctx.Err() == nil {
				a.Log.Error("cannot pull", "error", err, "retry", delay.String())
			}
			continue
		}
		if delay = a.Interval; snapshot == last {
			continue
		}
		last = snapshot
		a.Log.Info("pulled", "commit", snapshot.Commit)
		wanted := upgrade.Wanted{Repository: catalog.Open(snapshot.Files), Commit: snapshot.Commit, Only: a.Only}
		if wanted.Cluster, wanted.Err = wanted.Repository.Cluster(a.Cluster); wanted.Err != nil {
			a.Log.Error("the cluster file cannot be read", "commit", snapshot.Commit, "error", wanted.Err)
		}
		select {
		case commits <- wanted:
		case <-ctx.Done():
		}
	}
}

func sleep(ctx context.Context, delay time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(delay):
	}
}
