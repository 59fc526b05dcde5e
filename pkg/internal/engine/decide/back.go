package decide

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// whyNoUndo says why the hop under way cannot go back to its start, or returns nil if it can.
func (s situation) whyNoUndo() error {
	if s.Installed == nil {
		return errors.New("a first install has nothing to go back to")
	}
	hop := s.UnderWay()
	downgradeTo := s.Target.DowngradeTo
	if product, _ := s.desired.Planner.Product(); product != nil {
		downgradeTo = product.DowngradeTo(hop.To, downgradeTo) // A newer commit may have widened downgradeTo.
	}
	var actions []string
	if s.hop.Barrier() != "" {
		actions = append(actions, s.hop.Barrier())
	}
	obstacles := hop.Undo(actions, record.Objects(s.Inventory.Sorted()), downgradeTo)
	stored := func(c plan.CRDChange) string {
		return fmt.Sprintf("%s is now stored as %s", c.After.Kind.Kind, c.After.Storage)
	}
	var cause string
	switch {
	case !obstacles.Any():
		return nil
	case obstacles.Unreadable != nil:
		return fmt.Errorf("it cannot go back: %s, which %s does not list", stored(*obstacles.Unreadable), hop.From)
	case len(obstacles.Actions) > 0:
		cause = "the action " + obstacles.Actions[0] + " has begun"
	default:
		cause = stored(obstacles.Storage[0])
	}
	if hop.Kind != plan.Upgrade {
		return fmt.Errorf("it cannot go back: %s", cause)
	}
	return fmt.Errorf("it cannot go back: %s, and the downgradeTo of %s does not allow %s", cause, hop.To, hop.From)
}

// turnBack returns to the start of the hop, if that is allowed and the target can be reached from there.
func (s situation) turnBack(ctx context.Context, target plan.Target) Decision {
	err := s.whyNoUndo()
	if err == nil {
		if _, err = s.inquiry.plan(s.Installed); err == nil {
			return s.rollBack("the target is now " + target.Version.String())
		}
		err = fmt.Errorf("going back would lead nowhere: %w", err)
	}
	if s.hop.Kind != plan.Upgrade || target.Floating {
		return s.goOn(ctx).remark(err.Error())
	}
	remedy := fmt.Sprintf("to finish it, set the version to %s or higher", s.hop.To)
	if s.withdrawalReason() != "" {
		remedy = s.describeWaysOut(ctx)
	}
	return refuse(fmt.Errorf("the target is now %s, but %s is under way, and %w", target.Version, s.hop, err), remedy)
}

func (s situation) rollBack(why string) Decision {
	start := s.Version()
	if s.hop.Kind == plan.Upgrade && !s.hop.Failed {
		why += ", so the hop to " + s.hop.To.String() + " is undone"
	}
	repeats := s.Journal.Repeats
	if s.hop.Barrier() != "" { // Only downgradeTo allows this.
		repeats = fmt.Sprintf("%s was undone after the action %s had begun; "+
			"as after a downgrade, its actions will run again with the next upgrade",
			s.hop, s.hop.Barrier())
	}
	hop := plan.Hop{
		Kind: plan.Rollback, From: start, To: start, Reason: why,
		Release: s.Installed, Previous: s.Installed, Undoes: s.touchedComponents(),
	}
	if jobs := s.hooksNotUndone(); len(jobs) > 0 {
		repeats = strings.TrimSpace(fmt.Sprintf("%s\n%s had run the hooks %s, and %s has no rollback hook to undo what they did",
			repeats, s.hop, strings.Join(jobs, ", "), start))
	}
	d := take(RollBack, hop)
	d.repeats = repeats
	return d
}

// touchedComponents returns the installed components that the hop under way has begun to change.
func (s situation) touchedComponents() []string {
	if s.hop.Kind == plan.Uninstall {
		return nil
	}
	names := slices.Clone(s.hop.Undoes)
	for key := range s.hop.Steps {
		before, after := s.componentsOf(key)
		if before != nil && (key.Kind == plan.HooksStep || plan.Digest(before.Objects) != plan.Digest(after.Objects)) {
			names = append(names, before.Name)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// componentsOf returns the component that a step is about, in the installed release and in the hop's release. before
// may be nil.
func (s situation) componentsOf(key plan.Key) (before, after *render.Component) {
	at := slices.IndexFunc(s.Target.Components, func(c render.Component) bool { return c.Name == key.Name })
	if at < 0 || (key.Kind != plan.HooksStep && !key.Step().Applies()) {
		return nil, nil
	}
	return plan.Counterpart(s.Installed, s.Target.Components[at]), &s.Target.Components[at]
}

// hooksNotUndone names the Jobs and Pods that the hop has run as hooks, for the components that have no rollback hook.
func (s situation) hooksNotUndone() (names []string) {
	undoes := func(h render.Hook) bool {
		return slices.Contains(h.Events, "pre-rollback") || slices.Contains(h.Events, "post-rollback")
	}
	for key, progress := range s.hop.Steps {
		if key.Kind != plan.HooksStep || len(progress.Targets) == 0 {
			continue
		}
		createdJobOrPod := progress.Targets[0].Runs() && progress.Targets[0].UID != ""
		if !createdJobOrPod {
			continue
		}
		if before, _ := s.componentsOf(key); before == nil || !slices.ContainsFunc(before.Hooks, undoes) {
			names = append(names, progress.Targets[0].String())
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// onFailure rolls back a hop that is failing, if the entry asks for that and it is safe.
func (s situation) onFailure() Decision {
	hop := s.hop
	goOn := Decision{Kind: Continue}
	if failing := s.Failure != "" || hop.Failed; failing && (hop.Kind == plan.Upgrade || hop.Kind == plan.Change) {
		goOn.mayRevert = !hop.Pruning() && s.whyNoUndo() == nil
	}
	// A change that began as a rollback has nothing better to go back to.
	undoing := hop.Kind == plan.Rollback || (hop.Kind == plan.Change && s.Journal.RolledBack != nil)
	wantsRollback := s.Failure != "" && s.entry.Spec.OnFailure == "rollback"
	keepsRelease := hop.Kind == plan.CatchUp || hop.Kind == plan.Refresh
	switch {
	case !wantsRollback || undoing || keepsRelease:
		return goOn
	case hop.Pruning():
		return goOn.remark("no rollback, as the release is healthy, and only its prune is left")
	}
	if err := s.whyNoUndo(); err != nil {
		return goOn.remark("no rollback, as " + err.Error())
	}
	d := s.rollBack(hop.String() + " failed")
	d.failure = &record.Failure{
		Inputs: s.Target.Inputs, Retry: s.Retry,
		Message: fmt.Sprintf("%s failed, and was rolled back: %s%s", hop, s.Failure, hop.DescribeCompleted()),
	}
	return d
}
