package engine

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/admit"
	"hopwise.dev/hopwise/pkg/internal/engine/decide"
	"hopwise.dev/hopwise/pkg/internal/engine/status"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/approval"
)

// Preview is what a run would do for one installation. It decides and admits as a run does, on a record that is never stored.
type Preview struct {
	Name string
	// Plan starts with the hop under way, if there is one. If Plan is nil, Err says why.
	Plan *plan.Plan
	Err  error

	pass *pass
	// refusal is the error behind Err. It still has its reason and its remedies, and its secrets are not hidden.
	refusal error
	// adopts is set if the plan starts from an adoption that is still to be made.
	adopts bool
}

// Preview plans from the cluster's own record, or from what an adopt would find.
func (e *Engine) Preview(ctx context.Context, wanted Wanted) ([]Preview, error) {
	if err := e.open(ctx, &wanted); err != nil {
		return nil, err
	}
	loops, err := e.selected(&wanted)
	var previews []Preview
	for _, l := range loops {
		if wanted.Entry(l.name) == nil {
			continue
		}
		p := Preview{Name: l.name, pass: l.newPass()}
		recorded := p.pass.work.Record.Installed != nil
		p.Plan, p.refusal = p.pass.preview(ctx)
		if p.refusal != nil {
			if len(problem.Summarize(p.refusal).Approvals) > 0 && !l.memory.stored.exists() {
				p.refusal = problem.New(p.refusal, problem.Edit("approve needs the Installation, which apply or the agent creates as it refuses this"))
			}
			p.Err = errors.New(p.pass.hide(p.refusal.Error()))
		}
		p.adopts = !recorded && p.pass.work.Record.Installed != nil
		previews = append(previews, p)
	}
	return previews, err
}

func (p *pass) preview(ctx context.Context) (*plan.Plan, error) {
	if err := p.mayPreview(ctx); err != nil {
		return nil, err
	}
	p.noteApprovals(ctx)
	awaitsAdoption := p.work.Record.Installed == nil && p.work.Entry.Adopt != ""
	if p.work.Record.Journal.Hop != nil || awaitsAdoption {
		if err := p.previewCourse(ctx); err != nil {
			return nil, err
		}
	}
	later := p.planned.Plan
	if p.work.Record.Journal.Hop == nil || later == nil {
		return later, p.planned.Err
	}
	underWay := p.work.Record.UnderWay()
	if underWay.Kind != plan.Rollback {
		underWay.Reason = "it is under way"
	}
	return &plan.Plan{
		Name: p.work.Name, Product: later.Product, From: underWay.From, To: later.To, Final: later.Final, Warnings: later.Warnings,
		Hops: append([]plan.Hop{underWay}, later.Hops...),
	}, nil
}

// mayPreview returns the refusals that a real run would give before it makes any decision.
func (p *pass) mayPreview(ctx context.Context) error {
	if p.stored.unusable != nil {
		return p.stored.unusable
	}
	if err := p.bindClusterFile(); err != nil {
		return err
	}
	survey, err := p.observe(ctx)
	if survey.Disagreement == nil {
		return err
	}
	// A preview holds no lease, so an agent may have changed the record since it was read.
	if latest, failed := p.engine.store.Get(ctx, p.work.Name); failed != nil || p.stored.file.Refresh(latest) {
		return cmp.Or(failed, err)
	}
	p.stored.contradicted = false
	p.publishPosition()
	return p.plan(ctx)
}

// previewCourse applies an adoption, or what the commit does to the hop under way.
func (p *pass) previewCourse(ctx context.Context) error {
	d, facts, err := p.decide(ctx)
	if err != nil {
		return err
	}
	if d.Kind == decide.Adopt {
		d.Else = &decide.Decision{Kind: decide.Rest} // Check takes the first hop through the gates later.
	}
	admission := admit.Admit(ctx, facts, d)
	p.memory.checked = admission.Result.Checked
	switch gate := admission.Result; {
	case gate.Refused != nil:
		return gate.Refused
	case !gate.Wait.Done():
		return errors.New(gate.Wait.Message)
	case admission.Decision.Kind == decide.Refuse:
		return admission.Decision.Refusal()
	}
	p.apply(admission)
	p.publishPosition()
	err = p.plan(ctx)
	p.noteApprovals(ctx)
	return err
}

// AdoptionDiffers reports whether Err lists the fields that an adoption would change.
func (p Preview) AdoptionDiffers() bool {
	return slices.ContainsFunc(problem.Summarize(p.refusal).Approvals, func(id string) bool { return path.Base(id) == approval.Adopt })
}

// Check takes the next hop through the gates. The report's phase is Ready if the gates would let the hop start, or if
// there is no hop. For a product that is not installed yet, the phase is Pending in place of Ready.
func (p Preview) Check(ctx context.Context) status.Report {
	result := p.check(ctx)
	if result.transient {
		result.Phase = api.PhaseBlocked
	}
	if result.Done() && p.pass.work.Record.Installed == nil && len(p.Plan.Hops) > 0 {
		result.Phase = api.PhasePending
	}
	if p.adopts && result.Done() {
		result.Message = "it would be adopted at " + p.pass.work.Record.Version().String() + "; then " + result.Message
	}
	return p.pass.report(result.State)
}

func (p Preview) check(ctx context.Context) passResult {
	if p.refusal != nil {
		return refusal(p.refusal)
	}
	pass := p.pass
	pass.work.Warnings.Add(p.Plan.Warnings...)
	if len(p.Plan.Hops) == 0 {
		return resultOf(step.Is(step.Done, "nothing to do"))
	}
	d, facts, err := pass.decide(ctx)
	if err != nil {
		return refusal(err)
	}
	hop := pass.work.Record.Journal.Hop
	if d.Kind == decide.Adopt {
		d = *d.Else
	}
	if d.Kind == decide.AwaitRetry || (hop != nil && hop.Failed) {
		pass.work.Warnings.Add("this hop has failed before; see hopwise status")
	}
	if d.Kind == decide.AwaitRetry {
		d = *d.Else
	}
	if hop != nil {
		d = decide.Decision{Kind: decide.Continue, Plan: p.Plan}
	}
	if pass.work.Spec.Paused || pass.work.Entry.Paused {
		pass.work.Warnings.Add("it is paused, so apply would not go on")
	}
	facts.FreshPlan = true
	var warnings []string
	for gate := range admit.Results(ctx, facts, d) {
		pass.memory.checked = cmp.Or(gate.Checked, pass.memory.checked)
		switch {
		case gate.Refused != nil:
			return refusal(gate.Refused)
		case gate.Wait.Awaits == step.AwaitsProduct: // The answers would change once the other product has moved.
			return resultOf(step.Is(step.Done, "the path holds; the rest is checked after %s", gate.Wait.Message))
		case gate.Wait.Message != "":
			warnings = append(warnings, "apply would wait: "+gate.Wait.Message)
		}
		warnings = append(warnings, gate.Warnings...)
	}
	notes, err := pass.changes.Notes(ctx, p.Plan.Hops[0])
	if err != nil {
		return refusal(err)
	}
	pass.work.Warnings.Add(append(warnings, terminal.Few(notes, 20)...)...)
	return resultOf(step.Is(step.Done, "%s passes its preflight", p.Plan.Hops[0]))
}
