// Package rules works out how one object is treated, from a release's rules and the built-in rules.
package rules

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/expr"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// The words of a rule's prune. Anything else is CEL.
const (
	PruneNever  = "never"
	PruneAlways = "always"
)

// Policy is all the rules that select an object, merged.
type Policy struct {
	Healthy, Failed string
	Ignore          []string
	// Recreate is nil if no rule sets it.
	Recreate *bool
	Prune    string
	NoDryRun bool
}

// For merges the rules that select o, over what its own annotations ask for. Later rules win, and the ignored fields of all the rules add up.
func For(ctx context.Context, rules []api.Rule, o *object.Object, vars expr.Vars) (Policy, error) {
	policy := fromMarks(o)
	var content *unstructured.Unstructured
	for _, rule := range rules {
		if !expr.MayMatch(rule.Select, o.ID) {
			continue
		}
		if content == nil {
			content = o.Content()
		}
		selected, err := expr.Matches(ctx, rule.Select, content, vars)
		if err != nil {
			return policy, fmt.Errorf("a rule's select, on %s: %w", o.ID, err)
		}
		if selected {
			policy.merge(rule)
		}
	}
	return policy, nil
}

func (p *Policy) merge(rule api.Rule) {
	for field, value := range map[*string]string{&p.Healthy: rule.Healthy, &p.Failed: rule.Failed, &p.Prune: rule.Prune} {
		if value != "" {
			*field = value
		}
	}
	p.Ignore = slices.Concat(p.Ignore, rule.Ignore)
	if rule.Recreate != nil {
		p.Recreate = rule.Recreate
	}
	if rule.DryRun != nil {
		p.NoDryRun = !*rule.DryRun
	}
}

// MayRecreate reports whether an object may be deleted and created again to get past an immutable field.
func (p Policy) MayRecreate(id object.ID, finished bool) bool {
	if id.HoldsData() {
		return false
	}
	if p.Recreate != nil {
		return *p.Recreate
	}
	return id.GroupKind() == object.Job && finished
}
