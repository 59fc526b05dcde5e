package version

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

var runPattern = regexp.MustCompile(`\d+|\D+`)

// compareBuilds orders build metadata with its numbers as numbers, so that
// k3s2 comes before k3s10. No metadata comes first.
func compareBuilds(a, b string) int {
	if a == b || a == "" || b == "" {
		return strings.Compare(a, b)
	}
	byRuns := slices.CompareFunc(runPattern.FindAllString(a, -1), runPattern.FindAllString(b, -1), compareRuns)
	return cmp.Or(byRuns, strings.Compare(a, b))
}

func compareRuns(a, b string) int {
	if !isDigit(a[0]) || !isDigit(b[0]) {
		return strings.Compare(a, b)
	}
	a = strings.TrimLeft(a, "0")
	b = strings.TrimLeft(b, "0")
	return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b))
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
