package promote

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/plan/content"
	"hopwise.dev/hopwise/pkg/internal/plan/route"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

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
	now := m.index.Release(hop.Release).With(m.source.Content())
	if hop.Release != m.release {
		// What the stop shares with the release that is promoted has soaked with that one.
		sharesOnlySoaked := sets.New(m.index.Release(m.release).Shared...).HasAll(now.Shared...)
		if now.Digest != ran.Files && (now.Own != ran.Own || !sharesOnlySoaked) {
			return "the stop " + ran.Version
		}
	}
	actions := hop.Release.Spec.Actions
	if m.source.Entry != nil {
		actions = slices.Concat(actions, m.source.Entry.Spec.Actions)
		for _, a := range m.source.Entry.Spec.Actions {
			if content.Keep(m.Keep).Has("actions." + a.Name) {
				delete(now.Actions, content.StepOf(a))
			}
		}
	}
	for _, step := range slices.Sorted(maps.Keys(now.Actions)) {
		isSkipped := slices.ContainsFunc(actions, func(a api.Action) bool {
			return content.StepOf(a) == step && !catalog.RunsOn(a, catalog.Upgrade, hop.From)
		})
		if now.Actions[step] != ran.Actions[step] && !isSkipped {
			return fmt.Sprintf("the %s of %s", step, ran.Version)
		}
	}
	return ""
}
