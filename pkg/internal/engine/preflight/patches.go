package preflight

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/engine/action"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/parallel"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

func (h *HopCheck) dryRunPatches(ctx context.Context) error {
	redefined := map[string]int{} // By name alone, as a selector may lack its group.
	for kind, step := range h.redefined {
		redefined[kind.Kind] = step
	}
	var errs []error
	for i, s := range h.Steps {
		if s.Action.Patch == nil && s.Action.Delete == nil {
			continue
		}
		filled, err := h.Release.Fill(ctx, s.Action, render.Moment{From: s.From})
		if err != nil {
			return err
		}
		sel := plan.Selector(filled, h.Release.Scope.Namespace)
		at, changes := redefined[sel.Kind]
		redefinedEarlier := changes && at < i
		if redefinedEarlier || h.touchedBefore(ctx, i, object.ID{Kind: sel.Kind}, true) {
			continue
		}
		selected, err := action.Select(ctx, h.Applier.Client, sel, h.Vars)
		// What an earlier component applies, or its controllers make, cannot be foreseen.
		unmatched := err == nil && len(selected) == 0 && !filled.Optional
		isNotApproval := func(s plan.Step) bool { return s.Action.Approval == "" }
		if unmatched && !slices.ContainsFunc(h.Steps[:i], isNotApproval) {
			err = action.Unmatched(sel)
		}
		if err == nil && s.Action.Patch != nil {
			err = h.dryRunPatch(ctx, i, selected)
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", s.Key, err))
		}
	}
	return refusal(errs...)
}

func (h *HopCheck) dryRunPatch(ctx context.Context, step int, selected []*unstructured.Unstructured) error {
	written := map[object.ID]bool{}
	for _, c := range h.changes {
		written[c.Object.ID] = c.step < step
	}
	var open []int
	for i, u := range selected {
		if !written[object.IDOf(u)] {
			open = append(open, i)
		}
	}
	errs := make([]error, len(selected))
	err := parallel.Each(ctx, h.Applier.Client.Concurrency, open, func(ctx context.Context, i int) error {
		_, errs[i] = action.Patch(ctx, h.Applier.Client, h.Release, h.Steps[step].Action,
			render.Moment{From: h.Steps[step].From}, selected[i], true)
		return nil
	})
	for i, u := range selected {
		errs[i] = h.realRefusal(ctx, errs[i], step, object.IDOf(u))
		if errs[i] != nil {
			errs[i] = fmt.Errorf("%s: %w", object.IDOf(u), errs[i])
		}
	}
	return refusal(append(errs, err)...)
}
