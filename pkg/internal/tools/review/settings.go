package review

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/approval"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/plan/render/tree"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// steering returns the settings of an entry and of its cluster that change how hops run, but change no object.
func steering(c *catalog.Cluster, e api.Entry) map[string]any {
	return map[string]any{
		"valuesFrom": e.ValuesFrom, "varsFrom": e.VarsFrom, "rules": e.Rules, "adopt": e.Adopt, "approved": e.Approved, "defer": e.Defer,
		"hold": e.Hold, "paused": e.Paused, "onFailure": e.OnFailure, "serviceAccount": e.ServiceAccount,
		"settle": e.Settle, "checks": e.Checks, "actions": e.Actions, "windows or freezes": c.Calendar,
		"decryption": c.Decryption, "prometheus": c.Prometheus, "reports": c.Reports, "notify": c.Notify,
	}
}

func (o *outcome) describeSettings() {
	entry := o.after.Entry.Spec
	if o.before.Entry == nil || entry.Absent {
		return
	}
	was := steering(o.site.before, o.before.Entry.Spec)
	is := steering(o.site.after, entry)
	was["actions"] = []any{was["actions"], ownFiles(o.before)}
	is["actions"] = []any{is["actions"], ownFiles(o.after)}
	changed := slices.DeleteFunc(slices.Sorted(maps.Keys(is)),
		func(field string) bool { return reflect.DeepEqual(was[field], is[field]) })
	if len(changed) > 0 {
		o.remark("Its settings change: %s.", strings.Join(changed, ", "))
	}
}

// ownFiles returns the content IDs of the files that an entry's own actions name.
func ownFiles(p plan.Planner) (ids []string) {
	files := tree.New(p.Repository.Files())
	for _, own := range p.Entry.Spec.Actions {
		for _, a := range (plan.Step{Verb: plan.Act, Action: own}).Actions() {
			if name := catalog.FileOf(a); name != "" {
				ids = append(ids, files.ID(strings.TrimPrefix(name, "/")))
			}
		}
	}
	return ids
}

// describeSteering says what holds the hops back, or keeps them from being seen in full.
func (o *outcome) describeSteering() {
	entry := o.after.Entry
	if entry.Spec.Paused {
		o.remark("It is paused, so nothing is written until that ends.")
	}
	if units := slices.Concat(entry.Spec.Defer, entry.Spec.Hold); len(units) > 0 {
		o.remark("These units are deferred or held: %s.", strings.Join(units, ", "))
	}
	if len(entry.Spec.ValuesFrom) > 0 {
		o.remark("It is rendered without its valuesFrom, which only the cluster has.")
	}
	if entry.Spec.Substitute && len(entry.Spec.VarsFrom) > 0 {
		o.remark("It is rendered with placeholders for the variables of its varsFrom, which only the cluster has.")
	}
	if len(entry.Encrypted()) > 0 {
		o.remark("It is rendered with placeholders for its encrypted values.")
	}
}

// describeCalendar names the windows and freezes that can delay the change. A first install waits for none of them.
func (o *outcome) describeCalendar() {
	first := o.plan.Hops[0]
	calendar := o.site.after.Calendar
	if first.Fresh() || (first.Release != nil && !first.Alters()) {
		return
	}
	hasRollout := slices.ContainsFunc(o.plan.Hops, func(hop plan.Hop) bool {
		if hop.Release == nil {
			return false
		}
		return slices.ContainsFunc(hop.Release.Components, func(c render.Component) bool { return c.Rollout != nil }) ||
			slices.ContainsFunc(hop.Release.Actions, func(a api.Action) bool { return a.Rollout != nil })
	})
	var holds []string
	if windows := calendar.Windows(hasRollout); len(windows) > 0 {
		holds = append(holds, "It waits for a maintenance window: "+strings.Join(windows, ", or ")+".")
	}
	if freezes := calendar.Freezes(o.Now); len(freezes) > 0 {
		holds = append(holds, "Nothing starts during a freeze: "+strings.Join(freezes, ", and ")+".")
	}
	if len(holds) > 0 {
		line := o.approval(cmp.Or(o.group.To, o.group.From), approval.OutsideWindow)
		o.remark("%s It starts at any time with the approval %s.", strings.Join(holds, " "), line)
	}
}

// sameEffect reports whether two renderings of a release have the same effect on a cluster that runs one of them. It
// ignores what the cluster's entry adds.
func sameEffect(a, b *render.Release) bool {
	hashes := func(r *render.Release) map[string]bool {
		set := map[string]bool{}
		for _, c := range r.Components {
			for _, o := range c.Objects {
				if !slices.Contains(r.FromCluster.Components, c.Name) {
					set[o.Hash] = true
				}
			}
		}
		return set
	}
	return maps.Equal(hashes(a), hashes(b)) && reflect.DeepEqual(ownSteps(a), ownSteps(b))
}

// ownSteps returns a release's actions, Jobs, rules and requirements, for comparison. It leaves out the files of the
// cluster's actions, which count as settings.
func ownSteps(r *render.Release) []any {
	jobs := maps.Clone(r.Jobs)
	maps.DeleteFunc(jobs, func(name, _ string) bool { return strings.HasPrefix(name, "/") })
	return []any{r.Actions, jobs, r.Rules, r.Requires}
}
