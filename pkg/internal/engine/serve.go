package engine

import (
	"context"
	"sync"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan"
)

// headStart, times the number of installations, is how long the installations that a commit changes have the server to
// themselves. After that, all other installations write the new commit to their status. headStart is about the time
// that the server needs for one status.
const headStart = 10 * time.Millisecond

// Serve reconciles until ctx ends, to each commit as it comes. Before the first commit, it repairs drift.
func (e *Engine) Serve(ctx context.Context, commits <-chan Wanted) error {
	if err := e.start(ctx, nil); err != nil {
		return err
	}
	var running sync.WaitGroup
	defer running.Wait()
	start := func(loops []*loop) {
		for _, l := range loops {
			running.Go(func() { e.serve(ctx, l) })
		}
	}
	start(e.all())
	running.Go(func() {
		e.store.Watch(ctx, func(installations []*api.Installation) {
			start(e.addLoops(nil, installations))
			e.notice(installations)
			start(e.addLoops(nil, installations)) // A loop may have retired before it had the notice.
		})
	})
	running.Go(func() {
		e.store.WatchDeletions(ctx, func(name, secret string) { e.wake(name, signal{deleted: []string{secret}}) })
	})
	var keys inputWatch
	cancelPrevious := func() {}
	for {
		select {
		case <-ctx.Done():
			return nil
		case wanted := <-commits:
			current, cancel := context.WithCancel(ctx)
			wanted.Current = current
			e.outdateDiscovery()
			added := e.addLoops(&wanted, nil)
			e.latest.Store(&commit{&wanted, e.Now().Add(time.Duration(e.registry.Size()) * headStart)})
			cancelPrevious()
			cancelPrevious = cancel
			start(added)
			start(e.addLoops(&wanted, nil)) // A loop may have retired before it saw the commit.
			e.wakeAll(signal{})
			e.watchKeys(ctx, &keys, &wanted)
		}
	}
}

// serve makes passes until ctx ends, or there is no such installation any more.
func (e *Engine) serve(ctx context.Context, l *loop) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var values inputWatch
	for ctx.Err() == nil {
		l.reconcile(ctx)
		if e.retire(l) {
			return
		}
		e.watchValues(ctx, &values, l)
		l.sleep(ctx)
	}
}

// watchValues watches the valuesFrom and varsFrom that the latest commit names, with the account that it names.
func (e *Engine) watchValues(ctx context.Context, w *inputWatch, l *loop) {
	wanted := e.latest.Load().Wanted
	var ids []object.ID
	var account string
	if entry := wanted.Entry(l.name); entry != nil && entry.Err == nil {
		ids = (&plan.Planner{Repository: wanted.Repository, Entry: entry}).Inputs()
		account = entry.Spec.ServiceAccount
	}
	w.watch(ctx, e, account, ids, func() { l.inbox.send(signal{inputs: true}) })
}

// watchKeys watches the Secret that a commit names under decryption.
func (e *Engine) watchKeys(ctx context.Context, w *inputWatch, wanted *Wanted) {
	var ids []object.ID
	if c := wanted.Cluster; c != nil && c.Decryption != nil {
		ids = append(ids, object.ID{Kind: object.Secret.Kind, Namespace: e.Namespace, Name: c.Decryption.Secret})
	}
	w.watch(ctx, e, "", ids, func() { e.wakeAll(signal{inputs: true}) })
}
