package review

import (
	"context"
	"fmt"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/approval"
	"hopwise.dev/hopwise/pkg/internal/plan/changeset"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/tools/review/hazard"
)

func (m *move) describeRemovals(ctx context.Context, departures []changeset.Departure) {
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
		} else if o.ID.Custom() && len(departure.Fate.Takes) == 0 && !rules.HasBuiltIn(ctx, o.Content()) {
			note = "unless it owns data, which hopwise diff can tell"
		}
		m.out.Removed = append(m.out.Removed, Object{ID: o.ID, Note: note})
		m.noteImages(o, nil)
		if len(departure.Fate.Takes) > 0 {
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
		line := m.approval(m.out.Version, approval.Prune)
		does += " (" + line + ")"
		m.flag(hazard.Warning(hazard.LargePrune,
			"it deletes %d of the product's %d objects, and waits for approval (%s)", count, len(before), line))
	}
	m.out.Steps = append(m.out.Steps, does)
}

// describeLosses flags the data that the hop deletes or leaves behind, as far as the two releases show it.
func (m *move) describeLosses(losses []changeset.Loss) {
	for _, o := range m.previousObjects() {
		if m.deletes(o.ID) && len(rules.Declared(o).Takes) > 0 && o.ID.GroupKind() != object.CRD {
			losses = append(losses, changeset.Loss{Data: o.ID, Deleted: true})
		}
	}
	if len(losses) == 0 {
		return
	}
	message := fmt.Sprintf("%s, and waits for approval (%s)", changeset.Describe(losses), m.approval(m.out.Version, approval.Data))
	if !slices.ContainsFunc(losses, func(l changeset.Loss) bool { return l.Deleted }) {
		message += "\nif it returns to volumes that exist, it may need none; hopwise diff can tell"
	}
	m.flag(hazard.Warning(hazard.Data, "%s", message))
}

func (m *move) previousObjects() []*object.Object {
	if m.Previous == nil {
		return nil
	}
	return m.Previous.Objects()
}

// approval returns the line that gives an approval in git, and says if the change has it. One of Hopwise's own approvals
// counts only if the change adds it.
func (o *outcome) approval(version, name string) string {
	id := version + "/" + name
	given := o.after.Entry.Spec.Approved
	var spent []string
	if o.before.Entry != nil && approval.Line(id).Own() {
		spent = o.before.Entry.Spec.Approved
	}
	for _, line := range given {
		if approval.Line(line).Is(id) && !slices.Contains(spent, line) {
			return line + ", which the cluster file approves"
		}
	}
	return approval.NewLine(id, spent)
}
