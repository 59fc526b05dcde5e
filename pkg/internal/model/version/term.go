package version

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"
)

var termPattern = regexp.MustCompile(`([=!<>~^]*)\s*v?([\dxX*|.]+)(?:-([^\s,+]+))?(?:\+([^\s,]+))?`)

// A term is an operator and a version that may lack its last numbers.
type term struct {
	operator string
	version  semver.Version
	// given counts the numbers before the first wildcard.
	given int
}

// parseTerms returns the versions that meet every term of text.
func parseTerms(text string) (holds intervals, namesPrerelease, ok bool) {
	holds = intervals{{bottom, top}}
	for _, m := range termPattern.FindAllStringSubmatch(text, -1) {
		numbers, given, ok := parseNumbers(m[2])
		if !ok {
			return nil, false, false
		}
		t := term{m[1], *semver.New(numbers[0], numbers[1], numbers[2], m[3], m[4]), given}
		holds = intersection(holds, t.holds())
		namesPrerelease = namesPrerelease || m[3] != ""
	}
	return holds, namesPrerelease, true
}

func parseNumbers(text string) (numbers [3]uint64, given int, ok bool) {
	for i, part := range strings.SplitN(text, ".", len(numbers)) {
		if part == "x" || part == "X" || part == "*" {
			continue
		}
		n, err := strconv.ParseUint(part, 10, 64)
		if err != nil || n > maxNumber || i > given {
			return numbers, 0, false
		}
		numbers[i] = n
		given = i + 1
	}
	return numbers, given, true
}

func (t term) holds() intervals {
	start := t.start()
	end := t.end()
	switch t.operator {
	case "!=":
		return intervals{{start, end}}.complement()
	case ">":
		return intervals{{end, top}}
	case ">=", "=>":
		return intervals{{start, top}}
	case "<":
		return intervals{{bottom, start}}
	case "<=", "=<":
		return intervals{{bottom, end}}
	case "~", "~>":
		return intervals{{start, t.endOfSeries(min(t.given, 2))}}
	case "^":
		return intervals{{start, t.endOfSeries(min(t.given, t.firstNonzero()))}}
	}
	return intervals{{start, end}}
}

func (t term) start() cut {
	if t.given == 0 {
		return bottom
	}
	return cut{t.version, before}
}

func (t term) end() cut {
	switch {
	case t.given < 3:
		return t.endOfSeries(t.given)
	case t.version.Metadata() == "":
		return cut{t.version, afterEveryBuild}
	}
	return cut{t.version, after}
}

// endOfSeries returns a cut above every version that shares the term's first numbers, and below the next series'
// prereleases: 1.5.0-rc.1 is not in 1.4.x.
func (t term) endOfSeries(shared int) cut {
	if shared == 0 {
		return top
	}
	next := [3]uint64{t.version.Major(), t.version.Minor(), t.version.Patch()}
	next[shared-1]++
	clear(next[shared:])
	return cut{*semver.New(next[0], next[1], next[2], "0", ""), before}
}

func (t term) firstNonzero() int {
	switch {
	case t.version.Major() > 0:
		return 1
	case t.version.Minor() > 0:
		return 2
	}
	return 3
}
