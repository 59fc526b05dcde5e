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

// progressInterval is the least time between two statuses that differ only in how far a step has come.
const progressInterval = 2 * time.Second

// reporter is what a loop keeps for its statuses.
type reporter struct {
	last      status.Report
	published time.Time
	// hopsDone counts the upgrades since the installation was last at rest.
	hopsDone int
	redactor status.Redactor
	// values are those of valuesFrom, as last read.
	values []render.Layer
	// helmChecked is the commit at which Helm's own record was last looked for.
	helmChecked *Wanted
}

// redactor returns one that knows every release that a message could be about.
func (p *pass) redactor() *status.Redactor {
	r := &p.loop.reporter
	releases := []*render.Release{p.Record.Installed, p.Record.Target, p.loop.course.checked}
	if p.outlook.Plan != nil {
		for _, hop := range p.outlook.Plan.Hops {
			releases = append(releases, hop.Release)
		}
	}
	if p.outlook.Planner != nil {
		r.values = p.outlook.Planner.ValuesFrom
	}
	r.redactor.Know(releases, r.values)
	return &r.redactor
}

func (p *pass) hide(text string) string { return p.redactor().Hide(text) }

func (p *pass) status(standing status.Standing) api.InstallationStatus {
	l := p.loop
	stored := l.state.file.Stored
	if p.entry != nil && stored.UID == "" {
		stored.Spec.Product = p.entry.Spec.Product
	}
	standing.Warnings = p.Warnings
	return status.Build(status.Context{
		Stored: stored, Record: p.Record, Wanted: p.wanted, Desired: p.outlook.Desired, HopsDone: l.reporter.hopsDone,
		Git: l.engine.gitWarning.Load(), Hide: p.redactor().Hide, Now: p.Timer.Now(),
	}, standing)
}

// save stores the record in the midst of a pass. Outside a hop, the status stays as it is.
func (p *pass) save(ctx context.Context) error {
	if p.doing == "" {
		return p.store(ctx, p.loop.state.file.Stored.Status)
	}
	return p.store(ctx, p.status(status.Of(step.Is(step.Working, "%s", p.doing))))
}

func (p *pass) store(ctx context.Context, next api.InstallationStatus) error {
	l, s := p.loop, &p.loop.state
	if s.failed != nil {
		return s.failed
	}
	encoded, err := s.record.Encode()
	if err == nil {
		err = s.file.Save(ctx, store.Parts(encoded), next)
	}
	s.failed = err
	if err != nil {
		return err
	}
	s.record.MarkStored(encoded)
	l.reporter.published = p.Timer.Now()
	l.publishPosition()
	return nil
}

// conclude stores what the pass changed, and the status.
func (p *pass) conclude(ctx context.Context, v verdict) verdict {
	l, s := p.loop, &p.loop.state
	lasting := v.troubled && l.pace.last.troubled && p.Timer.Now().Sub(l.pace.troubledSince) > patience/4
	if lasting {
		v.Phase = api.PhaseBlocked
	}
	if v.Phase == api.PhaseReady {
		l.reporter.hopsDone = 0
	}
	stored := s.file.Stored
	var err error
	switch {
	case v.again, errors.Is(s.unusable, store.ErrNewer):
		return v
	case s.unusable == nil && !s.disputed && stored.Status.Record != nil && (s.record.Changed() || s.file.Incomplete()):
		err = p.store(ctx, p.status(v.Standing))
	case v.carried, s.disputed:
		v, err = p.publish(ctx, v)
	case p.wanted == nil && stored.UID != "": // For want of a commit to answer, nothing else changes.
		if next := status.WithGit(stored.Status, l.engine.gitWarning.Load()); !slices.Equal(next.Warnings, stored.Status.Warnings) {
			err = s.file.Publish(ctx, next)
		}
	case v.troubled && !lasting, p.wanted == nil, stored.UID == "" && !p.worthStoring(v):
	default:
		v, err = p.publish(ctx, v)
	}
	if err == nil && v.State != step.Working {
		err = s.file.Sweep(ctx)
	}
	s.failed = err
	return v
}

// worthStoring reports whether an installation that has no Installation yet gets one.
// Another cluster's file must leave none behind.
func (p *pass) worthStoring(v verdict) bool {
	return p.entry != nil && !p.misdirected && (!p.Entry.Absent || v.Phase != api.PhaseReady)
}

// publish stores the status. Mere progress is stored only now and then, and a mere commit after the others' work.
func (p *pass) publish(ctx context.Context, v verdict) (verdict, error) {
	file, reporter := p.loop.state.file, &p.loop.reporter
	next, last := p.status(v.Standing), file.Stored.Status
	var due time.Time
	if v.State == step.Working && next.Phase == last.Phase {
		due = reporter.published.Add(progressInterval)
	} else if next.Commit != last.Commit {
		last.Commit = next.Commit
		if equality.Semantic.DeepEqual(next, last) {
			due = p.announced
		}
	}
	if p.Timer.Now().Before(due) {
		v.Outcome = v.WakeBy(due)
		return v, nil
	}
	reporter.published = p.Timer.Now()
	return v, file.Publish(ctx, next)
}

func (p *pass) report(standing status.Standing) status.Report {
	installation := *p.loop.state.file.Stored
	installation.Status = p.status(standing)
	if p.entry != nil {
		installation.Spec.Product = p.entry.Spec.Product
	}
	return status.ReportOf(&installation)
}

func (p *pass) emit(event status.Event, standing status.Standing) {
	event.Report = p.report(standing)
	p.loop.engine.Observe(event)
}

func (p *pass) announce(what string) {
	p.doing = what
	p.emit(status.Event{Kind: status.StepBegan}, status.Of(step.Is(step.Working, "%s", what)))
}

// tell reports how a pass ended. The pass is nil if the Installation could not be read.
func (l *loop) tell(p *pass, v verdict) {
	if p == nil && l.state.file != nil {
		p = l.newPass()
	}
	report := status.Report{Name: l.name, Phase: api.PhaseFailed, Message: v.Message}
	if p != nil {
		report = p.report(v.Standing)
		if p.entry == nil && l.state.file.Stored.UID == "" {
			report.Phase = "" // It is neither wanted nor stored.
		}
	}
	l.reporter.last = report
	l.engine.Observe(status.Event{Kind: status.Stands, Report: report, Awaits: v.Awaits})
}
