package catalog

import (
	"fmt"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/model/terminal"
)

const (
	maxListed = 20
	// maxNameLength bounds the work of comparing names.
	maxNameLength = 253
)

// Suggest returns the remedy for a name that is not among the known names. The list known must not be empty.
func Suggest(name string, known []string) string {
	if meant := nearest(name, known); meant != "" {
		return fmt.Sprintf("did you mean %s?", meant)
	}
	return "choose from " + list(known)
}

// nearest returns the known name that is most like name, or "" if no known name is close.
func nearest(name string, known []string) string {
	name = strings.ToLower(name[:min(len(name), maxNameLength)])
	best := ""
	least := maxNameLength
	for _, candidate := range known {
		if d := distance(name, strings.ToLower(candidate)); d < least {
			best = candidate
			least = d
		}
	}
	if least <= max(2, len(name)/3) {
		return best
	}
	return ""
}

// NearMiss returns the known name that name is a typo for, or "". A typo differs in case, by one letter, or by two
// letters that are swapped. So TCPRoute is not a typo for UDPRoute.
func NearMiss(name string, known []string) string {
	if len(name) <= 5 || len(name) > maxNameLength || slices.Contains(known, name) {
		return ""
	}
	for _, candidate := range known {
		a := strings.ToLower(name)
		b := strings.ToLower(candidate)
		if d := distance(a, b); d <= 1 || (d == 2 && haveSameLetters(a, b)) {
			return candidate
		}
	}
	return ""
}

func haveSameLetters(a, b string) bool {
	return slices.Equal(slices.Sorted(slices.Values([]byte(a))), slices.Sorted(slices.Values([]byte(b))))
}

func list(names []string) string { return terminal.Some(names, maxListed) }

// distance counts the bytes to add, drop or change to turn a into b.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			above := row[j+1]
			row[j+1] = min(diagonal, row[j]+1, above+1)
			diagonal = above
		}
	}
	return row[len(b)]
}
