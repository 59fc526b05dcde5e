package agent

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/agent/notify"
	"hopwise.dev/hopwise/pkg/internal/agent/reporter"
	"hopwise.dev/hopwise/pkg/internal/engine"
	"hopwise.dev/hopwise/pkg/internal/engine/status"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/kube/lease"
	"hopwise.dev/hopwise/pkg/internal/kube/store"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
)

// notifyTimeout is how long a single run tries to reach a receiver, once the run's work is done.
const notifyTimeout = 10 * time.Second

// Once does for one commit what an agent does for every commit: it takes the lease, reconciles, notifies and reports.
type Once struct {
	Client *cluster.Client
	Engine engine.Options
	// ReportsLogin gives the credentials for a status repository where the cluster file names no Secret.
	ReportsLogin func(url string) (login map[string][]byte, withheld string)
	// Say is called with messages about waits and keys. Warn is called when a notification or a report fails,
	// which does not fail the run.
	Say, Warn func(string)
}

// Run applies the commit, and returns the resulting state of each installation.
func (o Once) Run(ctx context.Context, wanted engine.Wanted) (reports []status.Report, err error) {
	turn := lease.Turn{Client: o.Client, Namespace: o.Engine.Namespace, Role: "apply", Say: o.Say}
	err = turn.TakeThroughOutages(ctx, func(ctx context.Context, client *cluster.Client) error {
		e, err := engine.New(ctx, client, o.Engine)
		if err != nil {
			return err
		}
		records, err := store.New(client, o.Engine.Namespace)
		if err != nil {
			return err
		}
		if reports, err = e.Apply(ctx, wanted); err != nil {
			return err
		}
		if len(wanted.Cluster.Notify) > 0 {
			o.notify(ctx, e, records)
		}
		if wanted.Cluster.Reports != nil {
			if err := o.report(ctx, records, &wanted, reports); err != nil {
				warning := err.Error()
				if !errors.Is(err, reporter.ErrNewKey) {
					warning = "the report was not pushed: " + warning
				}
				o.Warn(warning)
				e.Warn(status.AboutReports, warning)
			}
		}
		if err := e.PublishWarnings(ctx); err != nil {
			o.Warn(err.Error())
		}
		return nil
	})
	return reports, err
}

func (o Once) notify(ctx context.Context, e *engine.Engine, records *store.Store) {
	ctx, cancel := context.WithTimeout(ctx, notifyTimeout)
	defer cancel()
	var said sync.Map
	warn := func(warning string) {
		if _, repeated := said.LoadOrStore(warning, true); !repeated && warning != "" {
			o.Warn(terminal.Line(warning))
		}
	}
	failed := func(err error) { warn(err.Error()) }
	notify.Sender{Store: records, Failed: failed, Warn: func(warning string) {
		warn(warning)
		e.Warn(status.AboutNotifications, warning)
	}}.Flush(ctx)
}

func (o Once) report(ctx context.Context, records *store.Store, wanted *engine.Wanted, outcomes []status.Report) error {
	stored, err := records.List(ctx)
	if err != nil {
		return err
	}
	seen := map[string]api.Phase{}
	for _, outcome := range outcomes {
		seen[outcome.Name] = outcome.Phase
	}
	pusher := reporter.Reporter{Client: o.Client, Store: records, Options: o.Engine, Login: o.ReportsLogin}
	defer pusher.Close()
	err = pusher.Push(ctx, reporter.State{Wanted: wanted, Stored: stored, Seen: seen})
	if err == nil && wanted.Cluster.Reports.PublicKey == "" {
		o.Say(fmt.Sprintf("the report is signed by %s; to let promote count it: %s", pusher.Key().Fingerprint, problem.Trust(wanted.Cluster.Name)))
	}
	return err
}
