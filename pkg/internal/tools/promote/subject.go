package promote

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/memo"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan/content"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/tools/promote/carry"
)

// subject is one installation of a file that has promotion.
type subject struct {
	*stream
	// entry is nil for a product that the file does not have yet. named is the entry, or else the early stream's.
	entry, named *catalog.Entry
	product      *catalog.Product
	// current is the file's version, and newest is the highest version that the early clusters are asked to run.
	current, newest version.Version
	early           []member
	// moves has what could be promoted, the best first.
	moves []*move
	// unfit is the decision for an entry that cannot be promoted as it is written, or nil.
	unfit *Decision
}

// move is one thing that could be promoted: a release, with an entry that the early stream has had.
type move struct {
	*subject
	release *catalog.Release
	source  source
	// refusal is set once an obstacle is known. isChecked is set once the move has been searched for one.
	refusal   *obstacle
	isChecked bool
}

// obstacle is why a move is not made, however long it has soaked.
type obstacle struct {
	// state is Waiting or Failed.
	state State
	text  string
}

func waits(format string, args ...any) *obstacle {
	return &obstacle{Waiting, fmt.Sprintf(format, args...)}
}

func newSubject(stream *stream, entry, named *catalog.Entry) *subject {
	s := &subject{stream: stream, entry: entry, named: named}
	if d := s.read(); d.State != "" {
		s.unfit = &d
		return s
	}
	sources := s.sources()
	for _, release := range s.releases() {
		for _, source := range sources {
			if m := (&move{subject: s, release: release, source: source}); m.isPending() {
				s.moves = append(s.moves, m)
			}
		}
	}
	return s
}

func (s *subject) decision() Decision {
	return Decision{File: s.File, Name: s.named.Name, Product: s.named.Spec.Product, From: s.current.String(), Early: len(s.early)}
}

// read finds the product and the early clusters. The result has a state only if the entry cannot be promoted.
func (s *subject) read() Decision {
	d := s.decision()
	var err, versionErr error
	s.product, err = s.index.Product(s.named.Spec.Product)
	if s.entry != nil {
		d.From = s.entry.Spec.Version
		s.current, versionErr = version.Parse(d.From)
	}
	for _, early := range catalog.Counterparts(s.followed.Entries, s.named) {
		err = cmp.Or(early.Err, err)
	}
	switch err = cmp.Or(s.named.Err, err); {
	case err != nil:
		return d.is(Failed, "%v", err)
	case s.From == s.File:
		return d.is(Failed, "%s: it promotes from itself; give from the earlier stream's file", s.Place)
	case versionErr != nil:
		return d.is(Skipped, "its version is not one release, so it is left as it is")
	case s.entry != nil && s.entry.Place("version").File == s.From:
		return d.is(Skipped, "it inherits its version from %s; give it one of its own", s.From)
	}
	if s.gather(); len(s.early) == 0 {
		return d.is(Skipped, "no cluster that extends %s has %s, so it is left as it is", s.From, s.product.Name)
	}
	return d
}

// gather finds the early clusters. A cluster that runs ahead of its stream makes no version pending, unless all the
// early clusters do.
func (s *subject) gather() {
	var resolved memo.Table[string, version.Version]
	asked := func(e *catalog.Entry) version.Version {
		found, _ := resolved.Get(e.Spec.Version, func() (version.Version, error) {
			release, _, err := s.product.Resolve(e.Spec.Version)
			if err != nil {
				return version.Version{}, err
			}
			return release.Version, nil
		})
		return found
	}
	for _, c := range s.earlyClusters {
		for _, e := range catalog.Counterparts(c.Entries, s.named) {
			m := newMember(c, e, asked(e), s.Readings[c.Name])
			if len(s.early) == 0 || m.asked.Compare(s.newest) < 0 {
				s.newest = m.asked
			}
			s.early = append(s.early, m)
		}
	}
	if own := catalog.Counterparts(s.followed.Entries, s.named); len(own) == 1 && asked(own[0]).Compare(s.newest) > 0 {
		s.newest = asked(own[0])
	}
}

// releases returns the releases from the current version up that are asked for or have been Ready somewhere, the
// highest first. A release above s.newest is left out even if it has soaked, because it was taken back in git.
func (s *subject) releases() (releases []*catalog.Release) {
	texts := map[string]bool{s.newest.String(): true}
	for _, m := range s.early {
		for _, soak := range m.Soaks {
			texts[soak.Version] = true
		}
	}
	for text := range texts {
		v, err := version.Parse(text)
		if err != nil || v.Compare(s.current) < 0 || v.Compare(s.newest) > 0 {
			continue
		}
		if release := s.product.Release(v); release != nil && release.Spec.Withdrawn == "" {
			releases = append(releases, release)
		}
	}
	slices.SortFunc(releases, func(a, b *catalog.Release) int { return b.Version.Compare(a.Version) })
	return slices.Compact(releases)
}

// isPending reports whether the move changes the file, and is what the early stream asks for or has run.
func (m *move) isPending() bool {
	if m.release.Version == m.current && len(m.changes()) == 0 {
		return false
	}
	if m.source.isPresent && m.release.Version == m.newest {
		return true
	}
	return slices.ContainsFunc(m.early, func(early member) bool { return slices.ContainsFunc(early.Soaks, m.isSoakOfEntry) })
}

// isSoakOfEntry reports whether a span is of the move's version and entry. Its files may have been other ones.
func (m *move) isSoakOfEntry(span api.Soak) bool {
	return span.Version == m.release.Version.String() && slices.Contains(m.source.digests, span.Entries[m.From])
}

func (s *subject) later() carry.Side { return carry.Side{Index: s.index, Entry: s.entry} }

// carries reports whether more than the version moves.
func (m *move) carries() bool { return m.Carry && m.source.Entry != nil }

// changes returns the paths of the entry that the move changes.
func (m *move) changes() []string {
	if !m.carries() {
		return nil
	}
	return content.Lacking(m.source.Content(), m.later().Content(), m.Keep)
}

// removals returns the changes in which the move takes something away.
func (m *move) removals() []string { return slices.DeleteFunc(m.changes(), m.source.Content().Says) }

// describeChanges gives "the new values.port, and the removal of patches". It is "" if only the version moves.
func (m *move) describeChanges() string {
	removed := m.removals()
	var parts []string
	if written := slices.DeleteFunc(m.changes(), sets.New(removed...).Has); len(written) > 0 {
		parts = append(parts, "the new "+somePaths(written))
	}
	if len(removed) > 0 {
		parts = append(parts, "the removal of "+somePaths(removed))
	}
	return strings.Join(parts, ", and ")
}

// String names what moves, as in "2.0.0" or "2.0.0 with the new values.port".
func (m *move) String() string {
	if changes := m.describeChanges(); changes != "" && m.entry != nil {
		return fmt.Sprintf("%s with %s", m.release.Version, changes)
	}
	return m.release.Version.String()
}

func somePaths(paths []string) string { return terminal.Some(paths, 6) }
