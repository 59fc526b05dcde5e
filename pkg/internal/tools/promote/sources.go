package promote

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan/content"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/tools/promote/carry"
)

// source is an entry that the early stream has had. Its Entry is nil if only the early clusters' own files have one.
type source struct {
	carry.Side
	// digests has the digest of each form of it that differs only in what is kept.
	digests []string
	// states has the states of the history that have one of those forms.
	states []*content.Index
	// isPresent is set for the entry that the early stream has now.
	isPresent bool
}

// earlyAt and laterAt return the subject's entries in a state of the history.
func (s *subject) earlyAt(state *content.Index) source {
	found := source{Side: carry.Side{Index: state}, states: []*content.Index{state}}
	entries, _ := state.EntriesOf(s.From) // The history has only states that can be read.
	for _, entry := range slices.Backward(catalog.Counterparts(entries, s.named)) {
		found.Entry = entry
		found.digests = append(found.digests, found.Content().Digest)
	}
	if found.Entry == nil {
		found.digests = []string{""}
	}
	return found
}

func (s *subject) laterAt(state *content.Index) carry.Side {
	entries, _ := state.EntriesOf(s.File)
	entry := catalog.Find(entries, s.named.Name)
	if entry != nil && entry.Spec.Absent {
		entry = nil
	}
	return carry.Side{Index: state, Entry: entry}
}

// covers reports whether a later entry has all that an early one has.
func (s *subject) covers(later, early carry.Side) bool {
	return later.Entry != nil && len(content.Lacking(early.Content(), later.Content(), s.Keep)) == 0
}

func (s *subject) isSame(a, b carry.Side) bool {
	return (a.Entry == nil) == (b.Entry == nil) && len(content.Differences(a.Content(), b.Content(), s.Keep)) == 0
}

// versionOf returns the version that an entry names, or zero.
func versionOf(side carry.Side) (v version.Version) {
	if side.Entry != nil {
		v, _ = version.Parse(side.Entry.Spec.Version)
	}
	return v
}

// sources returns the early stream's entry and, under carry, those that it has had since the later entry last changed.
// So frequent commits hold nothing back that has soaked. An entry that the early stream has gone back from is left out.
func (s *subject) sources() []source {
	sources := []source{s.earlyAt(s.index)}
	sources[0].isPresent = true
	sought := s.soakedDigests()
	sought.Delete(sources[0].digests...)
	laterIsAsNow := true
	for i := 1; (len(sought) > 0 || len(sources) > 1) && s.history.at(i) != nil; i++ {
		later := s.laterAt(s.history.at(i))
		laterIsAsNow = laterIsAsNow && s.isSame(later, s.later()) && versionOf(later) == s.current
		older := s.earlyAt(s.history.at(i))
		if at := slices.IndexFunc(sources, func(known source) bool { return s.isSame(known.Side, older.Side) }); at >= 0 {
			sources = sources[:at+1] // The stream went back to this entry from those that follow it here.
			sources[at].digests = append(sources[at].digests, older.digests...)
			sources[at].states = append(sources[at].states, older.Index)
		} else {
			isOlderThanPromoted := !laterIsAsNow || s.covers(s.later(), sources[len(sources)-1].Side)
			if !s.Carry || older.Entry == nil || isOlderThanPromoted {
				break
			}
			if older.Entry.Err == nil {
				sources = append(sources, older)
			}
		}
		sought.Delete(older.digests...)
	}
	return sources
}

// soakedDigests returns the digests of the early stream's entry with which a cluster has been Ready, at a version that
// could move.
func (s *subject) soakedDigests() sets.Set[string] {
	digests := sets.New[string]()
	isPending := s.newest != s.current || s.hasPendingChange()
	for _, m := range s.early {
		for _, span := range m.Soaks {
			if at, _ := version.Parse(span.Version); isPending && at.Compare(s.current) >= 0 {
				digests.Insert(span.Entries[s.From])
			}
		}
	}
	return digests
}
