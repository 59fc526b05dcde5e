package decide

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// inMidHop compares the hop under way with the commit, and decides what to do.
func (s situation) inMidHop(ctx context.Context) Decision {
	if err := s.desired.From(s.Target).SameProduct(); err != nil {
		return refuse(err)
	}
	if s.hop.Kind == plan.Uninstall || s.entry.Spec.Absent {
		return s.uninstall()
	}
	target, err := s.target(s.desired.From(s.Installed))
	if err != nil {
		return refuse(err)
	}
	hop := s.hop
	switch order := target.Version.Compare(hop.To); {
	case hop.Kind == plan.Downgrade && target.Version.Compare(hop.From) >= 0, hop.Kind == plan.Upgrade && order < 0:
		return s.turnBack(ctx, target)
	case order < 0 && hop.Kind == plan.Install:
		refusal := refuse(fmt.Errorf("the target is now %s, but %s is under way", target.Version, hop),
			fmt.Sprintf("to finish the install, set the version to %s or higher", hop.To))
		return s.replace(ctx, target.Release, refusal)
	case order > 0 && hop.Kind != plan.Downgrade && target.Release != nil:
		return s.replace(ctx, target.Release, s.goOn(ctx))
	}
	return s.goOn(ctx)
}

// target resolves the entry's version, which may name either end of the hop even if the catalog no longer has that
// release.
func (s situation) target(planner *plan.Planner) (plan.Target, error) {
	target, err := planner.Target(s.hop.To)
	if err != nil && !s.hop.From.IsZero() {
		if start, failed := planner.Target(s.hop.From); failed == nil {
			return start, nil
		}
	}
	return target, err
}

// release returns the catalog's release for a version, or nil.
func (s situation) release(v version.Version) *catalog.Release {
	if product, _ := s.desired.Planner.Product(); product != nil {
		return product.Release(v)
	}
	return nil
}

// withdrawalReason returns why the release that the hop is going to was withdrawn, or "".
func (s situation) withdrawalReason() string {
	if release := s.release(s.hop.To); release != nil && !s.hop.To.Equal(s.hop.From) {
		return release.Spec.Withdrawn
	}
	return ""
}

// goOn is the decision where the hop keeps its version.
func (s situation) goOn(ctx context.Context) Decision {
	if why := s.withdrawalReason(); why != "" {
		return refuse(fmt.Errorf("%s is under way, but %s is withdrawn: %s", s.hop, s.hop.To, why), s.describeWaysOut(ctx))
	}
	if d := s.retarget(s.Installed, s.release(s.hop.To)); d.Kind != Continue {
		return d
	}
	return s.onFailure()
}

// describeWaysOut says how a person can leave a hop whose release is withdrawn.
func (s situation) describeWaysOut(ctx context.Context) string {
	way := "to go on, set the version to a higher release"
	if starts := s.startVersions(); len(starts) > 0 {
		var names []string
		for _, v := range starts {
			names = append(names, v.String())
		}
		way += " that can be reached from " + strings.Join(names, " and from ")
	}
	for _, key := range s.begunSteps(ctx) {
		way += ", and that has the " + key.String()
	}
	if s.whyNoUndo() == nil {
		way += fmt.Sprintf("; or to %s, to go back", s.hop.From)
	}
	return way
}

// retarget renders the hop's release again from the newest commit, so that a fix takes effect.
func (s situation) retarget(from *render.Release, release *catalog.Release) Decision {
	hop := s.UnderWay()
	unchanged := Decision{Kind: Continue}
	// These kinds of hop bring nothing from git, so they finish as they are, unless they need a fix.
	restores := hop.Kind == plan.CatchUp || hop.Kind == plan.Rollback || hop.Kind == plan.Refresh
	if release == nil || (restores && !s.hop.Failed) {
		return unchanged
	}
	rendered, err := s.inquiry.rendering(from, release)
	if err != nil {
		return refuse(err)
	}
	failedBefore := s.Journal.RolledBack != nil && rendered.Inputs == s.Journal.RolledBack.Inputs
	if rendered.Inputs == hop.Release.Inputs || failedBefore {
		return unchanged
	}
	if hop.Kind == plan.Change && rendered.Inputs == s.Installed.Inputs && s.whyNoUndo() == nil {
		return s.rollBack("the change was reverted")
	}
	hop.Release = rendered
	if restores {
		hop.Kind = plan.Change
	}
	d := take(Retarget, hop)
	d.Repairs = s.hop.Failed
	d.Else = &unchanged
	return d
}

// uninstall decides where the entry says absent, or said so when the hop under way began.
func (s situation) uninstall() Decision {
	from := cmp.Or(s.Installed, s.Target)
	switch {
	case s.hop.Kind != plan.Uninstall:
		p, err := s.inquiry.plan(from)
		if err != nil {
			return refuse(err)
		}
		return Decision{Kind: Interrupt, Plan: p}
	case !s.entry.Spec.Absent && (s.Installed != nil || s.Journal.Interrupted != nil):
		return s.cancelUninstall()
	}
	if d := s.retarget(from, s.release(s.hop.From)); d.Kind == Retarget {
		return d
	}
	return Decision{Kind: Continue} // The uninstall can use the recorded release.
}

func (s situation) cancelUninstall() Decision {
	interrupted := s.Journal.Interrupted
	var obstacle error
	if interrupted == nil {
		obstacle = s.whyNoUndo()
	} else if s.hop.Barrier() != "" {
		obstacle = fmt.Errorf("it cannot go back: the action %s has begun", s.hop.Barrier())
	}
	switch {
	case obstacle != nil:
		return refuse(fmt.Errorf("the uninstall is under way, and %w", obstacle),
			"to finish it, set absent: true again; it can then be installed anew")
	case interrupted != nil:
		return take(Resume, interrupted.Planned(s.Installed))
	}
	return s.rollBack("the uninstall was called off")
}
