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
		v.Message = fmt.Sprintf("%s is unhealthy: %s\n%s", p.Record.Version(), health.Message, v.Message)
	}
	return v
}

// health gives what was just repaired its time to become healthy. Anything else is simply unhealthy.
func (p *pass) health(ctx context.Context, repair drift.Repair) (step.Outcome, error) {
	outcome, err := p.loop.executor.Await(ctx, p.Record.Installed.Objects())
	err = cmp.Or(repair.Err, err)
	switch {
	case cluster.Transient(err):
		return outcome, err
	case err != nil:
		outcome = step.Is(step.Failed, "%v", err)
	case outcome.Done() && repair.Postponed:
		outcome = step.Is(step.Failed, "%s", repair.Warning)
	}
	repairer := p.loop.repairer
	repairer.Settling = repairer.Settling && !outcome.Done()
	if !repairer.Settling && !outcome.Done() {
		outcome.State = step.Failed
		return outcome, nil
	}
	var longest time.Duration
	for _, c := range p.Record.Installed.Components {
		longest = max(longest, c.Timeout)
	}
	return p.Timer.Limit("repair", longest, outcome), nil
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
