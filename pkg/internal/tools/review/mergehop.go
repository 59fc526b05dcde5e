package review

import (
	"fmt"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// mergeHop merges one hop of several clusters, and takes the commonest steps. It also returns remarks for the clusters
// that have other steps.
func mergeHop(clusters []string, of func(cluster int) *HopChanges) (hop HopChanges, remarks []*shared[string]) {
	variants := commonestFirst(gather(clusters, func(i int) []*HopChanges { return []*HopChanges{of(i)} }, func(h *HopChanges) string {
		return strings.Join(h.Steps, "\n") + h.Revert
	}))
	hop = *variants[0].value
	for _, variant := range variants[1:] {
		remarks = append(remarks, &shared[string]{value: otherSteps(hop, *variant.value), clusters: variant.clusters})
	}
	hop.Images = nil
	change := func(i Image) [2]string { return [2]string{i.From, i.To} }
	for _, s := range gather(clusters, func(i int) []Image { return of(i).Images }, change) {
		s.value.Clusters = s.only(clusters)
		hop.Images = append(hop.Images, s.value)
	}
	hop.Added = mergeObjects(clusters, func(i int) []Object { return of(i).Added })
	hop.Changed = mergeObjects(clusters, func(i int) []Object { return of(i).Changed })
	hop.Removed = mergeObjects(clusters, func(i int) []Object { return of(i).Removed })
	hop.Kept = mergeObjects(clusters, func(i int) []Object { return of(i).Kept })
	hop.Hooks = mergeObjects(clusters, func(i int) []Object { return of(i).Hooks })
	return hop, remarks
}

func otherSteps(common, own HopChanges) string {
	without := func(steps, others []string) []string {
		return slices.DeleteFunc(slices.Clone(steps), func(step string) bool { return slices.Contains(others, step) })
	}
	more := strings.Join(without(own.Steps, common.Steps), "; ")
	fewer := strings.Join(without(common.Steps, own.Steps), "; ")
	var text string
	switch at := "The hop to " + own.Version; {
	case more != "" && fewer != "":
		text = fmt.Sprintf("%s has %q in place of %q. ", at, more, fewer)
	case more != "":
		text = fmt.Sprintf("%s also has %q. ", at, more)
	case fewer != "":
		text = fmt.Sprintf("%s lacks %q. ", at, fewer)
	case !slices.Equal(own.Steps, common.Steps):
		text = at + " has its steps in another order. "
	}
	if own.Revert != common.Revert {
		text += own.Revert
	}
	return strings.TrimSpace(text)
}

// mergeObjects lists each object once. Diffs count as the same if only their context differs.
func mergeObjects(clusters []string, of func(cluster int) []Object) []Object {
	type identity struct {
		object.ID
		generated string
	}
	objects := []Object{}
	for _, s := range gather(clusters, of, func(o Object) identity { return identity{o.ID, o.generated} }) {
		edits := func(o Object) string { return o.edits }
		variants := commonestFirst(gather(s.clusters, func(i int) []Object { return s.all[i : i+1] }, edits))
		o := variants[0].value
		o.Clusters = s.only(clusters)
		for _, v := range variants {
			if len(variants) > 1 {
				o.Variants = append(o.Variants,
					Variant{v.clusters, v.value.Diff})
				o.Metadata = CommonKeys(o.Metadata, v.value.Metadata)
			}
		}
		objects = append(objects, o)
	}
	return objects
}
