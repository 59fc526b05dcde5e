package plan

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// Outline describes the hop's steps, a line each, for people.
func (h Hop) Outline(ctx context.Context) ([]string, error) {
	steps, err := h.Steps(ctx)
	if err != nil {
		return nil, err
	}
	var lines []string
	for _, name := range h.checks() {
		lines = append(lines, "check "+name+clusterSuffix(slices.Contains(h.Release.FromCluster.Checks, name)))
	}
	for _, s := range steps {
		for _, c := range CRDChanges(h.Previous, s.Objects) {
			line := fmt.Sprintf("rewrite each stored %s as %s, before %s is dropped",
				c.Before.Kind.Kind, c.Before.Storage, strings.Join(c.Before.Dropped(c.After), " and "))
			rewrites := s.Verb != Remove && slices.Contains(c.After.Versions, c.Before.Storage) &&
				len(c.Before.Dropped(c.After)) > 0
			if rewrites && !slices.Contains(lines, line) {
				lines = append(lines, line)
			}
		}
		lines = append(lines, s.Key.String()+": "+h.describe(ctx, s)+clusterSuffix(h.FromCluster(s.Key)))
	}
	return lines, nil
}

func clusterSuffix(fromCluster bool) string {
	if fromCluster {
		return " (the cluster's)"
	}
	return ""
}

// Leaving counts the objects that the previous release has, and that the hop's release lacks.
func (h Hop) Leaving() int {
	left := IDs(h.Previous)
	if h.Release != nil {
		for _, o := range append(h.Release.Objects(), h.Release.Hooks()...) {
			delete(left, o.ID)
		}
	}
	return len(left)
}

func (h Hop) checks() []string {
	var names []string
	for _, check := range h.Release.Checks {
		if h.Kind == Upgrade {
			names = append(names, check.Name)
		}
	}
	return names
}

func (h Hop) describe(ctx context.Context, s Step) string {
	switch s.Verb {
	case Act:
		a := s.Action
		// Values from valuesFrom must not be shown, so a release that has secrets keeps its templates unfilled.
		if filled, err := h.Release.Fill(ctx, a, render.Moment{From: h.From}); err == nil && len(h.Release.Secrets) == 0 {
			a = filled
		}
		return describeAction(a) + describeRollout(a.Rollout)
	case RunHooks:
		return terminal.Count(len(s.Hooks), "hook")
	case AwaitHealth:
		return "wait for " + terminal.Count(len(s.Awaited), "object")
	case RollOut:
		return terminal.Count(len(s.Objects), "unit") + describeRollout(s.Rollout)
	}
	return terminal.Count(len(s.Objects), "object")
}

func describeAction(a api.Action) string {
	selector := func(sel api.Selector) string {
		return strings.Join(strings.Fields(sel.Kind+" "+sel.Name+" "+sel.Labels), " ")
	}
	switch {
	case a.Job != "":
		return "run the Job of " + strings.TrimPrefix(a.Job, "/")
	case a.Create != nil:
		return "create the objects of " + strings.TrimPrefix(a.Create.File, "/")
	case a.Verify != nil:
		return "verify " + describeCondition(a.Verify.Expect, a.Verify.For)
	case a.Patch != nil:
		return "patch " + selector(a.Patch.Select)
	case a.Delete != nil:
		return "delete " + selector(a.Delete.Select)
	case a.StorageVersion != nil:
		return fmt.Sprintf("store the objects of %s as %s", selector(Selector(a, "")), a.StorageVersion.To)
	case a.Wait != nil && a.Wait.Until != "":
		return "wait until " + describeCondition(a.Wait.Until, a.Wait.For)
	case a.Wait != nil:
		return "wait for " + string(a.Wait.Duration)
	}
	return "wait for approval: " + strings.TrimSpace(a.Approval)
}

func describeCondition(condition string, length api.Duration) string {
	return strings.TrimSuffix(strings.Join(strings.Fields(condition), " ")+", for "+string(length), ", for ")
}

func describeRollout(r *api.Rollout) string {
	if r == nil {
		return ""
	}
	text := fmt.Sprintf(", %d at a time", max(r.Concurrency, 1))
	for _, each := range []struct {
		moment  string
		actions []api.Action
	}{{"before", r.BeforeEach}, {"after", r.AfterEach}} {
		var names []string
		for _, a := range each.actions {
			names = append(names, a.Name)
		}
		if len(names) > 0 {
			text += fmt.Sprintf("; %s each: %s", each.moment, strings.Join(names, ", "))
		}
	}
	return text
}
