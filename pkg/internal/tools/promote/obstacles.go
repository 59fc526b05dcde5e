package promote

import (
	"fmt"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/plan/content"
	"hopwise.dev/hopwise/pkg/internal/plan/route"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/edit"
	"hopwise.dev/hopwise/pkg/internal/tools/promote/carry"
)

// obstacle returns the first reason not to make a move, other than its soak. It returns nil if there is none.
func (m *move) obstacle() *obstacle {
	checks := []func() *obstacle{
		m.noPath, m.entriesDiffer, m.secretsLack, m.movesSealed, m.variablesHidden, m.overridden, m.takenBack, m.editedOnTheWay,
	}
	for i := 0; m.refusal == nil && !m.isChecked && i < len(checks); i++ {
		m.refusal = checks[i]()
	}
	m.isChecked = true
	return m.refusal
}

func (m *move) route() ([]route.Move, error) {
	if m.release.Version == m.current {
		return nil, nil
	}
	return route.Find(route.Request{Product: m.product, From: m.current, To: m.release})
}

// path returns the hops of a cluster that is at the file's version.
func (m *move) path() []route.Move {
	hops, _ := m.route() // noPath has reported a fault.
	return hops
}

func (m *move) noPath() *obstacle {
	if _, err := m.route(); err != nil {
		return &obstacle{Failed, "it cannot get there: " + err.Error()}
	}
	return nil
}

// differences returns the paths at which the early stream's present entries differ from a later entry.
func (s *subject) differences(later carry.Side) (paths []string) {
	counterparts := catalog.Counterparts(s.followed.Entries, s.named)
	if len(counterparts) == 0 {
		counterparts = []*catalog.Entry{nil}
	}
	for _, early := range counterparts {
		paths = append(paths, content.Lacking(s.index.Entry(early), later.Content(), s.Keep)...)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (s *subject) describeDifferences(paths []string) string {
	remedy := "set carry: true in promotion to move that too, or list it under keep if it belongs to this stream"
	if s.Carry {
		remedy = "make them the same, or list it under keep in promotion if it belongs to this stream"
	}
	return fmt.Sprintf("its entry differs from that of %s in %s\n%s", s.From, somePaths(paths), remedy)
}

// entriesDiffer refuses a version that would run with another entry than it has soaked with.
func (m *move) entriesDiffer() *obstacle {
	later := m.later()
	if m.carries() {
		later = m.earlyAt(m.index).Side // The early stream may have the product several times.
	}
	differing := m.differences(later)
	if len(differing) > 0 && !m.carries() {
		// A value may follow the version, by an anchor.
		if file, err := edit.Read(m.index.Files(), m.File); err == nil && file.SetVersion(m.named.Name, m.release.Version.String()) == nil {
			differing = m.differences(m.laterAt(withEdits(m.index, map[string][]byte{file.Name: file.Text})))
		}
	}
	if len(differing) > 0 {
		return waits("%s", m.describeDifferences(differing))
	}
	return nil
}
