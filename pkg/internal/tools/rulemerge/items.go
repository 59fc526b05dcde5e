package rulemerge

import (
	"fmt"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/model/version"
)

// item is one item of a list, as each side has it.
type item struct {
	base, mine, theirs any
	// position is its index in the base, or -1.
	position int
}

// items merges a list item by item. The order is the makers', unless the user has changed it.
func (m *merger) items(at place, base, mine, theirs []any) (merged []any) {
	var all []*item
	for i, value := range base {
		all = append(all, &item{value, absent{}, absent{}, i})
	}
	myOrder := identify(&all, mine)
	for i, it := range myOrder {
		it.mine = mine[i]
	}
	theirOrder := identify(&all, theirs)
	for i, it := range theirOrder {
		it.theirs = theirs[i]
	}
	order := weave(theirOrder, myOrder)
	if isReordered(myOrder) {
		order = weave(myOrder, theirOrder)
		if isReordered(theirOrder) && !slices.Equal(order, weave(theirOrder, myOrder)) {
			m.conflict(at, "have changed the order")
		}
	}
	for _, it := range order {
		itemPlace := at.with("[" + label(it.sample()) + "]")
		if isAbsent(it.theirs) && it.position >= 0 && !isAbsent(it.mine) && m.isAboutRemovedReleases(at, it.base) {
			const theirs = "have removed it with the releases that it is for"
			m.Conflicts = append(m.Conflicts, Conflict{Place: m.name(itemPlace), Theirs: theirs})
			merged = append(merged, it.mine)
		} else if value := m.value(itemPlace, it.base, it.mine, it.theirs); !isAbsent(value) {
			merged = append(merged, value)
		}
	}
	return merged
}

// isAboutRemovedReleases reports whether a stop, or an item of defaultsFor, is only for versions that another catalog no
// longer has. The user's clusters may still have to pass those.
func (m *merger) isAboutRemovedReleases(list place, item any) bool {
	versions, err := version.ParseRange(label(item))
	isRange := err == nil && slices.Contains([]string{"stops", "defaultsFor"}, list.String())
	return isRange && slices.ContainsFunc(m.Offered, versions.Below) && !slices.ContainsFunc(m.Offered, versions.Contains)
}

// sample returns the item as the first side that has it wrote it.
func (it *item) sample() any {
	for _, value := range []any{it.base, it.mine} {
		if !isAbsent(value) {
			return value
		}
	}
	return it.theirs
}

// identify returns the item that each of a side's values is. It adds those that are new to all.
func identify(all *[]*item, values []any) []*item {
	found := make([]*item, len(values))
	taken := map[*item]bool{}
	for _, same := range []func(a, b any) bool{equal, isSameItem} {
		for i, value := range values {
			if found[i] != nil {
				continue
			}
			if at := slices.IndexFunc(*all, func(it *item) bool { return !taken[it] && same(it.sample(), value) }); at >= 0 {
				found[i] = (*all)[at]
				taken[found[i]] = true
			}
		}
	}
	for i := range found {
		if found[i] == nil {
			found[i] = &item{absent{}, absent{}, absent{}, -1}
			*all = append(*all, found[i])
		}
	}
	return found
}

// isSameItem reports whether one item is another after an edit. Several items of defaultsFor may have the same
// versions, so those must share a field too.
func isSameItem(a, b any) bool {
	first, isMap := a.(map[string]any)
	second, alsoMap := b.(map[string]any)
	if !isMap || !alsoMap || label(a) != label(b) {
		return false
	}
	if first["versions"] == nil {
		return first["name"] != nil || equal(first["select"], second["select"])
	}
	for key := range first {
		if _, shared := second[key]; shared && key != "versions" {
			return true
		}
	}
	return false
}

// label names an item. It is empty for a map that has no name, such as an upstream's only source.
func label(value any) string {
	fields, isMap := value.(map[string]any)
	if !isMap {
		return fmt.Sprint(value)
	}
	for _, key := range []string{"name", "versions", "into"} {
		if fields[key] != nil {
			return fmt.Sprint(fields[key])
		}
	}
	return ""
}

func isReordered(order []*item) bool {
	old := slices.DeleteFunc(slices.Clone(order), func(it *item) bool { return it.position < 0 })
	return !slices.IsSortedFunc(old, func(a, b *item) int { return a.position - b.position })
}

// weave adds to one order the items that only another has. Each goes after the item that it follows there, and after
// any new items at that place.
func weave(order, other []*item) []*item {
	order = slices.Clone(order)
	next := 0
	for _, it := range other {
		if at := slices.Index(order, it); at >= 0 {
			next = at + 1
			continue
		}
		for next < len(order) && order[next].position < 0 && !slices.Contains(other, order[next]) {
			next++
		}
		order = slices.Insert(order, next, it)
		next++
	}
	return order
}
