package agent

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"sync"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/agent/reporter"
	"hopwise.dev/hopwise/pkg/internal/engine"
	"hopwise.dev/hopwise/pkg/internal/engine/report"
	"hopwise.dev/hopwise/pkg/internal/engine/status"
	"hopwise.dev/hopwise/pkg/internal/kube/store"
)

const (
	// gatherTime lets the changes that come together go in one report.
	gatherTime = time.Second
	// maxCheckInterval is the longest time between two checks of whether a report is due, for an agent at rest.
	maxCheckInterval = 30 * time.Second
)

// reports pushes the cluster's report while the agent leads. The engine never waits for it.
type reports struct {
	agent   *agent
	events  *events
	changed signal

	mu sync.Mutex
	// stored is nil until the watch has begun. seen has the phase in which this leader last found each installation.
	stored []*api.Installation
	seen   map[string]api.Phase
}

func newReports(a *agent, events *events) *reports {
	return &reports{agent: a, events: events, changed: newSignal(), seen: map[string]api.Phase{}}
}

func (r *reports) observe(e status.Event) {
	if e.Kind == status.Stands {
		r.update(func() { r.seen[e.Name] = e.Phase })
	}
}

func (r *reports) update(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
	r.changed.raise()
}

// run pushes reports until ctx ends. For a cluster that does not report, it makes no request.
func (r *reports) run(ctx context.Context, e *engine.Engine) {
	a := r.agent
	records, err := store.New(a.client, a.Engine.Namespace)
	if err != nil {
		return // The engine has met the same error.
	}
	pusher := &reporter.Reporter{Client: a.client, Store: records, Options: a.Engine}
	defer pusher.Close()
	var following sync.WaitGroup
	defer following.Wait()
	follow := sync.OnceFunc(func() {
		following.Go(func() { records.Watch(ctx, func(all []*api.Installation) { r.update(func() { r.stored = all }) }) })
	})
	var wanted *engine.Wanted
	for last := (lastReport{}); ctx.Err() == nil; {
		// A commit whose cluster file is broken blocks every installation. The fleet must hear of that, so the last
		// good cluster file stays in use.
		if latest := a.puller.latest().wanted; latest != nil && latest.Cluster != nil {
			wanted = latest
		}
		checkInterval := min(a.Interval, maxCheckInterval)
		if wanted != nil && wanted.Cluster.Reports != nil {
			checkInterval = min(checkInterval, report.Heartbeat(wanted.Cluster.Reports)/10)
			follow()
			r.pushIfDue(ctx, pusher, wanted, &last)
		} else {
			last = lastReport{}
		}
		e.Warn(status.AboutReports, last.warning())
		sleep(ctx, checkInterval, r.changed)
		sleep(ctx, max(gatherTime, last.backoff), nil)
	}
}

// lastReport is the outcome of the last push.
type lastReport struct {
	gist, fault string
	// newKey is the warning about a report whose key is not the cluster file's.
	newKey  string
	next    time.Time
	backoff time.Duration
}

// pushed returns the outcome of a successful push. It makes the next heartbeat early by a random time, so that agents
// that started together drift apart.
func pushed(gist string, heartbeat time.Duration, now time.Time) lastReport {
	margin := min(heartbeat/10, maxCheckInterval) + gatherTime
	return lastReport{gist: gist, next: now.Add(heartbeat - margin - rand.N(heartbeat/15))}
}

func (l lastReport) failed(fault string) lastReport {
	return lastReport{fault: fault, backoff: min(max(2*l.backoff, gatherTime), maxPullDelay)}
}

// warning is "" unless pushes keep failing, or do not count.
func (l lastReport) warning() string {
	if l.backoff <= gatherTime {
		return l.newKey
	}
	return "the report cannot be pushed: " + l.fault
}

func (l lastReport) due(gist string, now time.Time) bool {
	return gist != l.gist || !now.Before(l.next)
}

func (r *reports) pushIfDue(ctx context.Context, pusher *reporter.Reporter, wanted *engine.Wanted, last *lastReport) {
	a := r.agent
	settings := wanted.Cluster.Reports
	r.mu.Lock()
	state := reporter.State{Wanted: wanted, Stored: r.stored, Seen: maps.Clone(r.seen), ByAgent: true, GitFault: a.puller.latest().warning()}
	r.mu.Unlock()
	gist := fmt.Sprint(*settings, state.GitFault, report.Gist(state.Installations()))
	if state.Stored == nil || !last.due(gist, a.Engine.Now()) {
		return
	}
	err := pusher.Push(ctx, state)
	switch {
	case ctx.Err() != nil:
	case errors.Is(err, reporter.ErrNewKey):
		if last.newKey == "" {
			a.Log.Error("cannot report", "error", err)
			r.events.warnOfGit("ReportFailed", err.Error())
		}
		*last = pushed(gist, report.Heartbeat(settings), a.Engine.Now())
		last.newKey = err.Error()
	case err == nil:
		if last.gist == "" || last.newKey != "" {
			a.Log.Info("reported", "branch", report.Branch(wanted.Cluster.Name), "key", pusher.Key().Fingerprint)
		}
		*last = pushed(gist, report.Heartbeat(settings), a.Engine.Now())
	default:
		fault := localAddress.ReplaceAllString(err.Error(), "")
		if fault != last.fault {
			a.Log.Error("cannot report", "error", fault)
			r.events.warnOfGit("ReportFailed", fault)
		}
		*last = last.failed(fault)
	}
}
