package rulemerge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// mergeLines makes both sides' edits to the base. Where two edits touch, it is not clean. It then takes both if they
// only add lines, and otherwise the user's.
func mergeLines(t texts) (merged []byte, clean bool) {
	base := asLines(t.base)
	mine := udiff.Lines(base, asLines(t.mine))
	var edits []udiff.Edit
	clean = true
	for _, theirs := range udiff.Lines(base, asLines(t.theirs)) {
		if slices.Contains(mine, theirs) {
			continue
		}
		isTaken := true
		for _, own := range mine {
			clean = clean && (own.End < theirs.Start || theirs.End < own.Start)
			isTaken = isTaken && (own.End <= theirs.Start || theirs.End <= own.Start)
		}
		if isTaken {
			edits = append(edits, theirs)
		}
	}
	edits = append(edits, mine...)
	slices.SortStableFunc(edits, func(a, b udiff.Edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	text, err := udiff.Apply(base, edits)
	return append([]byte{}, text...), clean && err == nil
}

// asLines returns a text in which every line ends with a newline alone.
func asLines(text []byte) string {
	lines := strings.TrimPrefix(string(withNewlines(text)), "\ufeff")
	if lines != "" && !strings.HasSuffix(lines, "\n") {
		lines += "\n"
	}
	return lines
}
