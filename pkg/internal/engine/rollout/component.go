package rollout

import (
	"cmp"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/engine/work"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
)

// OfComponent returns the rollout of a component's objects, with no work set yet.
// Next is the version of the hop after this hop, or zero if no hop follows.
func OfComponent(run *work.Run, s plan.Step, next version.Version) *Rollout {
	spec := *s.Rollout
	objects := slices.Clone(s.Objects)
	selectsAllNamespaces := spec.Select != nil && spec.Select.Namespace == "*"
	spansNamespaces := selectsAllNamespaces ||
		slices.ContainsFunc(objects, func(o *object.Object) bool { return o.ID.Namespace != objects[0].ID.Namespace })
	Sort(objects, cmp.Or(spec.Order, "listed"), func(o *object.Object) (string, map[string]string) {
		return UnitName(o.ID, spansNamespaces), o.Content().GetLabels()
	})
	r := &Rollout{Run: run, Key: s.Key, Spec: spec, Timeout: s.Timeout}
	uses := map[string]int{}
	for _, o := range objects {
		uses[UnitName(o.ID, spansNamespaces)]++
	}
	for _, o := range objects {
		entry := run.Pass.Record.Inventory.Get(o.ID)
		at := run.Pass.Record.VersionOf(o.ID)
		unit := Unit{
			ID: o.ID, Content: o, Name: UnitName(o.ID, spansNamespaces), Hash: o.Hash, Version: at.String(),
			Current: entry.Holds(o) && !entry.Disturbed,
		}
		if uses[unit.Name] > 1 { // Units with the same name each need an approval of their own.
			unit.Name = o.ID.Kind + "/" + unit.Name
		}
		switch run.Hop.Kind {
		case plan.Rollback:
			unit.Stays = entry.Settled() && entry.Behind != ""
		case plan.Upgrade, plan.Change, plan.Refresh, plan.CatchUp:
			unit.MayLag = entry.Settled() && !entry.Disturbed && plan.WithinLag(spec.MaxLag, at, run.Hop.To)
			unit.Stays = unit.MayLag && !next.IsZero() && plan.WithinLag(spec.MaxLag, at, next)
		}
		unit.Stays = unit.Stays && !unit.Current
		r.Units = append(r.Units, unit)
	}
	return r
}
