package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/decide"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/approval"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// historyRetryDelay is how long to wait before the history of git is asked for again.
const historyRetryDelay = 30 * time.Second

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

// grantFromGit notes which change a new line of the cluster file is for. While the history of git cannot be read, it notes
// nothing, and warns.
func (p *pass) grantFromGit(ctx context.Context, line approval.Line) {
	grant := approval.Grant{Line: line, InGit: true}
	history := &p.memory.history
	if p.mayNeed(grant) {
		if !p.engine.Now().Before(history.retryAt) {
			grant.Change, history.err = p.changeBehind(ctx, line)
			history.retryAt = time.Time{}
			if history.err != nil {
				history.retryAt = p.engine.Now().Add(historyRetryDelay)
			}
		}
		if history.err != nil {
			p.work.Warnings.Add(fmt.Sprintf("%s does not count until the commit that added it can be read: %v", line, history.err))
			p.historyDue = history.retryAt
			return
		}
		p.lastTry = nil
	}
	p.work.Record.Grant(grant)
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

// changeBehind returns what the commit that added a line to git asks of this cluster. It returns nil if that commit asks
// for nothing that the line could approve. Where git has no such commit, the files that are read now stand for it.
func (p *pass) changeBehind(ctx context.Context, line approval.Line) (*approval.Change, error) {
	read := func(files fs.FS) *Wanted {
		earlier := &Wanted{Repository: catalog.Open(files)}
		earlier.Cluster, earlier.Err = earlier.Repository.Cluster(p.wanted.Cluster.Name)
		return earlier
	}
	hasLine := func(files fs.FS) (has, known bool) {
		earlier := read(files)
		entry := earlier.Entry(p.work.Name)
		if entry == nil {
			names, _ := earlier.Repository.ClusterNames()
			return false, earlier.Err == nil || !slices.Contains(names, p.wanted.Cluster.Name)
		}
		return slices.Contains(entry.Spec.Approved, string(line)), entry.Err == nil
	}
	desired := p.planned.Desired
	var files fs.FS
	if p.wanted.Oldest != nil {
		var release func()
		var err error
		if files, release, err = p.wanted.Oldest(ctx, hasLine); errors.Is(err, fs.ErrNotExist) {
			return nil, nil // The line is too old to count.
		} else if err != nil {
			return nil, err
		}
		defer release()
	}
	var change *approval.Change
	var err error
	if files != nil {
		earlier := read(files)
		var planner plan.Planner
		planner, err = p.engine.Planner(ctx, earlier, earlier.Entry(p.work.Name))
		planner.Earlier = desired.Planner.Earlier // An unchanged chart stays as it was rendered.
		desired = decide.Desired{Planner: &planner}
	}
	if err == nil {
		change, err = p.changeAskedBy(desired.From(p.work.Record.Installed), line)
	}
	if cluster.Transient(err) {
		return nil, err
	}
	return change, nil // A commit that cannot be rendered asks for nothing.
}

// changeAskedBy returns what a commit asks for at a line's version, or nil if it does not ask for that version.
func (p *pass) changeAskedBy(planner *plan.Planner, line approval.Line) (*approval.Change, error) {
	r := p.work.Record
	at := line.Version()
	if planner.Entry.Spec.Absent && line.Name() != approval.Adopt {
		return &approval.Change{Uninstall: true}, nil
	}
	target, err := planner.Target(r.Version())
	order := target.Version.Compare(at)
	if !planner.Entry.Spec.Absent && (err != nil || order < 0 || (order > 0 && line.Name() == approval.Downgrade)) {
		return nil, err
	}
	release := r.Release()
	if product, _ := planner.Product(); product != nil && product.Release(at) != nil {
		release, err = planner.Render(product.Release(at))
	}
	if release == nil || !release.Scope.Version.Equal(at) {
		return nil, err
	}
	earlier := record.Objects(r.Inventory.Sorted())
	for _, hop := range p.hopsAhead() {
		if hop.To.Compare(at) < 0 {
			earlier = append(earlier, hop.Release.Objects()...)
		}
	}
	return approval.ChangeOf(line.Name(), release, earlier), nil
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
