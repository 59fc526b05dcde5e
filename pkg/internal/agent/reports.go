package agent

import (
	"context"
	"fmt"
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
		if wanted != nil && wanted.Cluster.Reports != nil {
			follow()
			r.pushIfDue(ctx, pusher, wanted, &last)
		} else {
			last = lastReport{}
		}
		e.Warn(status.AboutReports, last.warning())
		sleep(ctx, min(a.Interval, maxCheckInterval), r.changed)
		sleep(ctx, max(gatherTime, last.backoff), nil)
	}
}

// lastReport is the outcome of the last push.
type lastReport struct {
	gist, fault string
	next        time.Time
	backoff     time.Duration
}

// pushed returns the outcome of a successful push. It makes the next heartbeat early by a random time, so that agents
// that started together drift apart.
func pushed(gist string, now time.Time) lastReport {
	return lastReport{gist: gist, next: now.Add(report.Heartbeat - maxCheckInterval - gatherTime - rand.N(time.Minute))}
}

func (l lastReport) failed(fault string) lastReport {
	return lastReport{fault: fault, backoff: min(max(2*l.backoff, gatherTime), maxPullDelay)}
}

// warning is "" unless pushes keep failing.
func (l lastReport) warning() string {
	if l.backoff <= gatherTime {
		return ""
	}
	return "the report cannot be pushed: " + l.fault
}

func (l lastReport) due(gist string, now time.Time) bool {
	return gist != l.gist || !now.Before(l.next)
}

func (r *reports) pushIfDue(ctx context.Context, pusher *reporter.Reporter, wanted *engine.Wanted, last *lastReport) {
	r.mu.Lock()
	known := r.stored != nil
	installations := reporter.Installations(r.stored, r.seen)
	r.mu.Unlock()
	a := r.agent
	gist := fmt.Sprint(*wanted.Cluster.Reports, report.Gist(installations))
	if !known || !last.due(gist, a.Engine.Now()) {
		return
	}
	err := pusher.Push(ctx, wanted, installations)
	switch {
	case ctx.Err() != nil:
	case err == nil:
		if last.gist == "" {
			a.Log.Info("reported", "branch", report.Branch(wanted.Cluster.Name))
		}
		*last = pushed(gist, a.Engine.Now())
	default:
		fault := localAddress.ReplaceAllString(err.Error(), "")
		if fault != last.fault {
			a.Log.Error("cannot report", "error", fault)
			r.events.warnOfGit("ReportFailed", fault)
		}
		*last = last.failed(fault)
	}
}
