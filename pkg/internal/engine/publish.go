package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/status"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/kube/store"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

const (
	// progressInterval is the least time between two statuses that differ only in how far a step has come.
	progressInterval = 2 * time.Second
	// transientGracePeriod is how long a server may keep failing before the status says so.
	transientGracePeriod = 30 * time.Second
)

// hide takes out of a text the secrets of every release that it could be about.
func (p *pass) hide(text string) string {
	releases := []*render.Release{p.work.Record.Installed, p.work.Record.Target, p.memory.checked}
	if p.planned.Plan != nil {
		for _, hop := range p.planned.Plan.Hops {
			releases = append(releases, hop.Release)
		}
	}
	return render.Hide(text, releases...)
}

func (p *pass) status(state status.State) api.InstallationStatus {
	installation := p.stored.file.Stored
	if p.entry != nil && !p.stored.exists() {
		installation.Spec.Product = p.entry.Spec.Product
	}
	state.Warnings = p.work.Warnings
	return status.Build(status.Context{
		Stored: installation, Record: p.work.Record, Wanted: p.wanted, Desired: p.planned.Desired,
		Namespace: store.Unusual(p.engine.Namespace), Warnings: p.engine.warnings(), Hide: p.hide, Now: p.engine.Now(),
	}, state)
}

// unchanged returns a result that leaves the status as it is, for a pass that has no commit to act on.
func (p *pass) unchanged() passResult {
	state := status.StateOf(p.stored.file.Stored.Status)
	p.work.Warnings.Add(state.Warnings...)
	return passResult{State: state}
}

// save stores the record in the middle of a pass. Outside a hop, the status stays as it is.
func (p *pass) save(ctx context.Context) error {
	if p.activity == "" {
		return p.store(ctx, p.stored.file.Stored.Status)
	}
	return p.store(ctx, p.status(status.Of(step.Is(step.Working, "%s", p.activity))))
}

func (p *pass) store(ctx context.Context, next api.InstallationStatus) error {
	if err := p.stored.save(ctx, next); err != nil {
		return err
	}
	p.memory.published = p.engine.Now()
	p.publishPosition()
	return nil
}

// publishPosition tells the other installations the position of this installation.
func (p *pass) publishPosition() { p.engine.registry.Publish(p.work.Name, p.stored.position()) }

// conclude stores what the pass has changed, and the status. transientFor is how long the earlier passes have met
// transient errors.
func (p *pass) conclude(ctx context.Context, result passResult, transientFor time.Duration) passResult {
	s := p.stored
	result.TransientFor = transientFor
	lasting := result.transient && transientFor > transientGracePeriod
	if lasting {
		result.Phase = api.PhaseBlocked
	}
	usable := s.unusable == nil && !s.contradicted && s.file.Stored.Status.Record != nil
	var err error
	switch {
	case result.now, errors.Is(s.unusable, store.ErrNewer):
		return result
	case usable && (s.record.Changed() || s.file.Incomplete()):
		err = p.store(ctx, p.status(result.State))
	case result.withoutCommit, s.contradicted:
		result, err = p.publish(ctx, result)
	case p.wanted == nil && s.exists(): // Without a commit, only the warnings can change.
		err = publishWarnings(ctx, s.file, p.engine.warnings())
	case result.transient && !lasting, p.wanted == nil, !s.exists() && !p.worthStoring(result):
	default:
		result, err = p.publish(ctx, result)
	}
	if err == nil && result.State.State != step.Working {
		err = s.file.Sweep(ctx)
	}
	s.failed = err
	return result
}

func publishWarnings(ctx context.Context, file *store.File, warnings status.Warnings) error {
	next := warnings.In(file.Stored.Status)
	if slices.Equal(next.Warnings, file.Stored.Status.Warnings) {
		return nil
	}
	return file.Publish(ctx, next)
}

// worthStoring reports whether to create the Installation object for an installation that has none yet. A run with
// another cluster's file must not leave an Installation behind.
func (p *pass) worthStoring(result passResult) bool {
	return p.entry != nil && !p.wrongClusterFile && result.Phase != api.PhaseUninstalled
}

// publish stores the status. If only the progress has changed, it does so at most once in progressInterval. If only the
// commit has changed, it waits until announceAt, so that installations with real work go first.
func (p *pass) publish(ctx context.Context, result passResult) (passResult, error) {
	file := p.stored.file
	next := p.status(result.State)
	last := file.Stored.Status
	var due time.Time
	if result.State.State == step.Working && next.Phase == last.Phase {
		due = p.memory.published.Add(progressInterval)
	} else if next.Commit != last.Commit {
		last.Commit = next.Commit
		if equality.Semantic.DeepEqual(next, last) {
			due = p.announceAt
		}
	}
	if p.engine.Now().Before(due) {
		result.Outcome = result.WakeBy(due)
		return result, nil
	}
	p.memory.published = p.engine.Now()
	return result, file.Publish(ctx, next)
}

func (p *pass) report(state status.State) status.Report {
	installation := *p.stored.file.Stored
	installation.Status = p.status(state)
	if p.entry != nil {
		installation.Spec.Product = p.entry.Spec.Product
	}
	return status.ReportOf(&installation)
}

func (p *pass) emit(event status.Event, phase api.Phase) {
	p.memory.announced = ""
	event.Report = p.report(status.State{Phase: phase})
	p.engine.Observe(event)
}

// announce emits an event for work that is about to keep the pass busy. It does not announce the same work twice in a
// row.
func (p *pass) announce(what string) {
	p.activity = what
	if what != p.memory.announced {
		p.memory.announced = what
		p.engine.Observe(status.Event{Kind: status.StepBegan, Report: p.report(status.Of(step.Is(step.Working, "%s", what)))})
	}
}
