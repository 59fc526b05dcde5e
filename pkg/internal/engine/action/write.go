package action

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/rollout"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/engine/work"
	"hopwise.dev/hopwise/pkg/internal/kube/workload"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/parallel"
	"hopwise.dev/hopwise/pkg/internal/plan"
)

// write runs a patch or delete.
func (c call) write(ctx context.Context) (step.Outcome, error) {
	sel := plan.Selector(c.action, c.Hop.Release.Scope.Namespace)
	s := c.Progress.Steps[c.key]
	if s == nil || s.Hash != object.DigestOf(sel) {
		var err error
		if s, err = c.choose(ctx, sel); err != nil {
			return step.Outcome{}, err
		}
	}
	if c.action.Rollout != nil && !c.Hop.Fresh() {
		return c.rollOut(ctx, s, sel.Namespace == "*")
	}
	return c.writeAll(ctx, s)
}

// choose selects the targets and records them. If a fix has changed the selector, the targets that were already written
// stay in the record.
func (c call) choose(ctx context.Context, sel api.Selector) (*record.Step, error) {
	selected, err := Select(ctx, c.Pass.Client, sel, c.vars())
	if err != nil {
		return nil, err
	}
	if len(selected) == 0 && !c.action.Optional && c.Progress.Steps[c.key] == nil {
		return nil, Unmatched(sel)
	}
	if spec := c.action.Rollout; spec != nil {
		rollout.Sort(selected, cmp.Or(spec.Order, "name"), func(u *unstructured.Unstructured) (string, map[string]string) {
			return rollout.UnitName(object.IDOf(u), sel.Namespace == "*"), u.GetLabels()
		})
	}
	var targets []record.Target
	if earlier := c.Progress.Steps[c.key]; earlier != nil {
		targets = slices.DeleteFunc(slices.Clone(earlier.Targets), func(t record.Target) bool {
			return !t.Done && t.Before == "" && c.Progress.Steps[c.key.For(t.ID)] == nil
		})
	}
	kept := len(targets)
	atOnce := c.action.Rollout == nil || c.Hop.Fresh()
	scope := workload.Scope(idsOf(selected))
	for _, u := range selected {
		if slices.ContainsFunc(targets[:kept], func(t record.Target) bool { return t.UID == u.GetUID() }) {
			continue
		}
		target := record.Target{ID: object.IDOf(u), Version: u.GroupVersionKind().Version, UID: u.GetUID()}
		if atOnce {
			if err := c.noteBaseline(ctx, &target, u, scope); err != nil {
				return nil, err
			}
		}
		targets = append(targets, target)
	}
	s := c.Begin(c.key)
	s.Choose(object.DigestOf(sel), targets)
	if atOnce {
		c.noteWrites(s.Targets)
	}
	return s, c.Pass.Save(ctx)
}

// noteWrites records the consequences of writing the targets. The record must be saved before they are written.
func (c call) noteWrites(targets []record.Target) {
	for _, t := range targets {
		c.Progress.MarkIrreversible(c.action.Name)
		c.Pass.Record.Inventory.Disturb(t.ID)
		if t.KeepsPods() || t.GroupKind() == object.Pod {
			c.Progress.MarkRestarts()
		}
	}
}

func (c call) writeAll(ctx context.Context, s *record.Step) (step.Outcome, error) {
	if slices.ContainsFunc(s.Targets, func(t record.Target) bool { return !t.Done }) {
		defer c.Pass.Wrote()
	}
	if outcome, err := c.awaitConsentFor(ctx, c.action.Patch, s.Targets); !outcome.Done() || err != nil {
		return outcome, err
	}
	if c.action.Patch == nil {
		return c.eachTarget(ctx, s, c.delete)
	}
	outcome, err := c.patchAll(ctx, s)
	if !outcome.Done() || err != nil {
		return outcome, err
	}
	return c.oldPodsGone(ctx, s)
}

// eachTarget works on the targets that are not done, in parallel.
func (c call) eachTarget(
	ctx context.Context, s *record.Step, do func(context.Context, *record.Target) (step.Outcome, error),
) (step.Outcome, error) {
	var open []int
	for i, t := range s.Targets {
		if !t.Done {
			open = append(open, i)
		}
	}
	outcomes := make([]step.Outcome, len(s.Targets))
	err := parallel.Each(ctx, c.Pass.Client.Concurrency, open, func(ctx context.Context, i int) error {
		outcomes[i] = work.OutcomeFromError(do(ctx, &s.Targets[i])).In(s.Targets[i].String())
		if outcomes[i].Done() {
			s.Targets[i].Finish()
		}
		return nil
	})
	var all step.Outcome
	for _, i := range open {
		all = all.And(outcomes[i])
	}
	return all, err
}

// read returns a target's live object. It returns nil if that object is gone, even if another object now has its name.
func (r Runner) read(ctx context.Context, t record.Target) (*unstructured.Unstructured, error) {
	u, err := r.Pass.Client.Read(ctx, t.ID, t.Version)
	if u != nil && u.GetUID() != t.UID {
		return nil, err
	}
	return u, err
}
