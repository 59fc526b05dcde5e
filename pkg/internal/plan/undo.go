package plan

import (
	"slices"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// Obstacles are what keeps a hop from being undone. They are empty if the hop can be undone.
type Obstacles struct {
	// Actions names the job, patch and delete actions.
	Actions []string
	// Storage lists the CRDs whose storage version the hop changes.
	Storage []CRDChange
	// Unreadable is one of those CRDs whose earlier form does not list the new storage version. No downgradeTo
	// overrides this obstacle.
	Unreadable *CRDChange
}

// Any reports whether there is no way back.
func (o Obstacles) Any() bool { return len(o.Actions)+len(o.Storage) > 0 }

// Undo says whether the hop can go back to its start, once these writing actions have begun and these objects were
// applied. The downgradeTo argument is that field of the hop's release, as the newest commit has it.
func (h Hop) Undo(actions []string, applied []*object.Object, downgradeTo string) Obstacles {
	o := Obstacles{Actions: actions}
	for _, c := range CRDChanges(h.Previous, applied) {
		if c.Before.Storage == c.After.Storage {
			continue
		}
		o.Storage = append(o.Storage, c)
		if !slices.Contains(c.Before.Versions, c.After.Storage) {
			o.Unreadable = &c
		}
	}
	allowsDowngrade := func() bool { return downgradeTo != "" && catalog.Range(downgradeTo).Contains(h.From) }
	if o.Unreadable == nil && h.Kind == Upgrade && allowsDowngrade() {
		return Obstacles{}
	}
	return o
}

// Irreversible says what keeps the hop from being undone once its steps have all run. Both the review's hazard and the
// actions with when: [irreversible] are based on it.
func (h Hop) Irreversible(steps []Step) Obstacles {
	if !h.Upgrades() && h.Kind != Change {
		return Obstacles{}
	}
	var writing []string
	for _, s := range steps {
		for _, a := range s.Actions() {
			if catalog.Migrates(a) {
				writing = append(writing, a.Name)
			}
		}
	}
	return h.Undo(writing, h.Release.Objects(), h.Release.DowngradeTo)
}

// PointOfNoReturn returns the index of the first step that cannot be undone, or of the backup that guards that step. It
// returns -1 if there is no such step. A hook that is a Job or a Pod counts, as charts migrate data in such hooks.
func (h Hop) PointOfNoReturn(steps []Step) int {
	if !h.Upgrades() && h.Kind != Change {
		return -1
	}
	obstacles := h.Irreversible(steps)
	guardsOrWrites := func(a api.Action) bool {
		return slices.Contains(obstacles.Actions, a.Name) || (obstacles.Any() && catalog.RunsOn(a, catalog.Irreversible, h.Start()))
	}
	changesStorage := func(o *object.Object) bool {
		return slices.ContainsFunc(obstacles.Storage, func(c CRDChange) bool { return c.After.Object.ID == o.ID })
	}
	runs := func(hook render.Hook) bool { return hook.Object.ID.Runs() }
	return slices.IndexFunc(steps, func(s Step) bool {
		return slices.ContainsFunc(s.Actions(), guardsOrWrites) || slices.ContainsFunc(s.Objects, changesStorage) ||
			slices.ContainsFunc(s.Hooks, runs)
	})
}

// guard puts the actions with when: [irreversible] before all other steps, if the hop cannot be undone. Once such an
// action has finished, it also counts for any release that replaces the hop's release: a second backup would be of a
// product that is half migrated.
func (h Hop) guard(steps []Step) []Step {
	var guards []Step
	for _, a := range h.Release.Actions {
		if catalog.RunsOn(a, catalog.Irreversible, h.Start()) {
			guards = append(guards, Step{Key: Key{Kind: ActionStep, Name: a.Name}, From: h.Start(), Verb: Act, Action: a})
		}
	}
	if len(guards) == 0 || !h.Irreversible(steps).Any() {
		return steps
	}
	steps = slices.DeleteFunc(steps,
		func(s Step) bool { return slices.ContainsFunc(guards, func(g Step) bool { return g.Key == s.Key }) })
	return append(slices.DeleteFunc(guards, func(g Step) bool { return h.finishedByReplacedHop(g.Key) }), steps...)
}

// FromCluster reports whether a step of the hop is about one of the cluster's own components or actions.
func (h Hop) FromCluster(key Key) bool {
	if key.Kind == ActionStep {
		return slices.Contains(h.Release.FromCluster.Actions, key.Name)
	}
	return slices.Contains(h.Release.FromCluster.Components, key.Name)
}
