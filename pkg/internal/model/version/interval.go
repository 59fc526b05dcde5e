package version

import (
	"cmp"
	"math"
	"slices"

	"github.com/Masterminds/semver/v3"
)

// side says where a cut lies in relation to its version.
type side int

const (
	before side = iota - 1
	on
	after
	afterEveryBuild
)

// A cut is a point in the order of versions. A cut that is not on a version lies between two versions, so intervals
// need no notion of open and closed ends.
type cut struct {
	version semver.Version
	side    side
}

var (
	bottom = cut{*semver.New(0, 0, 0, "0", ""), before}
	top    = cut{*semver.New(math.MaxUint64, 0, 0, "", ""), before}
)

func (c *cut) compare(other *cut) int {
	if order := c.version.Compare(&other.version); order != 0 {
		return order
	}
	if c.side != afterEveryBuild && other.side != afterEveryBuild {
		if order := compareBuilds(c.version.Metadata(), other.version.Metadata()); order != 0 {
			return order
		}
	}
	return cmp.Compare(c.side, other.side)
}

// An interval holds the versions between two cuts.
type interval struct{ low, high cut }

// intervals are disjoint and in ascending order.
type intervals []interval

func (s intervals) contains(v Version) bool {
	point := cut{v.semver, on}
	for i := range s {
		if point.compare(&s[i].high) < 0 {
			return point.compare(&s[i].low) > 0
		}
	}
	return false
}

func (s intervals) complement() intervals {
	var gaps intervals
	low := bottom
	for _, i := range s {
		gaps = append(gaps, interval{low, i.low})
		low = i.high
	}
	return union(gaps, intervals{{low, top}})
}

func intersection(a, b intervals) intervals {
	return union(a.complement(), b.complement()).complement()
}

// union merges two sets of intervals. It drops empty intervals, and joins intervals that touch.
func union(a, b intervals) intervals {
	all := slices.Concat(a, b)
	slices.SortFunc(all, func(x, y interval) int { return x.low.compare(&y.low) })
	var joined intervals
	for _, next := range all {
		switch last := len(joined) - 1; {
		case next.low.compare(&next.high) >= 0:
		case last < 0 || joined[last].high.compare(&next.low) < 0:
			joined = append(joined, next)
		case joined[last].high.compare(&next.high) < 0:
			joined[last].high = next.high
		}
	}
	return joined
}
