package review

import (
	"context"
	"slices"
	"strconv"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/tools/review/hazard"
)

func (m *move) describeRemovals(ctx context.Context) {
	if m.Previous == nil || m.Kind == plan.Refresh {
		return
	}
	before, staying := m.Previous.Objects(), plan.IDs(m.Release)
	for _, o := range before {
		becomesHook := slices.ContainsFunc(m.hooks, func(h render.Hook) bool { return h.Object.ID == o.ID })
		if (staying[o.ID] || becomesHook) && m.Kind != plan.Uninstall {
			continue
		}
		note, kept := m.fate(ctx, o)
		if kept {
			m.out.Kept = append(m.out.Kept, Object{ID: o.ID, Note: note})
			continue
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

// fate says what becomes of an object that leaves the release.
func (m *move) fate(ctx context.Context, o *object.Object) (note string, kept bool) {
	leaving := rules.Leaving{
		Hook: m.Release.KeepsAsHook(o.ID),
		Rule: m.policy(ctx, m.Release, o).Prune, EarlierRule: m.policy(ctx, m.Previous, o).Prune,
		NewOwner: m.site.newOwner(m.installation, o.ID),
	}
	fate, _ := m.fates.Get(
		[5]string{o.Hash, strconv.FormatBool(leaving.Hook), leaving.Rule, leaving.EarlierRule, leaving.NewOwner},
		func() (rules.Fate, error) {
			leaving.States = append(leaving.States, o.Content())
			return rules.FateOf(leaving), nil
		},
	)
	if fate.Until != "" {
		return "once " + fate.Until, false
	}
	return fate.Kept, fate.Kept != ""
}

// approval gives an approval's ID, and says if it has been given.
func (o *outcome) approval(version, name string) string {
	id := version + "/" + name
	if plan.Approves(o.after.Entry.Spec.Approved, id) {
		return id + ", which the cluster file approves"
	}
	return id
}
