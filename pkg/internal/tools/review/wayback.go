package review

import (
	"fmt"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/tools/review/hazard"
)

// describeWayBack flags a hop that a reverted commit cannot undo even while the hop is under way. It also says whether
// a revert can undo the hop after it has finished.
func (m *move) describeWayBack() {
	if m.Kind == plan.Downgrade {
		m.flag(hazard.Warning(hazard.Downgrade, "it goes down from %s to %s, and no action runs", m.From, m.To))
	}
	obstacles := m.Irreversible(m.steps)
	switch {
	case obstacles.Any() && m.Kind == plan.Change:
		m.flag(hazard.Warning(hazard.Irreversible, "the change cannot be undone: %s", causes(obstacles)))
	case obstacles.Any():
		m.flag(hazard.Warning(hazard.Irreversible, "there is no way back to %s: %s", m.From, causes(obstacles)))
	}
	if m.Kind != plan.Upgrade {
		return
	}
	switch allowed := m.Release.DowngradeTo; {
	case obstacles.Any():
		m.out.Revert = "It cannot be reverted, even while it is under way."
	case allowed != "" && catalog.Range(allowed).Contains(m.From):
		m.out.Revertible = true
		m.out.Revert = fmt.Sprintf("Once finished, it can still be reverted: %s has downgradeTo %s.", m.To, allowed)
	default:
		m.out.Revert = fmt.Sprintf("Once finished, it cannot be reverted: %s has no downgradeTo that covers %s.", m.To, m.From)
	}
}

func causes(obstacles plan.Obstacles) string {
	var all, versions []string
	if len(obstacles.Actions) > 0 {
		all = append(all, "it runs "+strings.Join(slices.Compact(obstacles.Actions), ", "))
	}
	stored := map[string][]string{}
	for _, c := range obstacles.Storage {
		if stored[c.After.Storage] == nil {
			versions = append(versions, c.After.Storage)
		}
		stored[c.After.Storage] = append(stored[c.After.Storage], c.After.Object.ID.Name)
	}
	for _, v := range versions {
		verb := " is"
		if len(stored[v]) > 1 {
			verb = " are"
		}
		all = append(all, hazard.Some(stored[v], ", ")+verb+" then stored as "+v)
	}
	return strings.Join(all, "; ")
}

// describeSkipped gives the notes of the releases that the hop passes over, each text once.
func (m *move) describeSkipped() {
	target := releaseOf(m.after, m.To)
	if m.Kind != plan.Upgrade || target == nil {
		return
	}
	seen := map[string]bool{"": true, m.Notes: true}
	for _, r := range target.Product.Releases {
		if r.Version.Compare(m.From) > 0 && r.Version.Compare(m.To) < 0 && !seen[r.Spec.Notes] {
			seen[r.Spec.Notes] = true
			m.out.Skipped = append(m.out.Skipped, Skipped{r.Version.String(), r.Spec.Notes})
		}
	}
}
