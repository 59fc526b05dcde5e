package engine

import (
	"context"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/execute"
	"hopwise.dev/hopwise/pkg/internal/engine/requeue"
	"hopwise.dev/hopwise/pkg/internal/engine/status"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/engine/work"
	"hopwise.dev/hopwise/pkg/internal/kube/store"
)

// loop looks after one installation: it makes a pass, and sleeps as that pass's requeue says.
type loop struct {
	engine *Engine
	name   string
	inbox  inbox
	memory memory

	scheduler requeue.Scheduler
	// requeue and result come from the last pass. wanted and retry are the commit and the spec.retry that it saw.
	requeue requeue.Requeue
	result  passResult
	wanted  *Wanted
	retry   int64
	// tried is the result of the last attempt to move towards the target. The status repeats it until the requeue's
	// RetryAt.
	tried passResult
	// report is the latest report on the installation.
	report status.Report
}

func newLoop(e *Engine, name string) *loop {
	l := &loop{engine: e, name: name}
	l.inbox.wake = make(chan struct{}, 1)
	l.memory = memory{timer: step.Timer{Now: e.Now}, causes: work.Causes{}, stored: stored{failed: store.ErrOvertaken}}
	return l
}

// open reads the record of an Installation. The Installation is nil if it does not exist.
func (l *loop) open(ctx context.Context, installation *api.Installation) error {
	opened, err := openStored(ctx, l.engine.store, l.name, installation)
	if err != nil {
		return err
	}
	l.memory.stored = opened
	l.memory.runs.Cancel()
	l.memory.attempt = execute.Attempt{}
	l.memory.failure = ""
	l.requeue.RetryAt = time.Time{}
	l.engine.registry.Publish(l.name, opened.position())
	return nil
}

// newPass returns a pass at the latest commit. The record must have been opened.
func (l *loop) newPass() *pass { return newPass(l.engine, l.name, &l.memory, &l.inbox) }

// reconcile makes one pass, stores how it ended, and works out when the next is.
func (l *loop) reconcile(ctx context.Context) {
	e := l.engine
	summary := requeue.Pass{Began: e.Now()}
	moves := e.registry.Moves()
	why := l.inbox.take()
	var p *pass
	var result passResult
	if err := l.refresh(ctx, why); err == nil {
		p = l.newPass()
		if !p.wanted.Selects(l.name) {
			l.requeue = requeue.Requeue{}
			return
		}
		result = l.run(ctx, p, why, &summary)
	}
	if failed := l.memory.stored.failed; failed != nil {
		result = refusal(failed).polled()
		summary.Tried = false
		summary.OnlyRepaired = false
	}
	summary.Ended = e.Now()
	summary.Outcome = result.Outcome
	summary.Now = result.now
	summary.Stale = result.stale
	summary.Transient = result.transient
	l.result = result
	l.requeue = l.scheduler.After(summary)
	if l.requeue.OnPeers {
		e.registry.Notify(l.name, moves, func() { l.inbox.send(signal{peers: true}) })
	}
	if ctx.Err() == nil && !result.now {
		l.reportResult(p, result)
	}
}

// run runs a pass, and notes in the summary what kind of pass it was.
func (l *loop) run(ctx context.Context, p *pass, why signal, summary *requeue.Pass) passResult {
	summary.NewCommit = p.wanted != l.wanted
	p.newCommit = summary.NewCommit
	l.wanted = p.wanted
	p.wasWithoutCommit = l.result.withoutCommit
	if l.requeue.OnlyRepairs(summary.Began, why.isNews() || summary.NewCommit) {
		p.lastTry = &l.tried
	}
	result := p.run(ctx)
	if p.tried != nil {
		l.tried = *p.tried
	}
	summary.Tried = p.tried != nil
	summary.OnlyRepaired = p.lastTry != nil
	summary.Rechecked = p.rechecked
	summary.Objects = p.work.Record.Inventory.Len()
	if l.memory.stored.failed != nil || ctx.Err() != nil {
		return result
	}
	return p.conclude(ctx, result, l.scheduler.TransientFor(l.engine.Now()))
}

// refresh takes in what has happened to the Installation, its record and its inputs since the last pass. It is the one
// place where renderings are dropped.
func (l *loop) refresh(ctx context.Context, why signal) error {
	e := l.engine
	s := &l.memory.stored
	stale := l.requeue.Stale
	if why.inputs {
		stale = max(stale, requeue.ChartsStale)
	}
	defer func() { e.registry.Drop(l.name, stale) }()
	due := !l.requeue.At.IsZero() && !e.Now().Before(l.requeue.At)
	// Someone may have restored the record since the last pass.
	mayBeRestored := due && (s.unusable != nil || (s.file != nil && s.file.MayBeRestored()))
	reopen := s.failed != nil || mayBeRestored
	if reopen || why.installation {
		installation, err := e.store.Get(ctx, l.name)
		if err == nil && (reopen || !s.file.Refresh(installation)) {
			err = l.open(ctx, installation)
		}
		if err != nil {
			s.failed = err
			return err
		}
	}
	for _, secret := range why.deleted {
		s.file.NoteDeleted(secret)
	}
	if retry := s.file.Stored.Spec.Retry; retry != l.retry {
		l.retry = retry
		l.memory.startOver()
		e.outdateDiscovery()
		stale = requeue.AllStale
	}
	return nil
}

// reportResult reports how a pass ended. The pass is nil if the Installation could not be read.
func (l *loop) reportResult(p *pass, result passResult) {
	if p == nil && l.memory.stored.file != nil {
		p = l.newPass()
	}
	l.report = status.Report{Name: l.name, Phase: api.PhaseFailed, Message: result.Message}
	if p != nil {
		l.report = p.report(result.State)
		if p.entry == nil && !l.memory.stored.exists() {
			l.report.Phase = "" // It is neither wanted nor stored.
		}
	}
	l.engine.Observe(status.Event{Kind: status.Stands, Report: l.report, Awaits: result.Awaits})
}

// sleep waits until the next pass is due.
func (l *loop) sleep(ctx context.Context) {
	if l.requeue.Now {
		return
	}
	var due <-chan time.Time
	if !l.requeue.At.IsZero() {
		due = time.After(l.requeue.At.Sub(l.engine.Now()))
	}
	select {
	case <-ctx.Done():
	case <-time.After(l.requeue.Gap):
	}
	select {
	case <-ctx.Done():
	case <-l.inbox.wake:
	case <-due:
	}
}
