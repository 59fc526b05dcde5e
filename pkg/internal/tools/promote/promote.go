// Package promote decides what a stream takes from an earlier one, by the clusters' reports. It is pure.
package promote

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"time"

	"hopwise.dev/hopwise/pkg/internal/engine/report"
	"hopwise.dev/hopwise/pkg/internal/plan/content"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/overlay"
)

// State is the outcome for one installation of one file.
type State string

// The states.
const (
	Promoted State = "promoted"
	// Current means that nothing is pending.
	Current State = "current"
	Waiting State = "waiting"
	Failed  State = "failed"
	// Skipped means that the entry can never be promoted as it is written.
	Skipped State = "skipped"
)

// Decision is the outcome for one installation of one file. Its JSON is what the promote command prints.
type Decision struct {
	File    string `json:"file"`
	Name    string `json:"name"`
	Product string `json:"product"`
	State   State  `json:"state"`
	// From is the file's version, which a new product lacks. To is the version that is promoted or awaited.
	From    string `json:"from"`
	To      string `json:"to,omitempty"`
	Message string `json:"message"`
	// Until is when the wait ends if nothing breaks. It is zero if that is not known.
	Until time.Time `json:"until,omitzero"`
	// Early counts the early clusters, and Soaked has those on which To has soaked.
	Early  int    `json:"early,omitempty"`
	Soaked []Soak `json:"soaked,omitempty"`
	// Changes has the paths of the entry that are carried, or that wait to be. Removed has those that are taken away.
	Changes []string `json:"changes,omitempty"`
	Removed []string `json:"removed,omitempty"`
	// Clusters has the early clusters that have failed, are awaited, or are silent.
	Clusters []Holdup `json:"clusters,omitempty"`
	// Untested has the hops on the later clusters' paths that no early cluster took.
	Untested []string `json:"untested,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	// Hold is YAML for the file, which keeps the later clusters from going on to a version that has failed.
	Hold string `json:"hold,omitempty"`
}

// Holdup is why one cluster holds a release back.
type Holdup struct {
	Name   string    `json:"name"`
	Reason string    `json:"reason"`
	Until  time.Time `json:"until,omitzero"`
}

// Soak is the span of time for which one cluster has run what is promoted.
type Soak struct {
	Name  string    `json:"name"`
	Since time.Time `json:"since"`
	Until time.Time `json:"until"`
}

// Request says what to decide.
type Request struct {
	Repository *catalog.Repository
	Promotions []*catalog.Promotion
	// Readings has each cluster's reading, by the cluster's name.
	Readings map[string]report.Reading
	// Past returns the repository's commits. It is nil outside git.
	Past func() (Past, error)
	// Again reports whether a person wants an installation promoted, though that has gone wrong before.
	Again func(name string) bool
	Now   time.Time
}

// Past is the history of a repository.
type Past struct {
	// Commits has the newest first.
	Commits []fs.FS
	// Cut is set for a shallow clone.
	Cut bool
}

// Decide returns a decision for each entry of each file. It also returns the new text of the files that change, with nil
// for a file that is removed. Each promotion sees the edits to the stream that it follows, so a second run finds nothing left.
func Decide(ctx context.Context, request Request) (decisions []Decision, edits map[string][]byte, err error) {
	edits = map[string][]byte{}
	states := []*content.Index{content.NewIndex(request.Repository)}
	for _, promotion := range EarliestFirst(request.Promotions) {
		s, err := newStream(request, promotion, states)
		if err != nil {
			return nil, nil, err
		}
		decided, edited, err := s.decide(ctx)
		if err != nil {
			return nil, nil, err
		}
		decisions = append(decisions, decided...)
		if len(edited) > 0 {
			maps.Copy(edits, edited)
			states = slices.Insert(states, 0, withEdits(states[0], edited))
		}
	}
	return decisions, edits, nil
}

func withEdits(index *content.Index, edits map[string][]byte) *content.Index {
	return content.NewIndex(catalog.Open(overlay.New(index.Files()).Apply(edits)))
}

// EarliestFirst sorts promotions by how many of the others come before them.
func EarliestFirst(promotions []*catalog.Promotion) []*catalog.Promotion {
	follows := map[string]string{}
	for _, p := range promotions {
		follows[p.File] = p.From
	}
	depth := func(p *catalog.Promotion) (n int) {
		for file := p.From; follows[file] != "" && n < len(promotions); file = follows[file] { // Lint reports a circle.
			n++
		}
		return n
	}
	return slices.SortedStableFunc(slices.Values(promotions), func(a, b *catalog.Promotion) int { return depth(a) - depth(b) })
}

func (d Decision) is(state State, format string, args ...any) Decision {
	d.State = state
	d.Message = fmt.Sprintf(format, args...)
	return d
}
