package rules

import (
	"context"
	_ "embed"
	"regexp"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/expr"
	"hopwise.dev/hopwise/pkg/internal/model/health"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

//go:embed builtin.yaml
var builtInFile []byte

// BuiltIn returns the built-in rules of health.
var BuiltIn = sync.OnceValue(func() []api.Rule {
	var file struct {
		Rules []api.Rule `json:"rules"`
	}
	if err := yaml.UnmarshalStrict(builtInFile, &file); err != nil {
		panic(err)
	}
	return file.Rules
})

// builtInFor returns the first built-in rule that selects u.
func builtInFor(ctx context.Context, u *unstructured.Unstructured) (api.Rule, bool) {
	id := object.IDOf(u)
	if !id.Custom() {
		return api.Rule{}, false
	}
	for _, rule := range BuiltIn() {
		if !expr.MayMatch(rule.Select, id) {
			continue
		}
		// A selector that cannot be evaluated on an object is not meant for it.
		if selected, _ := expr.Matches(ctx, rule.Select, u, expr.Vars{}); selected {
			return rule, true
		}
	}
	return api.Rule{}, false
}

// HasBuiltIn reports whether a built-in rule judges u.
func HasBuiltIn(ctx context.Context, u *unstructured.Unstructured) bool {
	_, found := builtInFor(ctx, u)
	return found
}

// builtInHealth judges an object for which the user's rules have no healthy condition.
func builtInHealth(ctx context.Context, u *unstructured.Unstructured, applied time.Time) health.Result {
	conventional := health.Of(u, applied)
	rule, found := builtInFor(ctx, u)
	if !found {
		return conventional
	}
	vars := expr.Vars{Object: u.Object}
	result := health.Result{State: health.Progressing, By: "the built-in rule " + rule.Name}
	healthy, why, err := Holds(ctx, rule.Healthy, vars)
	status, _ := u.Object["status"].(map[string]any)
	switch {
	case healthy:
		result.State = health.Healthy
		return result
	case len(status) == 0:
		result.State = health.Unknown
		result.Message = conventional.Message
		return result
	case err != nil:
		result.Message = "its status cannot be read (" + err.Error() + "); give it a rule with healthy"
	case conventional.State == health.Progressing || conventional.State == health.Failed:
		result.Message = conventional.Message // This message has the operator's own words.
	default:
		result.Message = "does not meet " + why
	}
	if rule.Failed != "" {
		if failed, _, _ := Holds(ctx, rule.Failed, vars); failed {
			result.State = health.Failed
		}
	}
	return result
}

var namesBackup = regexp.MustCompile(`Backup|Snapshot`)

// Created judges an object that an action has created. A backup must also give a sign that it has ended well.
func Created(ctx context.Context, u *unstructured.Unstructured) health.Result {
	ending := health.Created(u)
	if _, stale := health.Unobserved(u); stale || !HasBuiltIn(ctx, u) {
		return ending
	}
	isBackup := namesBackup.MatchString(u.GetKind())
	result := builtInHealth(ctx, u, time.Time{})
	if result.State == health.Unknown || (isBackup && ending.State != health.Healthy) {
		return ending
	}
	return result
}
