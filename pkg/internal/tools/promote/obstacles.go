package promote

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/content"
	"hopwise.dev/hopwise/pkg/internal/plan/route"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/edit"
	"hopwise.dev/hopwise/pkg/internal/tools/promote/carry"
)

// obstacle returns the first reason not to make a move, other than its soak. It returns nil if there is none.
func (m *move) obstacle() *obstacle {
	checks := []func() *obstacle{m.noPath, m.entriesDiffer, m.secretsLack, m.overridden, m.takenBack, m.editedOnTheWay}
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

// secretsLack refuses a move that has soaked with a secret which a later cluster plainly does not have. No secret is
// carried, so the release's default would take its place.
func (m *move) secretsLack() *obstacle {
	if m.source.Entry == nil {
		return nil
	}
	keep := content.Keep(m.Keep)
	encrypted := slices.DeleteFunc(slices.Clone(m.source.Content().Encrypted), keep.Has)
	if keep.Has("valuesFiles") {
		encrypted = nil
	}
	readsValuesFrom := len(m.source.Entry.Spec.ValuesFrom) > 0 && !keep.Has("valuesFrom")
	if len(encrypted) == 0 && !readsValuesFrom {
		return nil
	}
	for _, c := range m.laterClusters {
		entry := catalog.Find(c.Entries, m.named.Name)
		own := m.index.Entry(entry)
		switch {
		case entry == nil && (m.entry != nil || readsValuesFrom): // It does not run the product, or gets valuesFrom with it.
		case entry != nil && len(entry.Spec.ValuesFrom) > 0:
		case readsValuesFrom && len(own.Encrypted) == 0:
			return waits("%s has valuesFrom, which is never carried, and %s has none\n"+
				"give it its own, or list valuesFrom under keep in promotion", m.From, c.Name)
		default:
			if lacking := slices.DeleteFunc(slices.Clone(encrypted), own.Gives); len(lacking) > 0 {
				return waits("%s has %s encrypted, which is never carried, and %s lacks it\n"+
					"give this stream's entry its own encrypted file, or list that under keep in promotion", m.From, somePaths(lacking), c.Name)
			}
		}
	}
	return nil
}

// overridden refuses a move that no early cluster has run as the stream has it. Clusters differ in their values, so that
// is about the values that move, and about patches and images.
func (m *move) overridden() *obstacle {
	stream := m.index.Entry(catalog.Find(m.followed.Entries, m.early[0].entry.Name))
	suspects := content.Keep(slices.DeleteFunc(m.changes(), content.Keep{"patches", "images"}.Has))
	for _, field := range []string{"patches", "images"} {
		if !m.laterClustersHave(field, m.index.Entry(m.early[0].entry)) {
			suspects = append(suspects, field)
		}
	}
	var everywhere []string
	for i, early := range m.early {
		own := content.Differences(stream, m.index.Entry(early.entry), m.Keep)
		if i == 0 {
			everywhere = slices.DeleteFunc(slices.Clone(own), func(path string) bool { return !suspects.Touches(path) })
		}
		if everywhere = slices.DeleteFunc(everywhere, func(path string) bool { return !slices.Contains(own, path) }); len(everywhere) == 0 {
			return nil
		}
	}
	return waits("every early cluster has its own %s, so none has run what %s says\n"+
		"move that into the stream, or list it under keep in promotion if it belongs to each cluster", somePaths(everywhere), m.From)
}

// laterClustersHave reports whether every later cluster has a field as some entry has it.
func (m *move) laterClustersHave(field string, other *content.Entry) bool {
	return len(m.laterClusters) > 0 && !slices.ContainsFunc(m.laterClusters, func(c *catalog.Cluster) bool {
		return slices.Contains(content.Differences(other, m.index.Entry(catalog.Find(c.Entries, m.named.Name)), nil), field)
	})
}

// editedOnTheWay refuses a path with a stop or a migration that was edited after the early clusters ran it. They will not
// run it again, so no soak can vouch for it.
func (m *move) editedOnTheWay() *obstacle {
	if m.wantsAgain() || m.entry == nil {
		return nil
	}
	for _, hop := range m.path() {
		var edited string
		for _, upgrade := range m.upgradesTo(hop.Release) {
			if edited = m.editedSince(upgrade, hop); edited == "" {
				break
			}
		}
		if edited != "" {
			return m.again("%s was edited after the early clusters ran it\nrestore it, or take an early cluster through that upgrade again", edited)
		}
	}
	return nil
}

// upgradesTo returns what the early clusters ran when they were upgraded to a release.
func (m *move) upgradesTo(release *catalog.Release) (upgrades []api.Upgrade) {
	for _, early := range m.early {
		for _, upgrade := range early.Upgrades {
			if upgrade.Done && upgrade.Version == release.Version.String() {
				upgrades = append(upgrades, upgrade)
			}
		}
	}
	return upgrades
}

// editedSince names what a hop would run that differs from what an upgrade ran. It returns "" if there is nothing.
func (m *move) editedSince(ran api.Upgrade, hop route.Move) string {
	now := m.index.Release(hop.Release)
	if hop.Release != m.release {
		// What the stop shares with the release that is promoted has soaked with that one.
		sharesOnlySoaked := sets.New(m.index.Release(m.release).Shared...).HasAll(now.Shared...)
		if now.Digest != ran.Files && (now.Own != ran.Own || !sharesOnlySoaked) {
			return "the stop " + ran.Version
		}
	}
	for _, step := range slices.Sorted(maps.Keys(now.Actions)) {
		isSkipped := slices.ContainsFunc(hop.Release.Spec.Actions, func(a api.Action) bool {
			return plan.Key{Kind: plan.ActionStep, Name: a.Name}.String() == step && !catalog.RunsOn(a, catalog.Upgrade, hop.From)
		})
		if now.Actions[step] != ran.Actions[step] && !isSkipped {
			return fmt.Sprintf("the %s of %s", step, ran.Version)
		}
	}
	return ""
}
