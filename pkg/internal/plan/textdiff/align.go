package textdiff

import (
	"slices"
	"sort"

	"github.com/aymanbagabas/go-udiff"
)

// maxDepth keeps the work near to linear, whatever the text.
const maxDepth = 12

// A pair is a line of each document.
type pair struct{ before, after int }

// edits first matches the lines that occur once on each side, and gives udiff only the gaps between them. Alone, udiff
// gives up after a hundred changes and replaces all the rest.
func edits(before, after *document) []udiff.Edit {
	return gap(before, after, pair{}, pair{len(before.lines), len(after.lines)}, 0)
}

func gap(before, after *document, from, to pair, depth int) []udiff.Edit {
	was := before.between(from.before, to.before)
	is := after.between(from.after, to.after)
	if was == is {
		return nil
	}
	var all []udiff.Edit
	if pins := ascending(unique(before, after, from, to)); len(pins) > 0 && depth < maxDepth {
		for _, pin := range append(pins, to) {
			all = append(all, gap(before, after, from, pin, depth+1)...)
			from = pair{pin.before + 1, pin.after + 1}
		}
		return all
	}
	start := before.offset(from.before)
	for _, edit := range udiff.Lines(was, is) {
		all = append(all, udiff.Edit{Start: start + edit.Start, End: start + edit.End, New: edit.New})
	}
	return all
}

// unique pairs the lines that each side has once, in the order of before.
func unique(before, after *document, from, to pair) []pair {
	once := func(d *document, from, to int) map[uint64]int {
		at := make(map[uint64]int, to-from)
		for i := from; i < to; i++ {
			if _, seen := at[d.lines[i].key]; seen {
				at[d.lines[i].key] = -1
			} else {
				at[d.lines[i].key] = i
			}
		}
		return at
	}
	was := once(before, from.before, to.before)
	is := once(after, from.after, to.after)
	var pairs []pair
	for i := from.before; i < to.before; i++ {
		key := before.lines[i].key
		j, found := is[key]
		onceOnEachSide := found && j >= 0 && was[key] >= 0
		if onceOnEachSide && before.between(i, i+1) == after.between(j, j+1) {
			pairs = append(pairs, pair{i, j})
		}
	}
	return pairs
}

// ascending returns the most pairs that are in order on both sides.
func ascending(pairs []pair) []pair {
	var ends []int
	previous := make([]int, len(pairs))
	for i, p := range pairs {
		length := sort.Search(len(ends), func(n int) bool { return pairs[ends[n]].after > p.after })
		previous[i] = -1
		if length > 0 {
			previous[i] = ends[length-1]
		}
		if length == len(ends) {
			ends = append(ends, i)
		}
		ends[length] = i
	}
	if len(ends) == 0 {
		return nil
	}
	var longest []pair
	for i := ends[len(ends)-1]; i >= 0; i = previous[i] {
		longest = append(longest, pairs[i])
	}
	slices.Reverse(longest)
	return longest
}
