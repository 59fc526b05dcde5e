package record

import (
	"maps"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/changeset"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// LaggingRelease is what must be known of a release while a unit lags at it.
type LaggingRelease struct {
	Version version.Version `json:"version"`
	Objects []object.ID     `json:"objects"`
}

// VersionOf returns the version that a unit is at, which is zero for a new unit.
func (r *Record) VersionOf(id object.ID) version.Version {
	entry := r.Inventory.Get(id)
	switch {
	case entry == nil:
		return version.Version{}
	case entry.Behind != "":
		return r.Inventory.Lagging[entry.Behind].Version
	}
	return r.Version()
}

// NoteLag is called with the objects of a step that is at its end. For each object that was left behind, it records the
// release that the object is still at.
func (r *Record) NoteLag(objects []*object.Object) {
	inv := r.Inventory
	for _, o := range objects {
		switch entry := inv.Get(o.ID); {
		case entry == nil:
		case entry.Holds(o):
			if entry.Behind != "" {
				entry.Behind = ""
				inv.changed = true
			}
		case entry.Behind == "" && r.Installed != nil:
			entry.Behind = r.Installed.Inputs
			inv.changed = true
			if _, known := inv.Lagging[entry.Behind]; !known {
				ids := slices.SortedFunc(maps.Keys(plan.IDs(r.Installed)), object.ID.Compare)
				inv.Lagging[entry.Behind] = LaggingRelease{Version: r.Version(), Objects: ids}
			}
		}
	}
}

// lagging returns the keys of the earlier releases that a unit of a release, which may be nil, is at.
func (r *Record) lagging(release *render.Release) map[string]bool {
	keys := map[string]bool{}
	if release != nil && len(r.Inventory.Lagging) > 0 {
		for _, o := range release.Objects() {
			if entry := r.Inventory.Get(o.ID); entry != nil && entry.Behind != "" {
				keys[entry.Behind] = true
			}
		}
	}
	return keys
}

func (r *Record) forgetCaughtUp() {
	lagging := r.lagging(r.Installed)
	for key := range r.Inventory.Lagging {
		if !lagging[key] {
			delete(r.Inventory.Lagging, key)
			r.Inventory.changed = true
		}
	}
}

// Leaving returns the entries whose objects are neither in a hop's release, nor in a release that a lagging unit is at.
func (r *Record) Leaving(hop plan.Hop) []*Entry {
	staying := changeset.Staying(hop)
	if hop.Kind != plan.Uninstall {
		for key := range r.lagging(hop.Release) {
			for _, id := range r.Inventory.Lagging[key].Objects {
				staying[id] = true
			}
		}
	}
	return r.Inventory.Where(func(e *Entry) bool { return !staying[e.Object.ID] })
}
