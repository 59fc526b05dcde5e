package review

import (
	"slices"

	"hopwise.dev/hopwise/pkg/internal/model/rules"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/changeset"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/tools/review/hazard"
)

func (m *move) describeRemovals(departures []changeset.Departure) {
	if m.Previous == nil || m.Kind == plan.Refresh {
		return
	}
	before := m.Previous.Objects()
	for _, departure := range departures {
		o := departure.Object
		becomesHook := slices.ContainsFunc(m.hooks, func(h render.Hook) bool { return h.Object.ID == o.ID })
		if becomesHook && m.Kind != plan.Uninstall {
			continue
		}
		if !departure.Deleted() {
			m.out.Kept = append(m.out.Kept, Object{ID: o.ID, Note: departure.Fate.Kept})
			continue
		}
		var note string
		if departure.Fate.Until != "" {
			note = "once " + departure.Fate.Until
		}
		m.out.Removed = append(m.out.Removed, Object{ID: o.ID, Note: note})
		m.noteImages(o, nil)
		if o.ID.HoldsData() {
			m.flag(hazard.Warning(hazard.Deletion, "%s is deleted, with all the data that it holds", o.ID))
		} else {
			m.flag(hazard.Warning(hazard.Deletion, "%s is deleted", o.ID).About(hazard.Deleted, o.ID, ""))
		}
	}
	count := len(m.out.Removed)
	if count == 0 || m.Kind == plan.Uninstall {
		return
	}
	does := "prune: " + terminal.Count(count, "object")
	if rules.LargePrune(count, len(before)) {
		approval := m.approval(m.out.Version, "prune")
		does += " (" + approval + ")"
		m.flag(hazard.Warning(hazard.LargePrune,
			"it deletes %d of the product's %d objects, and waits for approval (%s)", count, len(before), approval))
	}
	m.out.Steps = append(m.out.Steps, does)
}

// approval gives an approval's ID, and says if it has been given.
func (o *outcome) approval(version, name string) string {
	id := version + "/" + name
	if plan.Approves(o.after.Entry.Spec.Approved, id) {
		return id + ", which the cluster file approves"
	}
	return id
}
