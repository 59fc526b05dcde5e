package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/approval"
)

// noteApprovals works out which change each new approval is for, and spends the approvals whose change is done or
// reverted.
func (p *pass) noteApprovals(ctx context.Context) {
	r := p.work.Record
	for _, line := range r.NoteListed(p.work.Spec.Approved, false) {
		r.Grant(approval.Grant{Line: line, Shown: cmp.Or(line.Tag(), p.shownFor(line))})
	}
	if !p.knowsPath() {
		return
	}
	// Until an adoption, neither the objects nor the path are known.
	awaitsAdoption := r.Release() == nil && p.work.Entry.Adopt != ""
	for _, line := range r.NoteListed(p.work.Entry.Approved, true) {
		if !awaitsAdoption || line.Name() == approval.Adopt {
			p.grantFromGit(ctx, line)
		}
	}
	r.Spend(func(g approval.Grant) bool { return !p.mayNeed(g) })
}

// shownFor returns the digest of what the stored status shows for an approval, or "". It serves a line that a person has
// put into the spec by hand.
func (p *pass) shownFor(line approval.Line) string {
	for _, remedy := range p.stored.file.Stored.Status.Remedies {
		if remedy.Shown != "" && line.Is(remedy.Command[len(remedy.Command)-1]) {
			return remedy.Shown
		}
	}
	return ""
}

// knowsPath reports whether the commit says what is still to be done. A commit that cannot be used spends no approval.
func (p *pass) knowsPath() bool { return p.planned.Plan != nil && p.planned.Plan.Err() == nil }

// hopsAhead returns the hop under way, and the hops after it.
func (p *pass) hopsAhead() []plan.Hop {
	if p.work.Record.Journal.Hop == nil {
		return p.planned.Plan.Hops
	}
	return append([]plan.Hop{p.work.Record.UnderWay()}, p.planned.Plan.Hops...)
}

// mayNeed reports whether something is still to be done that an approval could be for.
func (p *pass) mayNeed(g approval.Grant) bool {
	r := p.work.Record
	at := g.Line.Version()
	name := g.Line.Name()
	hops := p.hopsAhead()
	adopted, _ := version.Parse(p.work.Entry.Adopt)
	switch {
	case !g.InGit && g.Shown == "" && r.Target != nil && r.Target.Declares(name): // A release may use one of Hopwise's names.
		return true
	case strings.HasPrefix(name, approval.MoveTo): // The record follows the commit's file by now.
		return false
	case name == approval.Adopt:
		return r.Installed == nil && at.Equal(adopted)
	case g.Change != nil && g.Change.Uninstall != p.work.Entry.Absent:
		return false
	case name == approval.Downgrade:
		return slices.ContainsFunc(hops, func(hop plan.Hop) bool { return hop.Kind == plan.Downgrade && hop.To.Equal(at) })
	case slices.ContainsFunc(hops, func(hop plan.Hop) bool { return hop.Release.Scope.Version.Equal(at) }):
		return true
	case len(hops) == 0: // What an earlier hop has kept may yet be pruned, and the units that it left behind may yet catch up.
		catchesUp := name == approval.OutsideWindow && len(r.Inventory.Lagging) > 0
		return (name == approval.Prune || catchesUp) && at.Equal(r.Version())
	}
	// A cluster that comes late to a change may make it in a hop to another version.
	onTheWay := r.Version().Compare(at) <= 0 && (p.work.Entry.Absent || at.Compare(p.planned.Plan.To) <= 0)
	return g.InGit && onTheWay && (name == approval.Prune || name == approval.Data)
}

// retireApprovals is called at the end of a pass. It spends an approval that is asked for though it was given, as it was
// given for another change. At rest, it spends all that are left.
func (p *pass) retireApprovals(ctx context.Context, result passResult) passResult {
	if !p.knowsPath() || p.lastTry != nil || result.transient {
		return result
	}
	atRest := result.Phase.AtRest() || result.Phase == api.PhaseDegraded
	p.work.Record.Spend(func(g approval.Grant) bool {
		askedAgain := slices.ContainsFunc(result.Remedies, func(remedy problem.Remedy) bool {
			return remedy.Shown != "" && g.Line.Is(remedy.Command[len(remedy.Command)-1])
		})
		if askedAgain && !g.InGit && g.Shown == "" {
			p.work.Warnings.Add(g.Line.ID() + " was given while the status showed no digest of its change, and did not count; " +
				"if that happens again, let Hopwise update the CRD of Installations, or give it in git")
		}
		return atRest || askedAgain
	})
	if err := p.removeSpent(ctx); err != nil {
		return refusal(err).polled()
	}
	return result
}

// removeSpent takes the spent approvals out of the spec, so that they do not approve a later hop.
func (p *pass) removeSpent(ctx context.Context) error {
	r := p.work.Record
	if slices.ContainsFunc(p.work.Spec.Approved, r.IsSpent) {
		// What has used an approval is stored before the approval goes. An installation with no record has used none.
		if p.stored.file.Stored.Status.Record != nil {
			if err := p.save(ctx); err != nil {
				return err
			}
		}
		stored, err := p.engine.store.Steer(ctx, p.work.Name, func(i *api.Installation) error {
			i.Spec.Approved = append([]string(nil), slices.DeleteFunc(i.Spec.Approved, r.IsSpent)...)
			return nil
		})
		if err != nil {
			return err
		}
		// The pass has not acted on what a person has changed meanwhile, so its status must not say that it has.
		if stored.Generation == p.stored.file.Stored.Generation+1 {
			p.stored.file.Refresh(stored)
		}
		p.work.Spec.Approved = slices.DeleteFunc(slices.Clone(p.work.Spec.Approved), r.IsSpent)
	}
	r.ForgetSpent()
	return nil
}
