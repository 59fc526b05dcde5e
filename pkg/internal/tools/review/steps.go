package review

import (
	"context"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/tools/review/hazard"
)

func (m *move) describeSteps(ctx context.Context) {
	steps, err := m.Steps(ctx)
	if err != nil {
		m.flag(hazard.Warning(hazard.Unknown, "its steps cannot be worked out without the cluster: %v\n%s", err, dryRun))
		return
	}
	m.steps = steps
	for _, s := range steps {
		if s.Verb == plan.Act {
			m.fill(ctx, s.Action)
		} else if s.Verb == plan.RunHooks {
			m.hooks = append(m.hooks, s.Hooks...)
		} else if s.Verb == plan.RollOut && m.Kind == plan.Upgrade {
			m.actions = slices.Concat(m.actions, s.Rollout.BeforeEach, s.Rollout.AfterEach)
		}
	}
	lines, _ := m.Outline(ctx) // It fails only where Steps does.
	for _, line := range lines {
		for _, a := range m.actions {
			if a.Approval != "" && strings.HasPrefix(line, "action "+a.Name+": ") {
				line += " (" + m.approval(m.out.Version, a.Name) + ")"
			}
		}
		m.out.Steps = append(m.out.Steps, m.secrets.Hide(line))
	}
}

func (m *move) fill(ctx context.Context, a api.Action) {
	moment := render.Moment{From: m.From}
	filled, err := m.Release.Fill(ctx, a, moment)
	if err == nil && catalog.FileOf(filled) != "" {
		_, err = m.Release.File(ctx, filled, moment)
	}
	if err != nil && m.after.Entry.HasUnknownValues() && plan.Mentions([]any{a, m.Release.Jobs[catalog.FileOf(a)]}, ".Values") {
		m.flag(hazard.Warning(hazard.Unknown, "the action %s cannot be filled in here, as it may read values that only the cluster has\n%v\n%s",
			a.Name, err, dryRun))
	} else {
		m.cannotRender(err)
	}
	if err != nil {
		filled = a
	}
	m.actions = append(m.actions, filled)
	if filled.Delete != nil {
		m.describeDelete(filled)
	}
}

// maxCondition is the length above which a condition is left to the hazard's details.
const maxCondition = 120

func (m *move) describeDelete(a api.Action) {
	whose := "the"
	s := a.Delete.Select
	if m.FromCluster(plan.Key{Kind: plan.ActionStep, Name: a.Name}) {
		whose = "the cluster's"
	}
	var details []string
	if len(s.Where) > maxCondition {
		details = []string{"the condition of " + a.Name + ": " + m.secrets.Hide(s.Where)}
		s.Where = "its condition holds"
	}
	h := hazard.Warning(hazard.Deletion, "%s action %s deletes %s", whose, a.Name, selection(s))
	h.Details = details
	m.flag(h)
}

func selection(s api.Selector) string {
	text := "each " + s.Kind
	namespace := [2]string{" in the namespace ", s.Namespace}
	if s.Namespace == "*" {
		namespace = [2]string{" in ", "any namespace"}
	}
	for _, part := range [][2]string{{" named ", s.Name}, namespace, {" with the labels ", s.Labels}, {" where ", s.Where}} {
		if part[1] != "" {
			text += part[0] + part[1]
		}
	}
	return text
}
