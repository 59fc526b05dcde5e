package promote

import (
	"fmt"
	"io/fs"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/plan/content"
	"hopwise.dev/hopwise/pkg/internal/plan/route"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/tools/promote/carry"
)

// wasReverted reports whether the later stream has had the move, with the same files, until a person took it back.
func (m *move) wasReverted() bool {
	has := func(later carry.Side) bool {
		return versionOf(later) == m.release.Version && (!m.carries() || m.covers(later, m.source.Side))
	}
	for i := 1; m.history.at(i) != nil && m.hasRelease(m.history.at(i)); i++ {
		if had := m.laterAt(m.history.at(i)); has(had) {
			return m.isUnchangedSince(had) && (m.release.Version != m.current || !m.wasPromotedOver(i))
		}
	}
	return false
}

// earlyWentBelow reports whether the early stream's version has been lower than the move's, since it last was the move's.
func (m *move) earlyWentBelow() bool {
	for i := 0; m.history.at(i) != nil; i++ {
		switch asked := versionOf(m.earlyAt(m.history.at(i)).Side); {
		case asked.IsZero(), asked == m.release.Version:
			return false
		case asked.Compare(m.release.Version) < 0:
			return m.hadBefore(i)
		}
	}
	return false
}

// hadBefore reports whether the early stream had the move's version before a state. It may have only passed it as a stop.
func (m *move) hadBefore(i int) bool {
	for ; m.history.at(i) != nil && m.hasRelease(m.history.at(i)); i++ {
		if versionOf(m.earlyAt(m.history.at(i)).Side).Compare(m.release.Version) >= 0 {
			return true
		}
	}
	return false
}

func (m *move) hasRelease(state *content.Index) bool {
	_, err := fs.Stat(state.Files(), m.release.Dir)
	return err == nil || m.product.AnyVersion
}

// isUnchangedSince reports whether the move is what the later stream once had.
func (m *move) isUnchangedSince(had carry.Side) bool {
	return m.hasSameFiles(had.Index) && m.covers(had, m.source.Side)
}

func (m *move) hasSameFiles(state *content.Index) bool {
	product, err := state.Product(m.product.Name)
	if err != nil || product.Release(m.release.Version) == nil {
		return false
	}
	return state.Release(product.Release(m.release.Version)).Digest == m.index.Release(m.release).Digest
}

// lastEdit returns the index of the newest state in which the later entry was not as it is now. There may be no such state.
func (m *move) lastEdit() (i int) {
	for m.history.at(i) != nil && m.isSame(m.laterAt(m.history.at(i)), m.later()) {
		i++
	}
	return i
}

// undoneEdits returns the paths that a person has changed last in the later entry, and that the move would put back.
func (m *move) undoneEdits() []string {
	if len(m.changes()) == 0 || m.history.at(m.lastEdit()) == nil || m.wasPromotedOver(m.lastEdit()) {
		return nil
	}
	had := m.laterAt(m.history.at(m.lastEdit()))
	if had.Entry == nil {
		return nil
	}
	return slices.DeleteFunc(m.changes(), sets.New(content.Lacking(m.source.Content(), had.Content(), m.Keep)...).Has)
}

// wasPromotedOver reports whether the later stream left its entry of a state for one that the early stream had by then.
func (m *move) wasPromotedOver(i int) bool {
	had := m.laterAt(m.history.at(i))
	next := m.laterAt(m.history.at(i - 1))
	if versionOf(next).Compare(versionOf(had)) > 0 {
		return true
	}
	for j := i - 1; m.history.at(j) != nil; j++ {
		if j > i && !m.isSame(m.laterAt(m.history.at(j)), had) {
			break
		}
		if m.covers(next, m.earlyAt(m.history.at(j)).Side) {
			return true
		}
	}
	return false
}

// wantsAgain reports whether a person has asked for the move, whatever went wrong before.
func (m *move) wantsAgain() bool { return m.Again != nil && m.Again(m.named.Name) }

// again is the obstacle for a move that has gone wrong before.
func (m *move) again(format string, args ...any) *obstacle {
	command := terminal.Command{"hopwise", "promote", m.File, "--again=" + m.named.Name}
	return waits("%s\nto promote it all the same: %s", fmt.Sprintf(format, args...), command)
}

// takenBack refuses a move that an early cluster has left, or that the later stream was reverted from.
func (m *move) takenBack() *obstacle {
	if m.wantsAgain() {
		return nil
	}
	// What the early stream asks for now has changed if its content has. Anything older is judged by its version alone.
	isAsked := m.source.isPresent && m.release.Version == m.newest
	for _, early := range m.early {
		for _, setback := range m.setbacksOn(early.cluster, early.entry) {
			isLeft := setback.Kind == api.SetbackLeft && m.isOf(setback, m.release) && m.hasEntryOf(setback)
			isOfOlder := !isAsked && setback.Version == m.release.Version.String() && setback.Kind != api.SetbackFailed
			if isLeft || isOfOlder {
				return m.again("%s went back from %s, which has not changed since", early.cluster, m)
			}
		}
	}
	if !isAsked && m.earlyWentBelow() {
		return m.again("%s went back from %s", m.From, m)
	}
	if undone := m.undoneEdits(); len(undone) > 0 && m.release.Version == m.current && m.hasSameFiles(m.history.at(m.lastEdit())) {
		return m.again("that would undo an edit by hand to %s in %s", somePaths(undone), m.File)
	}
	if m.wasReverted() {
		return m.again("%s was reverted from %s, which has not changed since", m.File, m)
	}
	return nil
}

// setBackLater refuses a move that has gone wrong on a later cluster. It takes the later entry as the move leaves it.
func (m *move) setBackLater(edited carry.Side) *obstacle {
	if m.wantsAgain() {
		return nil
	}
	for _, c := range m.laterClusters {
		for _, setback := range m.setbacksOn(c.Name, m.named) {
			if setback.Entries[m.File] != edited.Content().Digest {
				continue
			}
			failedOnTheWay := slices.ContainsFunc(m.path(), func(hop route.Move) bool { return m.isOf(setback, hop.Release) })
			switch {
			case setback.Kind == api.SetbackFailed && (failedOnTheWay || m.isOf(setback, m.release)):
				return m.again("%s has failed on %s, and has not changed since", setback.Version, c.Name)
			case m.isOf(setback, m.release) && m.release.Version != m.current:
				return m.again("%s was reverted from %s, which has not changed since", c.Name, m)
			}
		}
	}
	return nil
}

func (m *move) isOf(setback api.Setback, release *catalog.Release) bool {
	return setback.Version == release.Version.String() && setback.Files == m.index.Release(release).Digest
}

// hasEntryOf reports whether the early stream's entry at a setback was the move's, but for what is kept. The stream may
// have had other entries in between.
func (m *move) hasEntryOf(setback api.Setback) bool {
	digest := setback.Entries[m.From]
	if slices.Contains(m.source.digests, digest) {
		return true
	}
	for i := 0; m.history.at(i) != nil && m.hasRelease(m.history.at(i)); i++ {
		if then := m.earlyAt(m.history.at(i)); slices.Contains(then.digests, digest) {
			return m.isSame(then.Side, m.source.Side)
		}
	}
	return false
}

// setbacksOn returns what a cluster has last reported. Even an old or unsigned report may hold a move back.
func (m *move) setbacksOn(cluster string, entry *catalog.Entry) []api.Setback {
	if in := m.reported(cluster, entry.Name); in != nil {
		return in.Setbacks
	}
	return nil
}
