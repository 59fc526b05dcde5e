// Package approval says which change an approval is for. It is pure.
//
// Hopwise's own approvals are each for one change. An approval that a release declares is only a name, and may be given
// in advance.
package approval

import (
	"slices"
	"strconv"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// The names of Hopwise's own approvals.
const (
	// Prune accepts a large prune.
	Prune = "prune"
	// Data accepts that data is deleted, or left behind.
	Data = "data"
	// Downgrade accepts a downgrade that no downgradeTo covers.
	Downgrade = "downgrade"
	// Values accepts that some of the entry's values lose their effect.
	Values = "values"
	// CRDs accepts what a hop's CRDs do to existing objects, and to other products.
	CRDs = "crds"
	// Adopt accepts what adopting would change.
	Adopt = "adopt"
	// OutsideWindow lets a change start despite windows and freezes.
	OutsideWindow = "outside-window"
	// Unconfirmed lets a path go past a stop that no controller was seen to take.
	Unconfirmed = "unconfirmed"
	// Images lets a hop go past a failed pull.
	Images = "images"
	// MoveTo, with a cluster file's name after it, lets an installation follow that file.
	MoveTo = "move-to-"
)

// InGit has the names of Hopwise's own approvals that a cluster file may give.
var InGit = []string{Prune, Data, Downgrade, Values, CRDs, Adopt, OutsideWindow, Unconfirmed, Images}

// Line is an approval as it was given: an ID, and for Hopwise's own approvals an optional tag after an @. In git, a tag
// tells an approval from an earlier one with the same ID. In an Installation's spec, it is the digest of what was shown.
type Line string

// ID returns VERSION/NAME, without the tag.
func (l Line) ID() string {
	if !l.Own() {
		return string(l)
	}
	id, _, _ := strings.Cut(string(l), "@")
	return id
}

// Tag returns what follows the ID's @, or "".
func (l Line) Tag() string { return strings.TrimPrefix(string(l)[len(l.ID()):], "@") }

// Version returns the version in the ID. It is zero if the line is malformed.
func (l Line) Version() version.Version {
	v, _, _ := catalog.SplitApproval(string(l))
	return v
}

// Name returns the name in the ID, without the tag and the unit.
func (l Line) Name() string {
	_, name, _ := strings.Cut(string(l), "/")
	name, _, _ = strings.Cut(name, "/")
	name, _, _ = strings.Cut(name, "@")
	return name
}

// Own reports whether the line is one of Hopwise's own approvals.
func (l Line) Own() bool {
	ofOneUnit := strings.Count(string(l), "/") > 1
	return strings.HasPrefix(l.Name(), MoveTo) || (slices.Contains(InGit, l.Name()) && !ofOneUnit)
}

// Is reports whether the line has an ID, with or without a v before its version.
func (l Line) Is(id string) bool { return strings.TrimPrefix(l.ID(), "v") == id }

// Listed reports whether one of some lines has an ID.
func Listed(lines []string, id string) bool {
	return slices.ContainsFunc(lines, func(line string) bool { return Line(line).Is(id) })
}

// NewLine returns the line that gives an approval in git, where some lines are spent. It is the ID itself, unless the
// ID is among those lines.
func NewLine(id string, spent []string) string {
	if !Listed(spent, id) {
		return id
	}
	highest := 1
	for _, line := range spent {
		if n, err := strconv.Atoi(Line(line).Tag()); err == nil && Line(line).Is(id) {
			highest = max(highest, n)
		}
	}
	return id + "@" + strconv.Itoa(highest+1)
}
