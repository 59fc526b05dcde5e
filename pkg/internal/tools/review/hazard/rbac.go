package hazard

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/component-helpers/auth/rbac/validation"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// maxRights limits the number of single rights that a role's rules are broken into. That number is the product of the
// lengths of each rule's lists.
const maxRights = 20_000

// grant has the fields of a role and of a binding.
type grant struct {
	Rules           []rbacv1.PolicyRule     `json:"rules"`
	AggregationRule *rbacv1.AggregationRule `json:"aggregationRule"`
	RoleRef         rbacv1.RoleRef          `json:"roleRef"`
	Subjects        []rbacv1.Subject        `json:"subjects"`
}

// readGrant reads a role or a binding. A malformed field is read as empty, and is left for the server to refuse.
func readGrant(u *unstructured.Unstructured) (g grant) {
	if u != nil {
		data, _ := json.Marshal(u.Object)
		_ = json.Unmarshal(data, &g)
	}
	return g
}

// widened returns at most one hazard, for a role or a binding that grants more than before.
func widened(before, after *unstructured.Unstructured) []Hazard {
	id := object.IDOf(after)
	was := readGrant(before)
	is := readGrant(after)
	if subjects := newSubjects(was, is); len(subjects) > 0 {
		h := Warning(RBAC, "%s gives %s %s to %s", id, is.RoleRef.Kind, is.RoleRef.Name, Some(subjects, ", "))
		role := object.ID{Kind: is.RoleRef.Kind, Name: is.RoleRef.Name}
		if role.Kind == "Role" {
			role.Namespace = id.Namespace
		}
		if !needsOwnHazard(is) {
			h = h.About(Binding, id, role.String())
		}
		return []Hazard{h}
	}
	var gains []string
	rights, risks := newRights(was.Rules, is.Rules)
	if len(rights) > 0 {
		gains = append(gains, "newly allows "+Some(rights, "; "))
	}
	if is.AggregationRule != nil && is.AggregationRule.String() != was.AggregationRule.String() {
		gains = append(gains, "takes in the rules of other roles, by new selectors")
		risks = append(risks, escalation)
	}
	labels := after.GetLabels()
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		role, aggregates := strings.CutPrefix(key, rbacv1.GroupName+"/aggregate-to-")
		hadLabel := before != nil && before.GetLabels()[key] == "true"
		if aggregates && labels[key] == "true" && !hadLabel {
			gains = append(gains, "newly adds its rules to the role "+role)
		}
	}
	if len(gains) == 0 {
		return nil
	}
	h := Warning(RBAC, "%s %s", id, strings.Join(gains, ", and ")).About(WiderRole, id, "")
	if before == nil {
		h.Topic = NewRole
	}
	var named []string
	for _, risk := range allRisks {
		if slices.Contains(risks, risk) {
			h.Risks = append(h.Risks, risk)
			named = append(named, string(risk))
		}
	}
	if len(named) > 0 {
		h.Message += " (with " + strings.Join(named, ", ") + ")"
	}
	return []Hazard{h}
}

// newRights gives, for each resource, the verbs that the old rules do not cover. The risky ones come first.
func newRights(before, after []rbacv1.PolicyRule) (rights []string, risks []Risk) {
	count := 0
	for _, r := range after {
		count += len(r.Verbs) * (len(r.APIGroups)*len(r.Resources)*max(1, len(r.ResourceNames)) + len(r.NonResourceURLs))
	}
	if count > maxRights {
		return []string{"more than can be compared"}, nil
	}
	verbs := map[string][]string{}
	risky := map[string]bool{}
	_, uncovered := validation.Covers(before, after)
	for _, r := range uncovered {
		resource := strings.Trim(strings.Join(slices.Concat(r.NonResourceURLs, r.Resources, r.APIGroups), "."), ".")
		if len(r.ResourceNames) > 0 {
			resource += " named " + r.ResourceNames[0]
		}
		found := risksOf(r)
		verbs[resource] = append(verbs[resource], r.Verbs...)
		risks = append(risks, found...)
		risky[resource] = risky[resource] || len(found) > 0
	}
	for _, first := range []bool{true, false} {
		for _, resource := range slices.Sorted(maps.Keys(verbs)) {
			if risky[resource] == first {
				rights = append(rights, strings.Join(slices.Compact(slices.Sorted(slices.Values(verbs[resource]))), ", ")+" on "+resource)
			}
		}
	}
	return rights, risks
}

func newSubjects(before, after grant) []string {
	name := func(s rbacv1.Subject) string {
		return object.ID{Kind: s.Kind, Namespace: s.Namespace, Name: s.Name}.String()
	}
	had := map[string]bool{}
	for _, s := range before.Subjects {
		had[name(s)] = before.RoleRef.Kind == after.RoleRef.Kind && before.RoleRef.Name == after.RoleRef.Name
	}
	var names []string
	for _, s := range after.Subjects {
		if !had[name(s)] {
			names = append(names, name(s))
		}
	}
	return names
}
