// Package engine brings a cluster to what a repository wants. Each installation has a loop, which makes pass after
// pass. A pass observes, decides, admits and executes, and never waits. Each of these stages has its own package below
// this one.
package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/decide"
	"hopwise.dev/hopwise/pkg/internal/engine/peers"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/status"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/kube/live"
	"hopwise.dev/hopwise/pkg/internal/kube/store"
	"hopwise.dev/hopwise/pkg/internal/model/parallel"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/repo/keyservice"
	"hopwise.dev/hopwise/pkg/internal/repo/sops"
)

// Options configure an Engine.
type Options struct {
	// Namespace holds the state.
	Namespace string
	// Version is the version of this program. It is checked against requires.hopwise.
	Version version.Version
	Now     func() time.Time
	// Settle is the settle time for a release that sets none. At zero, a hop does not wait for a silent controller.
	Settle time.Duration
	// Unattended gives every approval, and skips timed waits, for a rehearsal.
	Unattended bool
	// CarryOn lets every hop under way go on from its record while there is no commit.
	CarryOn bool
	// AddKeys adds this process's own keys for SOPS files. It may be nil.
	AddKeys func(*sops.Keys) error
	// KeyService opens the SOPS files that those keys, and the cluster's keys, do not. It may be nil.
	KeyService *keyservice.Client
	// Observe receives progress events. Several loops may call it at once. It may be nil.
	Observe func(status.Event)
}

// Wanted is what one commit wants of the cluster.
type Wanted = decide.Wanted

// commit is a Wanted, with the earliest time at which to store a status whose only change is the commit.
type commit struct {
	*Wanted
	announceAt time.Time
}

// Engine works on one cluster. Its writes must be guarded by the lease.
type Engine struct {
	Options
	client   *cluster.Client
	store    *store.Store
	cache    *live.Cache
	registry *peers.Registry

	latest atomic.Pointer[commit]
	// sharedWarnings has the warnings that every status shows.
	sharedWarnings atomic.Pointer[status.Warnings]
	// discoveryOutdatedAt is when a hop last ended, or a commit or a retry came. It uses the same clock as discovery.
	discoveryOutdatedAt atomic.Pointer[time.Time]
	// refreshes is the cache that every render.Live shares, so that a refresh does not repeat earlier work.
	refreshes sync.Map

	mu    sync.Mutex
	loops map[string]*loop
}

// New returns an engine whose watches and planning last as long as ctx.
func New(ctx context.Context, client *cluster.Client, options Options) (*Engine, error) {
	records, err := store.New(client, options.Namespace)
	if err != nil {
		return nil, err
	}
	if options.Observe == nil {
		options.Observe = func(status.Event) {}
	}
	e := &Engine{Options: options, client: client, store: records, loops: map[string]*loop{}}
	e.latest.Store(&commit{})
	e.discoveryOutdatedAt.Store(&time.Time{})
	e.sharedWarnings.Store(&status.Warnings{})
	e.cache = live.New(ctx, client, func(name string) { e.wake(name, signal{}) })
	e.registry = peers.NewRegistry(ctx, options.Namespace, options.Now, e.Planner)
	return e, nil
}

// wake asks an installation's loop, if it has one, for another pass.
func (e *Engine) wake(name string, why signal) {
	e.mu.Lock()
	l := e.loops[name]
	e.mu.Unlock()
	if l != nil {
		l.inbox.send(why)
	}
}

// wakeAll asks every loop for another pass.
func (e *Engine) wakeAll(why signal) {
	for _, l := range e.all() {
		l.inbox.send(why)
	}
}

// Warn shows a warning in every status, until it is called with "" for the same topic. Warnings are not part of Wanted,
// because a new Wanted makes every product plan again.
func (e *Engine) Warn(topic status.Topic, text string) {
	for {
		last := e.sharedWarnings.Load()
		if known, found := (*last)[topic]; found && known == text {
			return
		}
		next := maps.Clone(*last)
		next[topic] = text
		if e.sharedWarnings.CompareAndSwap(last, &next) {
			if text != "" || (*last)[topic] != "" || topic == status.AboutGit {
				e.wakeAll(signal{})
			}
			return
		}
	}
}

// retire removes the loop of an installation that is neither wanted nor stored, and reports whether it did.
func (e *Engine) retire(l *loop) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	latest := e.latest.Load()
	s := &l.memory.stored
	unwanted := latest.Wanted != nil && latest.Err == nil && latest.Entry(l.name) == nil
	gone := s.failed == nil && !s.exists() && !l.inbox.knowsInstallation()
	if !unwanted || !gone {
		return false
	}
	delete(e.loops, l.name)
	e.registry.Leave(l.name)
	return true
}

// all returns the loops, sorted by name.
func (e *Engine) all() []*loop {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.SortedFunc(maps.Values(e.loops), func(a, b *loop) int { return strings.Compare(a.name, b.name) })
}

// addLoops gives each Installation and each entry a loop, and returns the loops that are new.
func (e *Engine) addLoops(wanted *Wanted, installations []*api.Installation) []*loop {
	e.mu.Lock()
	defer e.mu.Unlock()
	var added []*loop
	add := func(name string, position record.Position) {
		if e.loops[name] == nil {
			e.registry.Join(name, position)
			e.loops[name] = newLoop(e, name)
			added = append(added, e.loops[name])
		}
	}
	for _, installation := range installations {
		add(installation.Name, record.Position{Unknown: installation.Status.Record != nil})
	}
	if wanted != nil && wanted.Cluster != nil {
		for _, entry := range wanted.Cluster.Entries {
			add(entry.Name, record.Position{})
		}
	}
	return added
}

// open reads every record, so that each loop knows the positions of the other installations before it moves.
func (e *Engine) open(ctx context.Context, wanted *Wanted) error {
	installations, err := e.store.List(ctx)
	if err != nil {
		return fmt.Errorf("reading the Installations: %w", err)
	}
	e.addLoops(wanted, installations)
	e.latest.Store(&commit{Wanted: wanted})
	byName := byName(installations)
	return parallel.Each(ctx, e.client.Concurrency, e.all(), func(ctx context.Context, l *loop) error {
		l.inbox.notice(byName[l.name])
		return l.open(ctx, byName[l.name])
	})
}

func byName(installations []*api.Installation) map[string]*api.Installation {
	named := make(map[string]*api.Installation, len(installations))
	for _, installation := range installations {
		named[installation.Name] = installation
	}
	return named
}

// notice wakes each loop whose Installation has a new spec, or was created or deleted.
func (e *Engine) notice(installations []*api.Installation) {
	byName := byName(installations)
	for _, l := range e.all() {
		if l.inbox.notice(byName[l.name]) {
			l.inbox.send(signal{installation: true})
		}
	}
}

// selected returns the loops that wanted.Only selects. It returns an error if a name in Only selects no loop.
func (e *Engine) selected(wanted *Wanted) ([]*loop, error) {
	loops := e.all()
	for _, name := range wanted.Only {
		onlyThis := &Wanted{Cluster: wanted.Cluster, Only: []string{name}}
		if !slices.ContainsFunc(loops, func(l *loop) bool { return onlyThis.Selects(l.name) }) {
			return nil, wanted.Cluster.Lacks(name)
		}
	}
	return slices.DeleteFunc(loops, func(l *loop) bool { return !wanted.Selects(l.name) }), nil
}
