package promote

import (
	"fmt"
	"io/fs"
	"slices"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/plan/route"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/tools/promote/carry"
)

// wasReverted reports whether the later stream has had the move, with the same files, until a person took it back.
func (m *move) wasReverted() bool {
	has := func(later carry.Side) bool {
		return versionOf(later) == m.release.Version && (!m.carries() || m.covers(later, m.source.Side))
	}
	for i := 1; m.history.at(i) != nil; i++ {
		state := m.history.at(i)
		if _, err := fs.Stat(state.Files(), m.release.Dir); err != nil && !m.product.AnyVersion {
			return false
		}
		if had := m.laterAt(state); has(had) {
			return m.isUnchangedSince(had) && !m.wasPromotedOver(i)
		}
	}
	return false
}

// isUnchangedSince reports whether the move is what the later stream once had.
func (m *move) isUnchangedSince(had carry.Side) bool {
	product, err := had.Index.Product(m.product.Name)
	if err != nil || product.Release(m.release.Version) == nil {
		return false
	}
	sameFiles := had.Index.Release(product.Release(m.release.Version)).Digest == m.index.Release(m.release).Digest
	return sameFiles && m.covers(had, m.source.Side)
}

// wasPromotedOver reports whether the later stream left its entry of a state by following the early stream.
func (m *move) wasPromotedOver(i int) bool {
	had := m.laterAt(m.history.at(i))
	next := m.laterAt(m.history.at(i - 1))
	if versionOf(next) != versionOf(had) {
		return versionOf(next).Compare(versionOf(had)) > 0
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
	for _, early := range m.early {
		for _, setback := range m.setbacksOn(early.cluster, early.entry) {
			isOfEntry := slices.Contains(m.source.digests, setback.Entries[m.From])
			if setback.Kind == api.SetbackLeft && isOfEntry && m.isOf(setback, m.release) {
				return m.again("%s went back from %s, which has not changed since", early.cluster, m)
			}
		}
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

// setbacksOn returns what a cluster has last reported. Even an old or unsigned report may hold a move back.
func (m *move) setbacksOn(cluster string, entry *catalog.Entry) []api.Setback {
	if in := m.reported(cluster, entry.Name); in != nil {
		return in.Setbacks
	}
	return nil
}
