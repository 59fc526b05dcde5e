package plan

import (
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/plan/render/reads"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// RenamedTooEarly returns the keys that have left the entry in favour of keys that the hop's release does not read, although
// that release still reads the old keys. That happens at a stop on the way to a release that renames a key. The stop
// would then run with its defaults.
func (p *Planner) RenamedTooEarly(h Hop) []reads.Path {
	changesVersion := h.Previous != nil && h.Release != nil && h.Kind != Uninstall && !h.From.Equal(h.To)
	if !changesVersion || len(h.Release.Unread) == 0 {
		return nil
	}
	removed := p.removedValues(h)
	before := h.Previous.Scope.Values
	replacesOne := func(unread reads.Path) bool {
		value := unread.In(h.Release.Scope.Values)
		hadValue := func(old reads.Path) bool { return reflect.DeepEqual(old.In(before), value) }
		return unread.In(before) == nil || slices.ContainsFunc(removed, hadValue)
	}
	if len(removed) == 0 || !slices.ContainsFunc(h.Release.Unread, replacesOne) {
		return nil
	}
	restored := *h.Release
	restored.Scope.Values = catalog.MergeAsHelm(before, h.Release.Scope.Values)
	if !p.hasEffect(&restored, removed) {
		return nil
	}
	return removed
}

// removedValues returns the values of the entry that the release before a hop could read, and that the entry no longer has.
func (p *Planner) removedValues(h Hop) []reads.Path {
	var defaults api.Values
	if product, _ := p.Product(); product != nil && product.Release(h.From) != nil {
		defaults = product.Release(h.From).Spec.Values
	}
	before := h.Previous.Scope.Values
	unread := sets.New(reads.Names(h.Previous.Unread)...)
	return slices.DeleteFunc(reads.Leaves(before), func(leaf reads.Path) bool {
		wasDefault := reflect.DeepEqual(leaf.In(defaults), leaf.In(before))
		return leaf.In(h.Release.Scope.Values) != nil || wasDefault || unread.Has(leaf.String())
	})
}
