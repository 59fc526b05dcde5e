package plan

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// irreversibleSteps returns the test for a step that cannot be undone. A hook that is a Job or a Pod is such a step, as
// charts migrate data in such hooks.
func (h Hop) irreversibleSteps(steps []Step) func(Step) bool {
	obstacles := h.Irreversible(steps)
	writes := func(a api.Action) bool {
		return slices.Contains(obstacles.Actions, a.Name) || (h.Kind == Uninstall && catalog.Migrates(a) && !catalog.BacksUp(a))
	}
	changesStorage := func(o *object.Object) bool {
		return slices.ContainsFunc(obstacles.Storage, func(c CRDChange) bool { return c.After.Object.ID == o.ID })
	}
	runs := func(hook render.Hook) bool { return hook.Object.ID.Runs() }
	return func(s Step) bool {
		return slices.ContainsFunc(s.Actions(), writes) || slices.ContainsFunc(s.Objects, changesStorage) ||
			slices.ContainsFunc(s.Hooks, runs)
	}
}

// PointOfNoReturn returns the index of an upgrade's or a change's first step that cannot be undone, or of the backup that
// guards that step. It returns -1 if there is no such step.
func (h Hop) PointOfNoReturn(steps []Step) int {
	irreversible := h.irreversibleSteps(steps)
	if (!h.Upgrades() && h.Kind != Change) || !slices.ContainsFunc(steps, irreversible) {
		return -1
	}
	return slices.IndexFunc(steps, func(s Step) bool { return s.Guards || irreversible(s) })
}

// guard adds the actions with when: [irreversible] to a hop that has a point of no return. They come as early as they can,
// but after every approval and wait before that point, so that the backup is fresh.
//
// Once such an action has guarded a step, it also counts for any release that replaces the hop's release: a second backup
// would be of a product that is half migrated.
func (h Hop) guard(ctx context.Context, steps []Step) []Step {
	var guards []Step
	for _, a := range h.Release.Actions {
		if catalog.RunsOn(a, catalog.Irreversible, h.Start()) {
			guards = append(guards, Step{Key: Key{Kind: ActionStep, Name: a.Name}, From: h.Start(), Verb: Act, Action: a, Guards: true})
		}
	}
	if len(guards) == 0 || !h.MayBackUp() {
		return steps
	}
	irreversible := h.irreversibleSteps(steps)
	lost := h.dataAtRisk(ctx)
	for i, s := range steps {
		steps[i].Guarded = irreversible(s) || slices.ContainsFunc(s.Objects, func(o *object.Object) bool { return lost.Has(o.ID) })
	}
	isGuarded := func(s Step) bool { return s.Guarded }
	onlyPruneIsGuarded := !slices.ContainsFunc(steps, isGuarded)
	if onlyPruneIsGuarded && len(lost) == 0 {
		return steps
	}
	steps = slices.DeleteFunc(steps, func(s Step) bool {
		return slices.ContainsFunc(guards, func(g Step) bool { return g.Key == s.Key })
	})
	at := len(steps)
	if !onlyPruneIsGuarded {
		at = max(slices.IndexFunc(steps, isGuarded), 0)
		for at > 0 && !steps[at-1].waits() {
			at--
		}
	}
	return slices.Insert(steps, at, slices.DeleteFunc(guards, func(g Step) bool { return h.finishedByReplacedHop(g.Key) })...)
}

// MayBackUp reports whether the hop is of a kind that runs the actions with when: [irreversible].
func (h Hop) MayBackUp() bool {
	return h.Upgrades() || h.Kind == Change || h.Kind == Downgrade || h.Kind == Uninstall
}

// HasBackup reports whether a release has an action with when: [irreversible], for a hop from a version.
func HasBackup(release *render.Release, from version.Version) bool {
	return slices.ContainsFunc(release.Actions, func(a api.Action) bool { return catalog.RunsOn(a, catalog.Irreversible, from) })
}

// waits reports whether the step waits for a person, a condition or a span of time.
func (s Step) waits() bool {
	return slices.ContainsFunc(s.Actions(), func(a api.Action) bool { return a.Approval != "" || a.Wait != nil || a.Verify != nil })
}

// dataAtRisk returns the objects by whose deletion or change the hop may delete data or a custom resource, or have an
// operator migrate data.
func (h Hop) dataAtRisk(ctx context.Context) sets.Set[object.ID] {
	lost := sets.New(h.Loses...)
	if h.Previous == nil {
		return lost
	}
	staying := map[object.ID]*object.Object{}
	for _, o := range h.Release.Objects() {
		staying[o.ID] = o
	}
	for _, o := range h.Previous.Objects() {
		if next := staying[o.ID]; next != nil && h.Kind != Uninstall {
			if DeletesClaimsByScale(h.Release, o, next) || respecifiesData(o, next) {
				lost.Insert(o.ID)
			}
			continue
		}
		if !o.ID.Custom() && !o.ID.HoldsData() && o.ID.GroupKind() != object.StatefulSet {
			continue
		}
		// A rule that needs the cluster counts as no rule here.
		policy, _ := rules.For(ctx, h.Release.Rules, o, h.Vars())
		before, _ := rules.For(ctx, h.Previous.Rules, o, h.Vars())
		fate := rules.FateOf(rules.Leaving{
			Rule: policy.Prune, EarlierRule: before.Prune, Uninstall: h.Kind == Uninstall,
			States: []*unstructured.Unstructured{o.Content()}, Holdings: rules.Declared(o),
		})
		if fate.Kept == "" && (o.ID.Custom() || len(fate.Takes) > 0) {
			lost.Insert(o.ID)
		}
	}
	return lost
}

// respecifiesData reports whether a custom resource that holds data, such as a database, gets another spec. Only its
// operator knows whether that can be undone.
func respecifiesData(before, after *object.Object) bool {
	return after.ID.Custom() && !object.SameSpec(before, after) && rules.IsData(after.Content())
}

// DeletesClaimsByScale reports whether a release takes pods from a StatefulSet whose retention policy then deletes their
// claims. before is nil for a new object.
func DeletesClaimsByScale(release *render.Release, before, after *object.Object) bool {
	if before == nil || after.ID.GroupKind() != object.StatefulSet || before.Hash == after.Hash {
		return false
	}
	wasFirst, wasEnd := object.Ordinals(before.Content())
	first, end := object.Ordinals(after.Content())
	losesPods := first > wasFirst || end < wasEnd
	return losesPods && object.DeletesClaimsWhen(after.Content(), "whenScaled") && !Scaled(release)[after.ID]
}
