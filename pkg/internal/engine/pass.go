package engine

import (
	"cmp"
	"context"
	"errors"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/changes"
	"hopwise.dev/hopwise/pkg/internal/engine/drift"
	"hopwise.dev/hopwise/pkg/internal/engine/execute"
	"hopwise.dev/hopwise/pkg/internal/engine/owned"
	"hopwise.dev/hopwise/pkg/internal/engine/peers"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/status"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/engine/work"
	"hopwise.dev/hopwise/pkg/internal/kube/applier"
	"hopwise.dev/hopwise/pkg/internal/kube/holdings"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// pass is one look at an installation. It lasts until there is something to wait for.
type pass struct {
	engine *Engine
	memory *memory
	stored *stored
	began  time.Time

	// wanted is nil while there is no commit. entry is nil while the commit has no entry for the installation.
	wanted *Wanted
	entry  *catalog.Entry
	// announceAt is the earliest time at which to store a status whose only change is the commit.
	announceAt time.Time
	access     record.Access

	work     *work.Pass
	view     *owned.View
	writer   *owned.Writer
	checker  *drift.Checker
	repairer *drift.Repairer
	changes  changes.Finder
	executor *execute.Executor

	// lastTry is set for a pass that only repairs drift. It is the result of the last attempt to move towards the
	// target.
	lastTry *passResult
	// wasWithoutCommit is set if the last pass went on with a hop, though it had no commit.
	wasWithoutCommit bool
	// newCommit is set for the first pass of a commit.
	newCommit bool

	// planned is zero until the pass has planned.
	planned *peers.PlanResult
	// tried is the result of this pass's attempt to move towards the target, or nil if it made no attempt. rechecked is
	// the value for requeue.Pass.Rechecked.
	tried     *passResult
	rechecked time.Duration
	// historyDue is when to ask again for the history of git, after a failure.
	historyDue time.Time
	// wrongClusterFile is set if the commit is read through another cluster's file.
	wrongClusterFile bool
	// activity names what the pass is doing, for the status that save stores. It is "" outside a hop.
	activity string
}

func newPass(e *Engine, name string, m *memory, inbox *inbox) *pass {
	latest := e.latest.Load()
	p := &pass{
		engine: e, memory: m, stored: &m.stored, began: e.Now(), planned: &peers.PlanResult{},
		wanted: latest.Wanted, entry: latest.Entry(name), announceAt: latest.announceAt,
	}
	p.access = accessOf(p.wanted, p.entry, m.stored.record)
	writes := newApplier(e, name, p.access, inbox)
	writes.Inventory = m.stored.record.Inventory.ID
	p.work = &work.Pass{
		Name: name, Record: m.stored.record, Spec: m.stored.file.Stored.Spec, Timer: &m.timer, Causes: m.causes,
		Client: writes.Client, Observer: e.client, Holdings: writes.Holdings, Metrics: e.metrics(p.wanted),
		Unattended: e.Unattended, Offline: p.wanted == nil, DefaultSettle: e.Settle,
		Save: p.save, Announce: p.announce, Hide: p.hide,
	}
	if p.entry != nil {
		p.work.Entry = p.entry.Spec
		p.work.Calendar = p.wanted.Cluster.Calendar
	}
	p.view = &owned.View{Pass: p.work, Applier: writes, Others: e.registry.Others(name, p.wanted), Memo: &m.objects}
	p.writer = owned.NewWriter(p.view, &m.runs)
	p.checker = drift.NewChecker(p.view, &m.drift)
	p.repairer = drift.NewRepairer(p.checker, p.writer, func(id object.ID) {
		e.Observe(status.Event{Kind: status.Repaired, Report: status.ReportOf(m.stored.file.Stored), Object: id})
	})
	p.changes = changes.Finder{View: p.view, Checker: p.checker}
	p.executor = execute.New(p.changes, p.writer, &m.attempt)
	return p
}

// accessOf returns how an installation may be written to. If the commit is missing or unusable, the record decides.
func accessOf(wanted *Wanted, entry *catalog.Entry, r *record.Record) record.Access {
	switch {
	case wanted == nil, wanted.Err != nil, entry != nil && entry.Err != nil:
		return r.Journal.Access
	case entry == nil:
		return record.Access{Paused: true}
	}
	return record.Access{ServiceAccount: entry.Spec.ServiceAccount, Paused: entry.Spec.Paused}
}

// errPaused is the transport's answer to a write for an installation that was paused during the pass.
var errPaused = errors.New("it is paused")

// newApplier returns an applier with the installation's rights.
func newApplier(e *Engine, name string, access record.Access, inbox *inbox) *applier.Applier {
	client := e.actingAs(access.ServiceAccount).Restricted(func() error {
		entry := e.latest.Load().Entry(name)
		if inbox.paused.Load() || (entry != nil && entry.Spec.Paused) {
			return errPaused
		}
		return nil
	})
	if e.registry.Size() > 1 {
		client.Concurrency -= client.Concurrency / 4 // So that an installation whose requests hang leaves room for the others.
	}
	return &applier.Applier{Client: client, Observer: e.client, Cache: e.cache, Holdings: holdings.New(e.client), Installation: name}
}

// run observes the cluster, takes the installation towards its target, and repairs what has drifted.
func (p *pass) run(ctx context.Context) passResult {
	if result, halted := p.halted(ctx); halted {
		p.memory.timer.Reset() // A step's timeout does not run while the step is halted.
		p.memory.runs.Cancel()
		return result
	}
	survey, err := p.observe(ctx)
	if err == nil {
		survey, err = p.finishEarlierWork(ctx, survey)
	}
	if err != nil {
		return refusal(err).polled()
	}
	result := p.proceed(ctx)
	p.activity = ""
	p.work.Warnings.Add(p.work.Record.Journal.Unchecked...)
	if result.now || p.stored.failed != nil {
		return result
	}
	repair := p.repair(ctx, survey)
	if result.Phase == api.PhaseReady && p.wanted != nil {
		return p.retireApprovals(ctx, p.atRest(ctx, repair))
	}
	p.work.Warnings.Add(repair.Warning)
	if repair.Err != nil {
		p.work.Warnings.Add("drift cannot be repaired: " + repair.Err.Error())
	}
	if result.Phase == api.PhaseWaiting || result.Phase == api.PhaseBlocked {
		result = p.beforeHop(ctx, result, repair)
	}
	result.Outcome = result.WakeBy(repair.Wake).WakeBy(p.historyDue).WakeBy(p.warnOfOldOwners(ctx))
	return p.retireApprovals(ctx, result)
}

// halted reports whether the installation must not be written to, and returns the result for that case.
func (p *pass) halted(ctx context.Context) (passResult, bool) {
	if p.stored.unusable != nil {
		return refusal(problem.Because(problem.RecordUnusable, p.stored.unusable)).polled(), true
	}
	if err := p.bindClusterFile(); err != nil {
		p.wrongClusterFile = true
		result := refusal(err)
		result.Peers = true
		return result, true
	}
	p.work.Record.SetAccess(p.access)
	if !p.work.Spec.Paused && !p.access.Paused {
		return passResult{}, p.entry == nil && !p.stored.exists()
	}
	if hop := p.work.Record.Journal.Hop; hop != nil && p.wanted != nil {
		hop.SetStopped(true)
	}
	_ = p.plan(ctx) // The plan is only needed for the target and the path in the status.
	switch {
	case p.entry == nil && p.wanted != nil && p.wanted.Err == nil:
		return p.unlistedResult(), true
	case p.work.Spec.Paused:
		resume := problem.Run("to go on", problem.Resume(p.work.Name))
		paused := step.Is(step.Held, "paused; %s", resume).For(step.AwaitsResume)
		paused.Remedies = []problem.Remedy{resume}
		return resultOf(paused), true
	case p.entry != nil:
		return resultOf(step.Is(step.Held, "paused; to go on, take paused out of the cluster file").For(step.AwaitsResume)), true
	}
	return p.unchanged(), true
}

func (p *pass) unlistedResult() passResult {
	if p.work.Record.Release() == nil {
		return p.uninstalled()
	}
	p.work.Warnings.Add("it is not in the cluster file, and is left running; to uninstall it, list it with absent: true")
	if p.work.Record.Journal.Hop != nil {
		return resultOf(step.Is(step.Held, "it left the cluster file in mid-hop; to go on, list it again").For(step.AwaitsCommit))
	}
	return resultOf(step.Outcome{})
}

func (p *pass) uninstalled() passResult {
	outcome := step.Is(step.Done, "not installed")
	if last, found := p.work.Record.Uninstalled(); found {
		outcome.Message = "uninstalled: " + last.Message
	}
	return passResult{State: status.State{Outcome: outcome, Phase: api.PhaseUninstalled}}
}

// repair repairs drift, unless the product is being uninstalled.
func (p *pass) repair(ctx context.Context, survey drift.Survey) drift.Repair {
	if hop := p.work.Record.Journal.Hop; hop != nil && hop.Kind == plan.Uninstall && len(hop.Steps) > 0 {
		return drift.Repair{}
	}
	repair := p.repairer.Repair(ctx, survey.Changed)
	repair.Err = cmp.Or(repair.Err, survey.Err)
	if repair.Err != nil {
		repair.Wake = step.Outcome{Wake: repair.Wake}.WakeBy(p.engine.Now().Add(2 * time.Second)).Wake
	}
	return repair
}
