package engine

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/drift"
	"hopwise.dev/hopwise/pkg/internal/engine/owned"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
)

// atRest judges an installation that has no hop to take.
func (p *pass) atRest(ctx context.Context, repair drift.Repair) passResult {
	if p.work.Record.Installed == nil {
		return p.uninstalled()
	}
	if next := p.planned.Plan; next != nil {
		p.work.Record.Remember(next.Remember)
	}
	prune, err := p.executor.PruneKept(ctx)
	if err != nil {
		p.work.Warnings.Add("what has left the release cannot be pruned: " + err.Error())
	}
	if prune.State != step.Held {
		p.work.Warnings.Add(prune.Message)
		prune = step.Outcome{Wake: prune.Wake, Peers: prune.Peers}
	}
	p.work.Warnings.Add(repair.Warning, p.work.Record.Inventory.DescribeKept(), p.work.Record.Journal.Repeats)
	p.warnOfHelm(ctx)
	lookAgain := p.warnOfOldOwners(ctx)
	p.view.WarnOfClaims(ctx)
	p.work.Warnings.Add(p.view.AddedByHand(ctx)...)
	health, err := p.health(ctx, repair)
	if err != nil {
		return refusal(err)
	}
	result := resultOf(health.And(prune).WakeBy(repair.Wake).WakeBy(lookAgain))
	result.Restarting = health.Restarting
	if !health.Done() {
		result.Phase = api.PhaseDegraded
		result.Reason = problem.Unhealthy
	}
	return result
}

// beforeHop judges the release that keeps running while a hop waits to begin, or is refused.
func (p *pass) beforeHop(ctx context.Context, result passResult, repair drift.Repair) passResult {
	if p.work.Record.Journal.Hop != nil || p.work.Record.Installed == nil || p.wanted == nil {
		return result
	}
	health, err := p.health(ctx, repair)
	if err != nil {
		return result
	}
	result.Outcome = result.WakeBy(health.Wake)
	result.Poll = result.Poll || health.Poll
	isRefused := result.Phase == api.PhaseBlocked
	if health.Done() {
		if !isRefused { // A refusal ends the soak.
			result.Installed = api.PhaseReady
		}
		return result
	}
	result.Installed = api.PhaseDegraded
	result.Restarting = health.Restarting
	unhealthy := fmt.Sprintf("%s is unhealthy: %s", p.work.Record.Version(), health.Message)
	if isRefused {
		result.Message += "\n" + unhealthy
	} else {
		result.Message = unhealthy + "\n" + result.Message
	}
	return result
}

// health judges the installed release. If the release is unhealthy, the outcome asks for a pass at the time when that
// starts to count as lasting.
func (p *pass) health(ctx context.Context, repair drift.Repair) (owned.Rest, error) {
	degraded := record.DegradationOf(p.stored.file.Stored.Status)
	rest, err := p.view.AtRest(ctx, owned.LastStatus{Degraded: !degraded.Since.IsZero(), Lasting: degraded.Lasting})
	memory := &p.memory.drift
	if memory.Settling && err == nil {
		rest.Outcome, err = p.writer.Await(ctx, p.work.Record.Installed.Objects())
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
	memory.Settling = memory.Settling && !rest.Done()
	if !rest.Done() {
		rest.Outcome = rest.WakeBy(degraded.Due(p.work.Timer.Now()))
	}
	// What was just repaired is given its time to become healthy. Anything else is simply unhealthy.
	if !memory.Settling && !rest.Done() {
		rest.State = step.Failed
		return rest, nil
	}
	var longest time.Duration
	for _, c := range p.work.Record.Installed.Components {
		longest = max(longest, c.Timeout)
	}
	rest.Outcome = p.work.Timer.Limit("repair", longest, rest.Outcome)
	return rest, nil
}
