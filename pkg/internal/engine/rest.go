package engine

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/adopt"
	"hopwise.dev/hopwise/pkg/internal/engine/drift"
	"hopwise.dev/hopwise/pkg/internal/engine/owned"
	"hopwise.dev/hopwise/pkg/internal/engine/status"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
)

// atRest judges an installation that has no hop to take.
func (p *pass) atRest(ctx context.Context, v verdict, repair drift.Repair) verdict {
	if p.Record.Installed == nil {
		if last, found := p.Record.Uninstalled(); found {
			return stands(step.Is(step.Done, "uninstalled: %s", last.Message))
		}
		return stands(step.Is(step.Done, "not installed"))
	}
	prune, err := p.loop.executor.PruneKept(ctx)
	if err != nil {
		p.Warnings.Add("what has left the release cannot be pruned: " + err.Error())
	}
	if prune.State != step.Held {
		p.Warnings.Add(prune.Message)
		prune = step.Outcome{Wake: prune.Wake, Peers: prune.Peers}
	}
	p.Warnings.Add(repair.Warning, p.Record.Inventory.DescribeKept(), p.Record.Journal.Repeats)
	p.warnOfHelm(ctx)
	p.loop.executor.WarnOfClaims(ctx)
	p.Warnings.Add(p.loop.executor.AddedByHand(ctx)...)
	health, err := p.health(ctx, repair)
	if err != nil {
		return refusal(err)
	}
	v = stands(health.And(prune).WakeBy(repair.Wake))
	v.Restarting = health.Restarting
	if !health.Done() {
		v.Phase = api.PhaseDegraded
	}
	return v
}

// whileWaiting judges the release that runs on while a hop waits to begin.
func (p *pass) whileWaiting(ctx context.Context, v verdict, repair drift.Repair) verdict {
	if p.Record.Journal.Hop != nil || p.Record.Installed == nil || p.wanted == nil {
		return v
	}
	health, err := p.health(ctx, repair)
	if err != nil {
		return v
	}
	v.Outcome = v.WakeBy(health.Wake)
	v.Installed, v.Poll = api.PhaseReady, v.Poll || health.Poll
	if !health.Done() {
		v.Installed = api.PhaseDegraded
		v.Restarting = health.Restarting
		v.Message = fmt.Sprintf("%s is unhealthy: %s\n%s", p.Record.Version(), health.Message, v.Message)
	}
	return v
}

// health judges the installed release. If that is unhealthy, it asks to be woken when that will have lasted.
func (p *pass) health(ctx context.Context, repair drift.Repair) (owned.Rest, error) {
	degraded := status.DegradationOf(p.loop.state.file.Stored.Status)
	rest, err := p.loop.executor.AtRest(ctx, owned.Earlier{Degraded: !degraded.Since.IsZero(), Lasting: degraded.Lasting})
	repairer := p.loop.repairer
	if repairer.Settling && err == nil {
		rest.Outcome, err = p.loop.executor.Await(ctx, p.Record.Installed.Objects())
	}
	err = cmp.Or(repair.Err, err)
	switch {
	case cluster.Transient(err):
		return rest, err
	case err != nil:
		rest.Outcome = step.Is(step.Failed, "%v", err)
	case rest.Done() && repair.Postponed:
		rest.Outcome = step.Is(step.Failed, "%s", repair.Warning)
	}
	repairer.Settling = repairer.Settling && !rest.Done()
	if !rest.Done() {
		rest.Outcome = rest.WakeBy(degraded.Due(p.Timer.Now()))
	}
	// What was just repaired is given its time to become healthy. Anything else is simply unhealthy.
	if !repairer.Settling && !rest.Done() {
		rest.State = step.Failed
		return rest, nil
	}
	var longest time.Duration
	for _, c := range p.Record.Installed.Components {
		longest = max(longest, c.Timeout)
	}
	rest.Outcome = p.Timer.Limit("repair", longest, rest.Outcome)
	return rest, nil
}

// warnOfHelm looks, once for each commit, whether Helm still has a record of what was adopted from it.
func (p *pass) warnOfHelm(ctx context.Context) {
	release, reporter := p.Record.Journal.Helm, &p.loop.reporter
	if release == "" {
		return
	}
	if reporter.helmChecked != p.wanted {
		reporter.helmChecked = p.wanted
		if remembers, err := adopt.HelmRemembers(ctx, p.loop.engine.client, release); !remembers && err == nil {
			p.Record.ForgetHelm()
			return
		}
	}
	namespace, name, _ := strings.Cut(release, "/")
	p.Warnings.Add(fmt.Sprintf("Helm still has its own record, so helm uninstall would delete everything; "+
		"to remove the record alone: kubectl delete secret -n %s -l owner=helm,name=%s", namespace, name))
}
