package engine

import (
	"cmp"
	"context"
	"errors"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/drift"
	"hopwise.dev/hopwise/pkg/internal/engine/execute"
	"hopwise.dev/hopwise/pkg/internal/engine/owned"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/status"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/engine/work"
	"hopwise.dev/hopwise/pkg/internal/kube/applier"
	"hopwise.dev/hopwise/pkg/internal/kube/store"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// loop looks after one installation. It holds what outlasts a pass.
type loop struct {
	engine *Engine
	name   string
	inbox  inbox

	state    state
	executor *execute.Executor
	repairer *drift.Repairer
	timer    step.Timer
	causes   work.Causes
	course   course
	pace     pace
	reporter reporter
}

// state is the open record.
type state struct {
	file   *store.File
	record *record.Record
	// unusable says why the record cannot be read.
	unusable error
	// failed is set once a read or write of it has. What is stored is then unknown, and the next pass opens it again.
	failed error
	// recordChecked is set once the cluster has been searched for objects that the record lacks, and has none.
	recordChecked bool
	// disputed is set while the cluster contradicts the record.
	disputed bool
}

func newLoop(e *Engine, name string) *loop {
	l := &loop{engine: e, name: name, timer: step.Timer{Now: e.Now}, causes: work.Causes{}, state: state{failed: store.ErrOvertaken}}
	l.inbox.wake = make(chan struct{}, 1)
	writer := &owned.Writer{}
	l.repairer = drift.NewRepairer(writer, func(id object.ID) {
		e.Observe(status.Event{Kind: status.Repaired, Report: status.ReportOf(l.state.file.Stored), Object: id})
	})
	l.executor = execute.New(writer, &l.repairer.Checker)
	return l
}

// open reads the record of an Installation, which is nil if there is none.
func (l *loop) open(ctx context.Context, stored *api.Installation) error {
	if stored == nil {
		stored = &api.Installation{ObjectMeta: metav1.ObjectMeta{Name: l.name, Namespace: l.engine.Namespace}}
	}
	file, r, err := openRecord(ctx, l.engine.store, stored)
	if file == nil {
		return err
	}
	l.state = state{file: file, record: r, unusable: err}
	l.course, l.pace.setback = course{retry: l.course.retry, notes: l.course.notes}, nil
	l.executor.StartOver()
	l.publishPosition()
	return nil
}

// openRecord returns a file, and an empty record, beside an error that lies in the record itself.
func openRecord(ctx context.Context, records *store.Store, stored *api.Installation) (file *store.File, r *record.Record, err error) {
	file, err = records.Open(ctx, stored, func(installation *api.Installation, parts store.Parts) (err error) {
		r, err = record.Decode(installation, record.Encoded(parts))
		return err
	})
	if file != nil && err != nil {
		r = record.Unreadable(file.Stored)
	}
	return file, r, err
}

// ReadRecord returns an installation's.
func ReadRecord(ctx context.Context, records *store.Store, name string) (*record.Record, error) {
	stored, err := records.Get(ctx, name)
	if stored == nil {
		return nil, cmp.Or(err, store.ErrOvertaken)
	}
	_, r, err := openRecord(ctx, records, stored)
	return r, err
}

func (l *loop) publishPosition() {
	position := l.state.record.Position()
	if l.state.unusable != nil || l.state.disputed {
		position = record.Position{Unknown: true, Product: l.state.file.Stored.Spec.Product, Cluster: position.Cluster}
	}
	l.engine.board.Publish(l.name, position)
}

// refresh takes in what has happened to the Installation, its record and its valuesFrom since the last pass.
func (l *loop) refresh(ctx context.Context) error {
	s, why := &l.state, l.inbox.take()
	if why.values {
		l.engine.board.Expire(l.name)
		l.pace.setback = nil
	}
	reopen := s.failed != nil || s.unusable != nil && l.pace.due(l.engine.Now()) // It may have been restored.
	if reopen || why.installation {
		stored, err := l.engine.store.Get(ctx, l.name)
		if err == nil && (reopen || !s.file.Follow(stored)) {
			err = l.open(ctx, stored)
		}
		if err != nil {
			s.failed = err
			return err
		}
	}
	for _, secret := range why.deleted {
		s.file.NoteDeleted(secret)
	}
	if retry := s.file.Stored.Spec.Retry; retry != l.course.retry {
		l.course = course{retry: retry, notes: l.course.notes}
		l.startOver()
		l.engine.outdateDiscovery()
		l.engine.board.Forget(l.name)
	}
	return nil
}

// startOver gives every step that is not done a new attempt, with its whole time.
func (l *loop) startOver() {
	l.timer.Reset()
	l.executor.StartOver()
}

// errPaused is the transport's answer to a write for an installation that was paused during the pass.
var errPaused = errors.New("it is paused")

// newApplier returns one with the installation's rights.
func (l *loop) newApplier(access record.Access) *applier.Applier {
	e := l.engine
	client := e.actingAs(access.ServiceAccount).Restricted(func() error {
		if entry := e.latest.Load().Entry(l.name); l.inbox.paused.Load() || entry != nil && entry.Spec.Paused {
			return errPaused
		}
		return nil
	})
	if e.board.Size() > 1 {
		client.Concurrency -= client.Concurrency / 4 // So that one whose requests hang leaves room for the others'.
	}
	return &applier.Applier{
		Client: client, Observer: e.client, Cache: e.cache, Installation: l.name, Inventory: l.state.record.Inventory.ID,
	}
}

// reconcile makes one pass, and stores how it ended.
func (l *loop) reconcile(ctx context.Context) verdict {
	l.pace.begin(l.engine.Now(), l.engine.board.Moves())
	var v verdict
	var p *pass
	if err := l.refresh(ctx); err == nil {
		p = l.newPass()
		if !p.wanted.Selects(l.name) {
			return verdict{}
		}
		v = p.run(ctx)
		if l.state.failed == nil && ctx.Err() == nil {
			v = p.conclude(ctx, v)
		}
	}
	if l.state.failed != nil {
		v = refusal(l.state.failed)
	}
	v = l.pace.after(v, l.engine.Now(), l.state.failed != nil)
	if v.Peers {
		l.engine.board.Notify(l.name, l.pace.moves, func() { l.inbox.send(signal{}) })
	}
	if ctx.Err() == nil && !v.again {
		l.tell(p, v)
	}
	return v
}

// sleep leaves a gap, and then waits to be woken, or for a time if that is not zero.
func (l *loop) sleep(ctx context.Context, until time.Time) {
	now, objects := l.engine.Now(), 0
	if l.state.record != nil {
		objects = l.state.record.Inventory.Len()
	}
	var due <-chan time.Time
	if !until.IsZero() {
		due = time.After(until.Sub(now))
	}
	select {
	case <-ctx.Done():
	case <-time.After(l.pace.gap(now, objects)):
	}
	select {
	case <-ctx.Done():
	case <-l.inbox.wake:
	case <-due:
	}
}
