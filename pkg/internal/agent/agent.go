// Package agent pulls from git and reconciles, for as long as it runs.
package agent

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"

	"hopwise.dev/hopwise/pkg/internal/agent/metrics"
	"hopwise.dev/hopwise/pkg/internal/agent/notify"
	"hopwise.dev/hopwise/pkg/internal/engine"
	"hopwise.dev/hopwise/pkg/internal/engine/status"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/kube/lease"
	"hopwise.dev/hopwise/pkg/internal/repo/source"
)

// Options configure an agent.
type Options struct {
	Source source.Options
	// Cluster is the cluster file's name, and Only narrows the work to some products.
	Cluster  string
	Only     []string
	Interval time.Duration
	// Listen is the address of the probes, the metrics and the webhook. It may be empty.
	Listen string
	// These name Secrets in the state namespace. Each may be empty.
	GitSecret, TrustedKeysSecret, WebhookSecret string

	Engine engine.Options
	Log    *slog.Logger
}

// agent looks after one cluster. It pulls and serves HTTP all the time, and reconciles while it leads.
type agent struct {
	Options
	client     *cluster.Client
	lease      *lease.Lease
	apiContact *apiContact
	puller     *puller
	metrics    *metrics.Metrics
	leading    atomic.Bool
	// onTrial is set until this revision of the agent is known to be able to lead.
	onTrial atomic.Bool
	// background has all the goroutines that must end before Run returns.
	background sync.WaitGroup
}

// Run returns when ctx ends, or at once if the options are wrong.
func Run(ctx context.Context, client *cluster.Client, options Options) (err error) {
	a := &agent{Options: options, client: client}
	if a.lease, err = lease.New(client, a.Engine.Namespace, lease.Agent); err != nil {
		return err
	}
	a.apiContact = &apiContact{Interface: a.lease.Interface}
	a.lease.Interface = a.apiContact
	if a.puller, err = newPuller(a); err != nil {
		return err
	}
	a.metrics = metrics.New(a.Engine.Version.String(), a.Engine.Now, func() metrics.Git { return a.puller.latest().Git })
	a.onTrial.Store(a.Engine.Settle > 0)
	if err = a.listen(ctx); err == nil {
		if a.onTrial.Load() {
			a.background.Go(func() { a.awaitTrialEnd(ctx) })
		}
		a.background.Go(func() { a.puller.run(ctx) })
		a.background.Go(func() { trimMemory(ctx) })
		a.leadWhenElected(ctx)
		a.background.Wait()
		a.Log.Info("stopped")
	}
	return errors.Join(err, a.puller.source.Close())
}

// leadWhenElected waits for the lease and then leads. If the lease is lost, it waits for the lease again.
func (a *agent) leadWhenElected(ctx context.Context) {
	waiting := func(holder string) { a.Log.Info("waiting for the lease", "holder", holder) }
	for ctx.Err() == nil {
		if err := a.lease.Hold(ctx, 0, waiting, a.lead); ctx.Err() == nil {
			a.Log.Error("starting again", "error", err)
			sleep(ctx, 2*time.Second, nil)
		}
	}
}

func (a *agent) lead(ctx context.Context) error {
	a.leading.Store(true)
	defer a.leading.Store(false)
	defer a.metrics.Lead()()
	a.Log.Info("holding the lease", "identity", a.lease.Identity())

	var running sync.WaitGroup
	defer running.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	client := a.client.Guarded(a.lease.Check)
	events, err := newEvents(client, a.Engine.Namespace)
	if err != nil {
		return err
	}
	options := a.Engine
	journal := newJournal(a.Log, events)
	options.CarryOn = len(a.Only) == 0 // Only a commit tells which installations the names pick.
	reports := newReports(a, events)
	options.Observe = func(e status.Event) {
		reports.observe(e)
		a.metrics.Observe(e)
		journal.observe(e)
	}
	e, err := engine.New(ctx, client, options)
	if err != nil {
		return err
	}
	commits := make(chan engine.Wanted)
	warnOfNotifications := func(text string) { e.Warn(status.AboutNotifications, text) }
	sender := notify.Sender{Store: events.store, Warn: warnOfNotifications, Failed: func(err error) {
		a.Log.Warn("a notification will be tried again", "error", err)
		events.add("", corev1.EventTypeWarning, "NotificationFailed", err.Error())
	}}
	running.Go(func() { a.passTrial(ctx) })
	running.Go(func() { sender.Serve(ctx) })
	running.Go(func() { reports.run(ctx, e) })
	running.Go(func() { events.send(ctx) })
	running.Go(func() { a.feed(ctx, e, commits, events) })
	return e.Serve(ctx, commits)
}

// feed gives the engine each new commit, and each change in the warning about git. A pull that began while the agent
// was a standby does not count, because the last leader may have seen a newer commit.
func (a *agent) feed(ctx context.Context, e *engine.Engine, commits chan<- engine.Wanted, events *events) {
	since := a.Engine.Now()
	fed := pulled{}
	a.puller.wanted.raise()
	for a.puller.done.await(ctx) {
		p := a.puller.latest()
		if p.tried.Before(since) {
			continue
		}
		e.Warn(status.AboutGit, p.warning())
		if p.fault != "" && p.fault != fed.fault {
			events.warnOfGit("PullFailed", p.fault)
		}
		fed.fault = p.fault
		if p.wanted == fed.wanted || p.Succeeded.Before(since) {
			continue
		}
		if p.clusterFileFault != "" && p.clusterFileFault != fed.clusterFileFault {
			events.warnOfGit("ClusterFileUnusable", p.clusterFileFault)
		}
		select {
		case commits <- *p.wanted:
			fed = p
		case <-ctx.Done():
		}
	}
}
