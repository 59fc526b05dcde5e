package promote

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/plan/content"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/edit"
	"hopwise.dev/hopwise/pkg/internal/tools/promote/carry"
)

// edit returns the files as some moves leave them. It makes them in the order of the file, as an alias follows its anchor.
func (s *stream) edit(moves []*move) (map[string][]byte, error) {
	file, err := edit.Read(s.index.Files(), s.File)
	if err != nil {
		return nil, err
	}
	moves = slices.SortedStableFunc(slices.Values(moves), func(a, b *move) int { return a.line() - b.line() })
	var entries []edit.Path
	for _, m := range moves {
		entries = append(entries, edit.EntryPath(m.named.Name))
	}
	edits := map[string][]byte{}
	original := file.Text
	err = file.Within(entries, func() error {
		for _, m := range moves {
			files, err := m.editEntry(file)
			if err != nil {
				return err
			}
			maps.Copy(edits, files)
		}
		return nil
	})
	if !bytes.Equal(file.Text, original) {
		edits[file.Name] = file.Text
	}
	return edits, err
}

// line returns where the move's entry stands in its file. A new entry comes last.
func (m *move) line() int {
	if m.entry == nil {
		return math.MaxInt32
	}
	return m.entry.Place("").Line
}

func (m *move) editEntry(file *edit.File) (map[string][]byte, error) {
	if m.entry != nil && (m.release.Version != m.current || m.entry.Place("version").File == file.Name) {
		if err := m.keepsInStep(file); err != nil {
			return nil, err
		}
		if err := file.SetVersion(m.named.Name, m.release.Version.String()); err != nil {
			return nil, err
		}
	}
	if !m.carries() {
		return nil, nil
	}
	return carry.Entry(carry.Request{
		File: file, Name: m.named.Name, Version: m.release.Version.String(),
		Early: m.source.Side, Later: m.later(), Keep: m.Keep, TimesNamed: m.timesNamed,
	})
}

// keepsInStep refuses to replace an alias of another entry's version, for as long as the early stream has the two alike.
func (m *move) keepsInStep(file *edit.File) error {
	anchor := file.AnchorOf(edit.EntryPath(m.named.Name, "version"))
	written, _ := file.Get(anchor)
	if len(anchor) != 3 || anchor[0] != "products" || strings.TrimPrefix(fmt.Sprint(written), "v") == m.release.Version.String() {
		return nil
	}
	other := catalog.Find(m.followed.Entries, anchor[1])
	if other == nil || m.source.Entry == nil || other.Spec.Version != m.source.Entry.Spec.Version {
		return nil
	}
	return edit.SharedError{File: file.Name, Edited: edit.EntryPath(m.named.Name), Reached: edit.EntryPath(other.Name)}
}

// blameEdits finds the moves that keep some moves from being written together.
func (s *stream) blameEdits(moves []*move, together error) refusals {
	refused := refusals{}
	for _, m := range moves {
		_, err := s.edit([]*move{m})
		shared, isShared := errors.AsType[edit.SharedError](err)
		reachesOnlyMoves := isShared && slices.ContainsFunc(moves, func(other *move) bool {
			return slices.Equal(shared.Reached, edit.EntryPath(other.named.Name))
		})
		switch {
		case err == nil, reachesOnlyMoves:
		case isShared:
			refused[m] = waits("%s is not promoted with it\n%v", shared.Reached, err)
		default:
			refused[m] = &obstacle{Failed, fmt.Sprintf("%s cannot be written: %v", m, err)}
		}
	}
	if len(refused) == 0 {
		refused[moves[0]] = &obstacle{Failed, fmt.Sprintf("%s cannot be written: %v", moves[0], together)}
	}
	return refused
}

// checkEdited refuses an edit that has not made the entry what has soaked, or that has changed what belongs to the stream.
func (m *move) checkEdited(edited carry.Side) *obstacle {
	if edited.Entry == nil || edited.Entry.Err != nil {
		return &obstacle{Failed, fmt.Sprintf("%s would leave no usable entry: %v", m, cmp.Or(edited.Entry, m.named).Err)}
	}
	keep := content.Keep(m.Keep).Between(m.source.Content(), m.later().Content())
	wrong := content.Lacking(m.source.Content(), edited.Content(), keep)
	if m.carries() {
		wrong = append(wrong, content.KeptDifferences(m.later().Content(), edited.Content(), keep)...)
	}
	if m.entry != nil {
		wrong = append(wrong, content.OwnDifferences(m.entry, edited.Entry)...)
	}
	if versionOf(edited) != m.release.Version {
		wrong = append(wrong, "version")
	}
	if len(wrong) > 0 {
		return &obstacle{Failed, fmt.Sprintf("an edit of this file would leave it with the wrong %s\n"+
			"look for it in the files that this one extends, and at its anchors; or list it under keep in promotion", somePaths(wrong))}
	}
	return nil
}
