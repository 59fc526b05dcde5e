package version

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// Range is a set of versions. The zero Range holds every version.
//
// The syntax is that of Masterminds/semver, and so of Helm. The matching is
// done here, since that library ignores build metadata and cannot tell where a
// range lies, which a stop with no release in it needs.
type Range struct {
	text  string
	holds intervals
	// prereleases is the part of holds whose terms name a prerelease.
	prereleases intervals
}

var hyphenPattern = regexp.MustCompile(`([^\s,]+)\s+-\s+([^\s,]+)`)

// ParseRange reads a range such as "1.4.x", "~2.0" or ">=1.4, !=1.5.2 || ^3".
func ParseRange(text string) (Range, error) {
	r := Range{text: strings.Join(strings.Fields(text), " ")}
	if _, err := semver.NewConstraint(r.text); err != nil {
		return Range{}, notARange(text)
	}
	for alternative := range strings.SplitSeq(r.text, "||") {
		holds, namesPrerelease, ok := parseTerms(hyphenPattern.ReplaceAllString(alternative, ">=$1 <=$2"))
		if !ok {
			return Range{}, notARange(text)
		}
		r.holds = union(r.holds, holds)
		if namesPrerelease {
			r.prereleases = union(r.prereleases, holds)
		}
	}
	return r, nil
}

func notARange(text string) error {
	return fmt.Errorf(`%.80q is not a version range; write it as in "1.4.x", "~2.0" or ">=1.4 <2"`, text)
}

// String returns the range as it was written, and is empty for the zero Range.
func (r Range) String() string { return r.text }

// Contains places a prerelease by its order: ">=1.4" holds 1.5.0-rc.1, but not
// 1.4.0-rc.1. Only the zero Range holds the zero Version.
func (r Range) Contains(v Version) bool {
	return r.text == "" || (!v.IsZero() && r.holds.contains(v))
}

// AsksFor is like Contains, for choosing a release: it accepts a prerelease only where the range itself names a
// prerelease, as ">=2.0.0-0" does.
func (r Range) AsksFor(v Version) bool {
	if v.IsPrerelease() {
		return r.prereleases.contains(v)
	}
	return r.Contains(v)
}

// IsEmpty reports whether the range's terms contradict each other.
func (r Range) IsEmpty() bool { return r.text != "" && len(r.holds) == 0 }

// Overlaps reports whether some version is in both ranges.
func (r Range) Overlaps(other Range) bool {
	return r.text == "" || other.text == "" || len(intersection(r.holds, other.holds)) > 0
}

// HasGaps reports whether the range is more than one interval.
func (r Range) HasGaps() bool { return len(r.holds) > 1 }

// Above reports whether the whole range lies above v.
func (r Range) Above(v Version) bool {
	return len(r.holds) > 0 && r.holds[0].low.compare(&cut{v.semver, on}) > 0
}

// Below reports whether the whole range lies below v.
func (r Range) Below(v Version) bool {
	return len(r.holds) > 0 && r.holds[len(r.holds)-1].high.compare(&cut{v.semver, on}) < 0
}
