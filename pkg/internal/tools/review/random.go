package review

import (
	"maps"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/tools/review/hazard"
	"hopwise.dev/hopwise/pkg/internal/tools/review/offline"
)

// redrawn returns the keys of a Secret whose random values the hop replaces. A chart that is not rendered again keeps
// its values. A chart that looks the Secret up is assumed to keep them too.
func (m *move) redrawn(c render.Component, was, o *object.Object) []string {
	if was == nil || o.ID.GroupKind() != object.Secret || !c.IsChart() || c.Memo.Observed.Repeatable {
		return nil
	}
	same := func(earlier render.Component) bool { return earlier.Memo.Recipe == c.Memo.Recipe }
	finds := func(id object.ID) bool { return id.Kind == o.ID.Kind && (id.Name == "" || id.Name == o.ID.Name) }
	if m.Kind == plan.Refresh || slices.ContainsFunc(m.Previous.Components, same) ||
		slices.ContainsFunc(c.Memo.Observed.LookedUp, finds) {
		return nil
	}
	before := was.Content()
	after := o.Content()
	data, _ := after.Object["data"].(map[string]any)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(data)), func(key string) bool {
		_, had := object.Data(before, key)
		value, _ := object.Data(after, key)
		return !had || !strings.Contains(string(value), offline.Random)
	})
}

func redrawnHazard(id object.ID, keys []string) hazard.Hazard {
	return hazard.Warning(hazard.Random, "%s gets new random values for %s\n"+
		"to keep them, give them in the chart's values", id, hazard.Some(keys, ", ")).
		About(hazard.Redrawn, id, "")
}
