package engine

import (
	"cmp"
	"context"

	"hopwise.dev/hopwise/pkg/internal/engine/admit"
	"hopwise.dev/hopwise/pkg/internal/engine/drift"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// bindClusterFile binds the record to the commit's cluster file, unless that file belongs to another cluster.
func (p *pass) bindClusterFile() error {
	if p.entry == nil || p.engine.Unattended {
		return nil
	}
	r := p.work.Record
	facts := admit.Facts{Name: p.work.Name, Record: r, ApprovedInSpec: p.work.Spec.Approved, Others: p.view.Others}
	if err := admit.ClusterFile(facts, p.wanted).Refused; err != nil {
		return err
	}
	r.BindTo(p.wanted.Cluster.Name)
	return nil
}

// plan fetches the installation's PlanResult, if the commit has an entry for the installation.
func (p *pass) plan(ctx context.Context) error {
	if p.entry == nil {
		return nil
	}
	result, err := p.engine.registry.Own(ctx, p.work.Name, p.wanted)
	if err != nil {
		return err
	}
	p.planned = result
	if result.Plan != nil {
		p.work.Final = result.Plan.Final
	}
	return nil
}

// observe plans, and compares the record with the cluster. An error means that the record must not be acted on.
func (p *pass) observe(ctx context.Context) (drift.Survey, error) {
	s := p.stored
	if release := s.record.Release(); release != nil && !s.recordChecked {
		p.view.Warm(ctx, release.Objects()) // The lists load while the plan is made.
	}
	if err := p.plan(ctx); err != nil {
		return drift.Survey{}, err
	}
	// The cluster may have been restored while this process ran, so a commit that starts a hop has the record checked too.
	startsHop := s.record.Journal.Hop == nil && p.planned.Plan != nil && len(p.planned.Plan.Hops) > 0
	survey := p.checker.Survey(ctx, !s.recordChecked || (p.newCommit && startsHop))
	s.recordChecked = survey.Disagreement == nil
	disagreement := problem.Because(problem.RecordOutdated, survey.Disagreement)
	if contradicted := disagreement != nil && !cluster.Transient(disagreement); contradicted != s.contradicted {
		s.contradicted = contradicted
		p.publishPosition()
		return survey, cmp.Or(p.plan(ctx), disagreement)
	}
	return survey, disagreement
}

// finishEarlierWork finishes what earlier passes have left, whatever the commit wants. It returns the survey, with any
// objects that now need repair added.
func (p *pass) finishEarlierWork(ctx context.Context, survey drift.Survey) (drift.Survey, error) {
	survey.Note(p.work.Record)
	p.noteApprovals(ctx)
	if err := p.removeSpent(ctx); err != nil {
		return survey, err
	}
	toRepair, err := p.repairer.TakeOver(ctx)
	survey.Changed = append(survey.Changed, toRepair...)
	if err != nil {
		return survey, err
	}
	if err := cmp.Or(p.writer.Report(ctx), p.writer.NoteJobs(ctx)); err != nil && !cluster.Transient(err) {
		p.work.Warnings.Add(err.Error())
	}
	if next, found := p.nextToWrite(); found {
		if repair := p.repairer.Repair(ctx, survey.Urgent(next)); cluster.Transient(repair.Err) {
			return survey, repair.Err
		}
	}
	return survey, p.stored.failed
}

// nextToWrite returns the release of the hop under way, or else of the next hop. An uninstall under way writes none.
func (p *pass) nextToWrite() (release *render.Release, found bool) {
	if hop := p.work.Record.Journal.Hop; hop != nil {
		return p.work.Record.Target, hop.Kind != plan.Uninstall
	}
	if next := p.planned.Plan; next != nil && len(next.Hops) > 0 {
		return next.Hops[0].Release, true
	}
	return nil, false
}
