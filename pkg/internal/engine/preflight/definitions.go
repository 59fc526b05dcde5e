package preflight

import (
	"context"
	"fmt"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"hopwise.dev/hopwise/pkg/internal/engine/action"
	"hopwise.dev/hopwise/pkg/internal/engine/peers"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/kube/applier"
	"hopwise.dev/hopwise/pkg/internal/kube/livecrd"
	"hopwise.dev/hopwise/pkg/internal/model/crd"
	"hopwise.dev/hopwise/pkg/internal/model/expr"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/parallel"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/changeset"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// definitions checks each CRD that changes against the objects that exist. If an earlier action may migrate the
// objects, the check is left to the CRD's own step.
func (h *HopCheck) definitions(ctx context.Context) error {
	changes := slices.DeleteFunc(slices.Clone(h.changes), func(c change) bool {
		return c.Object.ID.GroupKind() != object.CRD || h.touchedBefore(ctx, c.step, c.Object.ID, false)
	})
	listings := sync.OnceValue(h.Others.CRDs)
	errs, err := parallel.Map(ctx, h.Applier.Client.Concurrency, changes, func(ctx context.Context, c change) (error, error) {
		return h.definition(ctx, c, listings()[c.Object.ID]), nil
	})
	return refusal(append(errs, err)...)
}

func (h *HopCheck) definition(ctx context.Context, c change, listings []peers.Listing) error {
	if len(listings) == 0 && h.updates[c.Object.ID].fitsObjects {
		return nil
	}
	next := crd.Read(c.Object)
	if len(listings) == 0 && livecrd.KeepsShape(ctx, h.Applier.Cache, next) && h.hasNone(ctx, next.Kind) {
		return nil
	}
	live, err := livecrd.Read(ctx, h.Applier.Observer, c.Object.ID)
	if live == nil {
		return err
	}
	if err := livecrd.CheckShape(ctx, h.Applier.Observer, *live, next); err != nil || h.AcceptsLoss {
		return err
	}
	ofOthers := h.checkListings(ctx, h.Hop, listings, *live, next)
	if h.touchedBefore(ctx, c.step, object.ID{Kind: live.Kind.Kind}, true) {
		return ofOthers
	}
	return refusal(CheckObjects(ctx, h.Applier, h.Record, h.Hop, h.ChangeSet.Departures, *live, next), ofOthers)
}

// hasNone reports whether a kind is served, and is known to have no object.
func (h *HopCheck) hasNone(ctx context.Context, kind schema.GroupKind) bool {
	resource, err := h.Applier.Observer.Resource(ctx, kind.WithVersion(""), "")
	if err != nil {
		return false
	}
	list, err := resource.List(ctx, metav1.ListOptions{Limit: 1})
	return err == nil && len(list.Items) == 0 && list.GetContinue() == ""
}

// CheckObjects refuses a CRD that would harm the objects that outlast a hop.
func CheckObjects(
	ctx context.Context, a *applier.Applier, r *record.Record, hop plan.Hop, departures []changeset.Departure, live, next crd.Definition,
) error {
	return action.AllowLoss(livecrd.CheckObjects(ctx, a.Observer, live, next, futures(r, hop, departures)), a.Installation, hop)
}

// storageVersions checks each storageVersion action, unless an earlier step could change the result.
func (h *HopCheck) storageVersions(ctx context.Context) error {
	for i, s := range h.Steps {
		if s.Action.StorageVersion == nil ||
			slices.ContainsFunc(h.Steps[:i], func(s plan.Step) bool { return s.Verb != plan.Act || s.Writes() }) {
			continue
		}
		filled, err := h.Release.Fill(ctx, s.Action, render.Moment{From: s.From})
		if err != nil {
			return err
		}
		definitions, err := action.Storing(ctx, h.Applier.Client, filled, h.Vars)
		if err == nil && !h.AcceptsLoss {
			err = action.AllowLoss(action.CheckStorage(ctx, h.Applier.Observer, definitions, filled.StorageVersion.To),
				h.Applier.Installation, h.Hop)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", s.Key, err)
		}
	}
	return nil
}

// futures returns a function that says what the hop does to an object. An object is assumed to stay as it is, unless
// the hop is sure to write it or to prune it.
func futures(r *record.Record, hop plan.Hop, departures []changeset.Departure) func(object.ID) livecrd.Future {
	known := map[object.ID]livecrd.Future{}
	for _, c := range hop.Release.Components {
		for _, entry := range r.Inventory.Entries(c.Objects) {
			mayLag := c.Rollout != nil && c.Rollout.MaxLag != nil &&
				(c.Rollout.Select == nil || expr.MayMatch(*c.Rollout.Select, entry.Object.ID))
			if !mayLag {
				known[entry.Object.ID] = livecrd.Rewritten
			}
		}
	}
	for _, departure := range departures {
		if id := departure.Object.ID; r.Inventory.Get(id).State != record.Kept && departure.Fate.Certain() {
			known[id] = livecrd.Pruned
		}
	}
	return func(id object.ID) livecrd.Future { return known[id] }
}

// touchedBefore reports whether an action before the step at an index may write an object, or any object of its kind if
// id has no name. If countJobs is set, a Job or a hook counts as writing every object.
func (h *HopCheck) touchedBefore(ctx context.Context, at int, id object.ID, countJobs bool) bool {
	return slices.ContainsFunc(h.Steps[:at], func(s plan.Step) bool {
		if !s.Writes() || s.Action.Job != "" {
			return countJobs && (s.Writes() || s.Verb == plan.RunHooks)
		}
		filled, _ := h.Release.Fill(ctx, s.Action, render.Moment{From: s.From})
		sel := plan.Selector(filled, h.Release.Scope.Namespace)
		if id.Namespace == "" {
			sel.Namespace = ""
		}
		return sel.Kind == id.Kind && (id.Name == "" || expr.MayMatch(sel, id))
	})
}
