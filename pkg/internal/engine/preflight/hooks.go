package preflight

import (
	"context"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/engine/action"
	"hopwise.dev/hopwise/pkg/internal/kube/applier"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/parallel"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// hooks returns the hooks that the hop runs, each with the index of its step.
func (h *HopCheck) hooks() (all []change) {
	for i, s := range h.Steps {
		for _, hook := range s.Hooks {
			all = append(all, change{applier.Change{Object: hook.Object}, i})
		}
	}
	return all
}

// checkHooks refuses a hook that would replace someone else's object.
func (h *HopCheck) checkHooks(ctx context.Context) error {
	named := slices.DeleteFunc(h.hooks(), func(c change) bool { return c.Object.ID.Name == "" })
	if len(named) == 0 {
		return nil
	}
	var ids []object.ID
	for _, c := range named {
		ids = append(ids, c.Object.ID)
	}
	found, err := h.Applier.Observer.Probe(ctx, ids)
	errs := []error{err}
	for _, c := range named {
		if live := found[c.Object.ID]; live != nil && err == nil {
			errs = append(errs, action.MayReplace(h.Applier.Installation, h.Inventory, c.Object, live))
			delete(found, c.Object.ID)
		}
	}
	return refusal(errs...)
}

// dryRunHooks finds what is wrong with a hook itself. Whatever else the server says may change once earlier steps have run.
func (h *HopCheck) dryRunHooks(ctx context.Context) error {
	var objects []*object.Object
	for _, c := range h.hooks() {
		objects = append(objects, c.Object)
	}
	return h.tryAnew(ctx, objects)
}

// dryRunJobs finds what is wrong with the actions' Jobs themselves, and with the objects that come with them.
func (h *HopCheck) dryRunJobs(ctx context.Context) error {
	var objects []*object.Object
	for _, s := range h.Steps {
		for _, a := range s.Actions() {
			if a.Job == "" {
				continue
			}
			own, err := h.Release.File(ctx, a, render.Moment{From: s.From})
			if err != nil && a.Name == s.Action.Name { // A unit's Job may need its unit.
				return err
			}
			objects = append(objects, own...)
		}
	}
	return h.tryAnew(ctx, objects)
}

func (h *HopCheck) tryAnew(ctx context.Context, objects []*object.Object) error {
	errs, err := parallel.Map(ctx, h.Applier.Client.Concurrency, objects, func(ctx context.Context, o *object.Object) (error, error) {
		if policy, err := rules.For(ctx, h.Release.Rules, o, h.Vars); err != nil || policy.NoDryRun {
			return err, nil
		}
		if _, later := h.redefined[o.ID.GroupKind()]; later {
			return nil, nil
		}
		return explainFor(o, h.Applier.TryAnew(ctx, o)), nil
	})
	return refusal(append(errs, err)...)
}
