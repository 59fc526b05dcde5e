package review

import (
	"context"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/expr"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/tools/review/hazard"
)

func (m *move) checkImmutable(ctx context.Context, o *object.Object, pointers []string) {
	if len(pointers) == 0 || m.deletes(o.ID) {
		return
	}
	policy := m.policy(ctx, m.Release, o)
	pointers = slices.DeleteFunc(slices.Clone(pointers), func(pointer string) bool {
		return slices.ContainsFunc(policy.Ignore, func(ignored string) bool { return strings.HasPrefix(pointer+"/", ignored+"/") })
	})
	if len(pointers) == 0 {
		return
	}
	field := strings.ReplaceAll(pointers[0][1:], "/", ".")
	switch {
	// A Job of the version before has finished, or that version would not be recorded.
	case policy.MayRecreate(o.ID, true) && !rules.IsData(o.Content()):
		recreated := hazard.Warning(hazard.Immutable, "%s is deleted and created again, as %s is immutable", o.ID, field)
		m.flag(recreated.About(hazard.Recreated, o.ID, ""))
	case rules.IsData(o.Content()):
		m.flag(hazard.Refusal(hazard.Immutable, "%s changes %s, which is immutable, and a %s is never recreated\n"+
			"undo the change, or give the new one another name", o.ID, field, o.ID.Kind))
	default:
		m.flag(
			hazard.Refusal(
				hazard.Immutable,
				"%s changes %s, which is immutable\n"+
					"to delete it and create it again, add the rule {select: {kind: %s, name: %s}, recreate: true}",
				o.ID,
				field,
				o.ID.Kind,
				o.ID.Name,
			),
		)
	}
}

// deletes reports whether one of the hop's actions may delete an object.
func (m *move) deletes(id object.ID) bool {
	return slices.ContainsFunc(m.actions, func(a api.Action) bool {
		if a.Delete == nil {
			return false
		}
		selector := plan.Selector(a, m.Release.Scope.Namespace)
		if id.Namespace == "" {
			selector.Namespace = ""
		}
		return expr.MayMatch(selector, id)
	})
}

// policy returns what the rules say about an object. A rule that needs the cluster is treated as selecting nothing.
func (r *reviewer) policy(ctx context.Context, release *render.Release, o *object.Object) rules.Policy {
	policy, _ := rules.For(ctx, release.Rules, o, plan.Hop{Release: release}.Vars())
	return policy
}
