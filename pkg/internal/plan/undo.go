package plan

import (
	"fmt"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan/route"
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
	if o.Unreadable == nil && h.Kind == Upgrade && catalog.AllowsDowngrade(downgradeTo, h.From) {
		return Obstacles{}
	}
	return o
}

// Irreversible says what keeps the hop from being undone once its steps have all run.
func (h Hop) Irreversible(steps []Step) Obstacles {
	if !h.Upgrades() && h.Kind != Change {
		return Obstacles{}
	}
	var writing []string
	for _, s := range steps {
		for _, a := range s.Actions() {
			if catalog.Migrates(a) && !catalog.BacksUp(a) {
				writing = append(writing, a.Name)
			}
		}
	}
	return h.Undo(writing, h.Release.Objects(), h.Release.DowngradeTo)
}

// checkStorageOnWayDown refuses a downgrade that would change a CRD's storage version back.
func (h Hop) checkStorageOnWayDown() error {
	if h.Release == nil {
		return nil
	}
	for _, c := range CRDChanges(h.Previous, h.Release.Objects()) {
		if c.Before.Storage != c.After.Storage {
			return route.NoDowngrade(h.Unvouched, h.From, h.To,
				fmt.Sprintf("%s stores %s as %s, and %s as %s", h.From, c.After.Kind.Kind, c.Before.Storage, h.To, c.After.Storage))
		}
	}
	return nil
}

// FromCluster reports whether a step of the hop is about one of the cluster's own components or actions.
func (h Hop) FromCluster(key Key) bool {
	if key.Kind == ActionStep {
		return slices.Contains(h.Release.FromCluster.Actions, key.Name)
	}
	return slices.Contains(h.Release.FromCluster.Components, key.Name)
}
