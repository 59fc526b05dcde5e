package review

import (
	"fmt"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/approval"
	"hopwise.dev/hopwise/pkg/internal/plan/route"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/tools/review/hazard"
)

// describeWayBack flags a hop that a reverted commit cannot undo even while the hop is under way. It also says whether
// a revert can undo the hop after it has finished.
func (m *move) describeWayBack() {
	if m.Kind == plan.Downgrade {
		m.describeDowngrade()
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
	case catalog.AllowsDowngrade(allowed, m.From):
		m.out.Revertible = true
		m.out.Revert = fmt.Sprintf("Once finished, it can still be reverted: %s has downgradeTo %s.", m.To, allowed)
	case m.mayBeApprovedBack():
		m.out.Revertible = true
		m.out.Revert = fmt.Sprintf("Once finished, it can be reverted with the approval %s/%s.", m.From, approval.Downgrade)
	default:
		m.out.Revert = fmt.Sprintf("Once finished, it cannot be reverted: %s has no downgradeTo that covers %s, "+
			"and no approval stands in for that.", m.To, m.From)
	}
}

// mayBeApprovedBack reports whether the catalog offers the approval of a downgrade to an upgrade's start.
func (m *move) mayBeApprovedBack() bool {
	target := releaseOf(m.after, m.To)
	if target == nil {
		return false
	}
	start := target.Product.Release(m.From)
	if start == nil {
		return false
	}
	_, err := route.Find(route.Request{Product: target.Product, From: m.To, To: start})
	return err == nil
}

// barredByRemoved returns the refusal of a downgrade past a release that the change removes. The cluster remembers what has run.
func (m *move) barredByRemoved() error {
	if m.Unvouched == nil {
		return nil
	}
	target := releaseOf(m.before, m.To)
	removed := func(r *catalog.Release) bool {
		return r.Version.Compare(m.To) > 0 && r.Version.Compare(m.From) < 0 && m.Unvouched.Release(r.Version) == nil
	}
	if target == nil || !slices.ContainsFunc(target.Product.Releases, removed) {
		return nil
	}
	_, err := route.Find(route.Request{Product: target.Product, From: m.From, To: target})
	return err
}

func (m *move) describeDowngrade() {
	if err := m.barredByRemoved(); err != nil {
		m.flag(hazard.Refusal(hazard.Downgrade, "%v%s", err, m.revertHint()))
		return
	}
	message := fmt.Sprintf("it goes down from %s to %s, and no action runs", m.From, m.To)
	if m.Unvouched != nil {
		message += fmt.Sprintf("; no downgradeTo covers that, so it waits for approval (%s)", m.approval(m.out.Version, approval.Downgrade))
	}
	if m.Unvouched != nil && m.Previous != nil && len(m.Previous.UpgradeHooks()) > 0 {
		message += fmt.Sprintf("\nthe hooks of %s may have migrated its data: %s", m.From, hazard.Some(m.Previous.UpgradeHooks(), ", "))
	}
	if m.Unvouched != nil && !m.reported {
		message += fmt.Sprintf("\nif the upgrade to %s has failed or not begun, the revert needs no approval", m.From)
	}
	m.flag(hazard.Warning(hazard.Downgrade, "%s", message))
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
