package engine

import (
	"cmp"
	"context"
	"slices"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/admit"
	"hopwise.dev/hopwise/pkg/internal/engine/drift"
	"hopwise.dev/hopwise/pkg/internal/engine/peers"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/status"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/engine/work"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// pass is one look at an installation. It lasts until there is something to wait for.
type pass struct {
	*work.Pass
	loop *loop
	// wanted is nil while there is no commit, and entry while that has none for the installation.
	wanted    *Wanted
	announced time.Time
	entry     *catalog.Entry
	access    record.Access
	// outlook is zero until the pass has planned.
	outlook *peers.Outlook
	// misdirected is set if the commit is read through another cluster's file.
	misdirected bool
	// doing names the work that the pass is at, for the status of a save. It is "" outside a hop.
	doing string
}

func (l *loop) newPass() *pass {
	e, s, latest := l.engine, &l.state, l.engine.latest.Load()
	p := &pass{loop: l, wanted: latest.Wanted, announced: latest.announced, entry: latest.Entry(l.name), outlook: &peers.Outlook{}}
	p.Pass = &work.Pass{
		Name: l.name, Record: s.record, Timer: &l.timer, Spec: s.file.Stored.Spec, Unattended: e.Unattended,
		Save: p.save, Announce: p.announce, Metrics: e.metrics(p.wanted),
		Observer: e.client, Offline: p.wanted == nil, DefaultSettle: e.Settle, Causes: l.causes,
		Hide: func(text string) string { return p.redactor().Secrets().Hide(text) },
	}
	switch {
	case p.wanted == nil, p.wanted.Err != nil, p.entry != nil && p.entry.Err != nil:
		p.access = s.record.Journal.Access
	case p.entry == nil:
		p.access = record.Access{Paused: true}
	default:
		p.access = record.Access{ServiceAccount: p.entry.Spec.ServiceAccount, Paused: p.entry.Spec.Paused}
	}
	if p.entry != nil {
		p.Entry, p.Calendar = p.entry.Spec, p.wanted.Cluster.Calendar
	}
	view := &l.executor.View
	view.Pass, view.Applier, view.Others = p.Pass, l.newApplier(p.access), e.board.Others(l.name, p.wanted)
	p.Client = view.Applier.Client
	return p
}

// run observes the cluster, takes the installation towards its target, and repairs what has drifted.
func (p *pass) run(ctx context.Context) verdict {
	if v, halted := p.halted(ctx); halted {
		p.loop.timer.Reset() // A step's time does not run while it cannot.
		p.loop.executor.CancelRuns()
		return v
	}
	survey, err := p.observe(ctx)
	if err == nil {
		survey, err = p.tidy(ctx, survey)
	}
	if err != nil {
		v := refusal(err)
		v.Outcome = v.Polled()
		return v
	}
	v := p.proceed(ctx)
	p.doing = ""
	p.Warnings.Add(p.Record.Journal.Unchecked...)
	if v.again || p.loop.state.failed != nil {
		return v
	}
	repair := p.repair(ctx, survey)
	if v.Phase == api.PhaseReady && p.wanted != nil {
		return p.atRest(ctx, v, repair)
	}
	p.Warnings.Add(repair.Warning)
	if repair.Err != nil {
		p.Warnings.Add("drift cannot be repaired: " + repair.Err.Error())
	}
	if v.Phase == api.PhaseWaiting {
		v = p.whileWaiting(ctx, v, repair)
	}
	v.Outcome = v.WakeBy(repair.Wake)
	return v
}

// halted gives the verdict for an installation that must not be written to.
func (p *pass) halted(ctx context.Context) (verdict, bool) {
	state := &p.loop.state
	if state.unusable != nil {
		v := refusal(state.unusable)
		v.Outcome = v.Polled()
		return v, true
	}
	if p.entry != nil {
		if outcome, err := admit.ClusterFile(p.Pass, p.wanted, p.loop.executor.Others); err != nil {
			return refusal(err), true
		} else if !outcome.Done() {
			p.misdirected = true
			return stands(outcome), true
		}
	}
	p.Record.SetAccess(p.access)
	if !p.Spec.Paused && !p.access.Paused {
		return verdict{}, p.entry == nil && state.file.Stored.UID == ""
	}
	if hop := p.Record.Journal.Hop; hop != nil && p.wanted != nil {
		hop.SetStopped(true)
	}
	_ = p.plan(ctx) // For the status's target and path alone.
	switch {
	case p.entry == nil && p.wanted != nil && p.wanted.Err == nil:
		return p.dropped(), true
	case p.Spec.Paused:
		return stands(step.Is(step.Held, "paused; to go on: hopwise resume %s", p.Name).For(step.AwaitsResume)), true
	case p.entry != nil:
		return stands(step.Is(step.Held, "paused; to go on, take paused out of the cluster file").For(step.AwaitsResume)), true
	}
	return p.unchanged(), true
}

func (p *pass) dropped() verdict {
	if p.Record.Release() == nil {
		return stands(step.Is(step.Done, "not installed"))
	}
	p.Warnings.Add("it is not in the cluster file, and is left running; to uninstall it, list it with absent: true")
	if p.Record.Journal.Hop != nil {
		return stands(step.Is(step.Held, "it left the cluster file in mid-hop; to go on, list it again").For(step.AwaitsCommit))
	}
	return stands(step.Outcome{})
}

// unchanged leaves the status as it is, for want of a commit to answer.
func (p *pass) unchanged() verdict {
	last := p.loop.state.file.Stored.Status
	p.Warnings.Add(last.Warnings...)
	outcome := step.Outcome{Message: last.Message, Units: last.Units, Approvals: last.Approvals, Awaits: step.Awaited(last.WaitingFor)}
	v := verdict{Standing: status.Standing{Phase: last.Phase, Outcome: outcome}}
	if last.Degraded {
		v.Installed = api.PhaseDegraded
	}
	return v
}

// plan takes the installation's outlook, if the commit has an entry for it.
func (p *pass) plan(ctx context.Context) error {
	if p.entry == nil {
		return nil
	}
	outlook, err := p.loop.engine.board.Own(ctx, p.Name, p.wanted)
	if err != nil {
		return err
	}
	p.outlook = outlook
	if cluster.Transient(outlook.Err) {
		p.loop.engine.board.Expire(p.Name)
	}
	if outlook.Plan != nil {
		p.Target = outlook.Plan.To
	}
	return nil
}

// observe plans, and holds the record against the cluster. An error means that the record must not be acted on.
func (p *pass) observe(ctx context.Context) (drift.Survey, error) {
	l := p.loop
	if release := p.Record.Release(); release != nil && !l.state.recordChecked {
		l.executor.Warm(ctx, release.Objects()) // The lists load while the plan is made.
	}
	if err := p.plan(ctx); err != nil {
		return drift.Survey{}, err
	}
	survey := l.repairer.Survey(ctx, !l.state.recordChecked)
	l.state.recordChecked = survey.Disagreement == nil
	if disputed := survey.Disagreement != nil && !cluster.Transient(survey.Disagreement); disputed != l.state.disputed {
		l.state.disputed = disputed
		l.publishPosition()
		return survey, cmp.Or(p.plan(ctx), survey.Disagreement)
	}
	return survey, survey.Disagreement
}

// tidy finishes what earlier passes have left, whatever the commit wants. It returns how the objects then stand.
func (p *pass) tidy(ctx context.Context, survey drift.Survey) (drift.Survey, error) {
	l := p.loop
	survey.Note(p.Record)
	if err := p.spendApprovals(ctx); err != nil {
		return survey, err
	}
	toRepair, err := l.repairer.TakeOver(ctx)
	survey.Changed = append(survey.Changed, toRepair...)
	if err != nil {
		return survey, err
	}
	if err := cmp.Or(l.executor.Report(ctx), l.executor.NoteJobs(ctx)); err != nil && !cluster.Transient(err) {
		p.Warnings.Add(err.Error())
	}
	if next := p.outlook.Plan; next != nil && len(next.Hops) > 0 && p.Record.Journal.Hop == nil {
		if repair := l.repairer.Repair(ctx, survey.Copies(next.Hops[0].Release)); cluster.Transient(repair.Err) {
			return survey, repair.Err
		}
	}
	return survey, l.state.failed
}

// spendApprovals takes those that were used out of the spec, so that they do not approve a later hop.
func (p *pass) spendApprovals(ctx context.Context) error {
	used := func(given string) bool {
		return slices.ContainsFunc(p.Record.Journal.Spent, func(id string) bool { return plan.Approves([]string{given}, id) })
	}
	if slices.ContainsFunc(p.Spec.Approved, used) {
		if err := p.save(ctx); err != nil {
			return err
		}
		stored, err := p.loop.engine.store.Steer(ctx, p.Name, func(i *api.Installation) error {
			i.Spec.Approved = append([]string(nil), slices.DeleteFunc(i.Spec.Approved, used)...)
			return nil
		})
		if err != nil {
			return err
		}
		p.loop.state.file.Follow(stored)
		p.Spec.Approved = stored.Spec.Approved
	}
	p.Record.ForgetSpent()
	return nil
}

// repair leaves alone a product that is being uninstalled.
func (p *pass) repair(ctx context.Context, survey drift.Survey) drift.Repair {
	if hop := p.Record.Journal.Hop; hop != nil && hop.Kind == plan.Uninstall && len(hop.Steps) > 0 {
		return drift.Repair{}
	}
	repair := p.loop.repairer.Repair(ctx, survey.Changed)
	repair.Err = cmp.Or(repair.Err, survey.Err)
	if repair.Err != nil {
		repair.Wake = step.Outcome{Wake: repair.Wake}.WakeBy(p.Timer.Now().Add(2 * time.Second)).Wake
	}
	return repair
}
