package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/admit"
	"hopwise.dev/hopwise/pkg/internal/engine/decide"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/status"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/plan"
)

// Preview is what a run would do for one installation. It decides and admits as a run does, on a record that is never stored.
type Preview struct {
	Name string
	// Plan starts with the hop under way, if there is one. It is nil where Err says why.
	Plan *plan.Plan
	Err  error

	pass *pass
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
		recorded := p.pass.Record.Installed != nil
		p.Plan, p.Err = p.pass.preview(ctx)
		if p.Err != nil {
			hidden := errors.New(p.pass.hide(p.Err.Error()))
			if approvable, ok := errors.AsType[step.Approvable](p.Err); ok {
				if l.state.file.Stored.UID == "" {
					hidden = fmt.Errorf("%w\napprove needs the Installation, which apply or the agent creates as it refuses this", hidden)
				}
				hidden = step.Approvable{ID: approvable.ID, Err: hidden}
			}
			p.Err = hidden
		}
		p.adopts = !recorded && p.pass.Record.Installed != nil
		previews = append(previews, p)
	}
	return previews, err
}

func (p *pass) preview(ctx context.Context) (*plan.Plan, error) {
	if err := p.mayPreview(ctx); err != nil {
		return nil, err
	}
	if p.Record.Journal.Hop != nil || p.Record.Installed == nil && p.Entry.Adopt != "" {
		if err := p.previewCourse(ctx); err != nil {
			return nil, err
		}
	}
	onward := p.outlook.Plan
	if p.Record.Journal.Hop == nil || onward == nil {
		return onward, p.outlook.Err
	}
	under := p.Record.UnderWay()
	if under.Kind != plan.Rollback {
		under.Reason = "it is under way"
	}
	return &plan.Plan{
		Name: p.Name, Product: onward.Product, From: under.From, To: onward.To, Final: onward.Final, Warnings: onward.Warnings,
		Hops: append([]plan.Hop{under}, onward.Hops...),
	}, nil
}

// mayPreview refuses what a run would before any decision.
func (p *pass) mayPreview(ctx context.Context) error {
	l := p.loop
	if l.state.unusable != nil {
		return l.state.unusable
	}
	if outcome, err := admit.ClusterFile(p.Pass, p.wanted, l.executor.Others); !outcome.Done() || err != nil {
		return cmp.Or(err, errors.New(outcome.Message))
	}
	survey, err := p.observe(ctx)
	if survey.Disagreement == nil {
		return err
	}
	// With no lease, an agent may have moved on since the record was read.
	if latest, failed := l.engine.store.Get(ctx, p.Name); failed != nil || l.state.file.Follow(latest) {
		return cmp.Or(failed, err)
	}
	l.state.disputed = false
	l.publishPosition()
	return p.plan(ctx)
}

// previewCourse applies an adoption, or what the commit does to the hop under way.
func (p *pass) previewCourse(ctx context.Context) error {
	gates, d, err := p.decide(ctx)
	if err != nil {
		return err
	}
	if d.Kind == decide.Adopt {
		d.Else = &decide.Decision{Kind: decide.Rest} // The first hop is for Check.
	}
	ruling := gates.Admit(ctx, d)
	p.loop.course.checked = ruling.Checked
	switch {
	case ruling.Refused != nil:
		return ruling.Refused
	case !ruling.Wait.Done():
		return errors.New(ruling.Wait.Message)
	case ruling.Kind == decide.Refuse:
		return ruling.Refusal()
	}
	ruling.Apply(p.Record, record.Origin{Commit: p.wanted.Commit, Now: p.Timer.Now()})
	p.loop.publishPosition()
	return p.plan(ctx)
}

// AdoptionDiffers reports whether Err lists the fields that an adoption would change.
func (p Preview) AdoptionDiffers() bool {
	approvable, ok := errors.AsType[step.Approvable](p.Err)
	return ok && path.Base(approvable.ID) == plan.ApproveAdoption
}

// Check takes the next hop through the gates. The report's phase is Ready if they would let it start, or
// there is none. For a product that is not installed it is then Pending.
func (p Preview) Check(ctx context.Context) status.Report {
	v := p.check(ctx)
	if v.troubled {
		v.Phase = api.PhaseBlocked
	}
	if v.Done() && p.pass.Record.Installed == nil && len(p.Plan.Hops) > 0 {
		v.Phase = api.PhasePending
	}
	if p.adopts && v.Done() {
		v.Message = "it would be adopted at " + p.pass.Record.Version().String() + "; then " + v.Message
	}
	return p.pass.report(v.Standing)
}

func (p Preview) check(ctx context.Context) verdict {
	if p.Err != nil {
		return refusal(p.Err)
	}
	pass := p.pass
	pass.Warnings.Add(p.Plan.Warnings...)
	if len(p.Plan.Hops) == 0 {
		return stands(step.Is(step.Done, "nothing to do"))
	}
	gates, d, err := pass.decide(ctx)
	if err != nil {
		return refusal(err)
	}
	hop := pass.Record.Journal.Hop
	if d.Kind == decide.Adopt {
		d = *d.Else
	}
	if d.Kind == decide.StayBack || hop != nil && hop.Failed {
		pass.Warnings.Add("this hop has failed before; see hopwise status")
	}
	if d.Kind == decide.StayBack {
		d = *d.Else
	}
	if hop != nil {
		d = decide.Decision{Kind: decide.Continue, Plan: p.Plan}
	}
	if pass.Spec.Paused || pass.Entry.Paused {
		pass.Warnings.Add("it is paused, so apply would not go on")
	}
	gates.Fresh = true
	ruling := gates.Try(ctx, d)
	pass.loop.course.checked = ruling.Checked
	switch {
	case ruling.Refused != nil:
		return refusal(ruling.Refused)
	case !ruling.Wait.Done(): // The answers would change once the other product has moved.
		return stands(step.Is(step.Done, "the path holds; the rest is checked after %s", ruling.Wait.Message))
	}
	pass.Warnings.Add(ruling.Notes...)
	return stands(step.Is(step.Done, "%s passes its preflight", p.Plan.Hops[0]))
}
