package docs

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

// varying finds what differs from run to run: times, durations, commits, fingerprints, and the ends of pods' names.
var varying = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:]+Z|SHA256:[\w+/]{43}|\b(\d+m)?[\d.]+m?s\b|\b[0-9a-f]{8}\b|-[b-df-hj-np-tv-z24-9]{5}\b`)

// steady keeps a line's indentation, but not the padding of its columns.
func steady(line string) string {
	indent := len(line) - len(strings.TrimLeft(line, " "))
	return line[:indent] + varying.ReplaceAllString(strings.Join(strings.Fields(line), " "), "*")
}

// matches says whether a page shows the real output. A line "..." stands for any lines.
func matches(shown, actual []string) bool {
	switch {
	case len(shown) == 0:
		return len(actual) == 0
	case strings.TrimSpace(shown[0]) == "...":
		return matches(shown[1:], actual) || (len(actual) > 0 && matches(shown, actual[1:]))
	}
	return len(actual) > 0 && steady(shown[0]) == steady(actual[0]) && matches(shown[1:], actual[1:])
}

// progress is a line of apply about the step that it is at. On a terminal the next one replaces it, so pages leave it out.
var progress = regexp.MustCompile(`^[a-z0-9-]+: (checking the |hop \d+ of \d+, |(install|adoption|change|uninstall) of )`)

func linesOf(output string) []string {
	output = strings.TrimRight(output, "\n")
	if output == "" {
		return nil
	}
	return slices.DeleteFunc(strings.Split(output, "\n"), progress.MatchString)
}

func TestOutputIsCompared(t *testing.T) {
	const actual = "NAME  COMMIT\nshop  8fc04053\nshop: checking the install of 1.0.0\n  done in 1.2s at 1.0.0\n"
	for shown, want := range map[string]bool{
		"NAME COMMIT\nshop 2bc27371\n  done in 300ms at 1.0.0": true,
		"NAME COMMIT\n...":            true,
		"...\n  done in 1s at 1.0.0":  true,
		"...\n  done in 1s at 2.0.0":  false,
		"...\ndone in 1s at 1.0.0":    false,
		"NAME COMMIT\nshop 2bc27371":  false,
		"shop 2bc27371\n...\nNAME ID": false,
	} {
		if matches(linesOf(shown), linesOf(actual)) != want {
			t.Errorf("%q: want %t", shown, want)
		}
	}
}
