// Package frozen holds what every later release must keep working with: the
// names in promised/, the files in testdata/files and the folders beside it, the records in testdata/records, and the reports in testdata/reports.
// One test also builds the released programs from git, and finishes the upgrades that they began.
//
// A promised name is never removed or changed. A new one is added to its list by hand.
// A new record format gets a folder beside the earlier ones, which stay:
//
//	go test ./test/frozen -run Records -capture
package frozen

import (
	"embed"
	"slices"
	"strings"
	"testing"
)

//go:embed promised
var promised embed.FS

// Hold fails the test unless names are exactly the lines of a list in promised/.
func Hold(t *testing.T, list string, names []string) {
	t.Helper()
	text, err := promised.ReadFile("promised/" + list)
	if err != nil {
		t.Fatal(err)
	}
	listed := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	if gone := without(listed, names); gone != "" {
		t.Errorf("these are promised in test/frozen/promised/%s, and are gone; bring them back:\n%s", list, gone)
	}
	if added := without(names, listed); added != "" {
		t.Errorf("these are new; to promise them for good, add them to test/frozen/promised/%s:\n%s", list, added)
	}
}

func without(lines, others []string) string {
	rest := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(rest))), "\n")
}
