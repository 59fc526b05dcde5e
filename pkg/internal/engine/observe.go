package engine

import (
	"cmp"
	"context"
	"slices"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/admit"
	"hopwise.dev/hopwise/pkg/internal/engine/drift"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
	"hopwise.dev/hopwise/pkg/internal/plan"
)

// bindClusterFile binds the record to the commit's cluster file, unless that file belongs to another cluster.
func (p *pass) bindClusterFile() error {
	if p.entry == nil || p.engine.Unattended {
		return nil
	}
	r := p.work.Record
	approved := p.work.Spec.Approved
	result := admit.ClusterFile(admit.Facts{Name: p.work.Name, Record: r, ApprovedInSpec: approved, Others: p.view.Others}, p.wanted)
	if result.Refused != nil {
		return result.Refused
	}
	if result.Spends != "" {
		r.Spend(result.Spends, approved)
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
		p.work.Target = result.Plan.To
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
	if err := p.spendApprovals(ctx); err != nil {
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
	if next := p.planned.Plan; next != nil && len(next.Hops) > 0 && p.work.Record.Journal.Hop == nil {
		if repair := p.repairer.Repair(ctx, survey.Copies(next.Hops[0].Release)); cluster.Transient(repair.Err) {
			return survey, repair.Err
		}
	}
	return survey, p.stored.failed
}

// spendApprovals takes the used approvals out of the spec, so that they do not approve a later hop.
func (p *pass) spendApprovals(ctx context.Context) error {
	used := func(given string) bool {
		return slices.ContainsFunc(p.work.Record.Journal.Spent, func(id string) bool { return plan.Approves([]string{given}, id) })
	}
	if slices.ContainsFunc(p.work.Spec.Approved, used) {
		if err := p.save(ctx); err != nil {
			return err
		}
		stored, err := p.engine.store.Steer(ctx, p.work.Name, func(i *api.Installation) error {
			i.Spec.Approved = append([]string(nil), slices.DeleteFunc(i.Spec.Approved, used)...)
			return nil
		})
		if err != nil {
			return err
		}
		p.stored.file.Refresh(stored)
		p.work.Spec.Approved = stored.Spec.Approved
	}
	p.work.Record.ForgetSpent()
	return nil
}
