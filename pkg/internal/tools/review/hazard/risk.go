package hazard

import (
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
)

// A Risk is a sort of right that a reviewer must not miss among a role's others.
type Risk string

const (
	wildcards  Risk = "wildcards"
	secrets    Risk = "access to Secrets"
	escalation Risk = "ways to escalate"
)

var allRisks = []Risk{wildcards, secrets, escalation}

// risksOf returns the risks of a rule, which must have one verb and one resource.
func risksOf(r rbacv1.PolicyRule) (found []Risk) {
	verb := strings.Join(r.Verbs, "")
	resource := strings.Join(r.Resources, "")
	group := strings.Join(r.APIGroups, "")
	core := group == "" || group == "*"
	writes := !slices.Contains([]string{"get", "list", "watch"}, verb)
	if verb == "*" || group == "*" || strings.Contains(resource, "*") {
		found = append(found, wildcards)
	}
	if core && (resource == "secrets" || resource == "*") {
		found = append(found, secrets)
	}
	switch {
	case slices.Contains([]string{"escalate", "bind", "impersonate"}, verb),
		writes && slices.Contains([]string{rbacv1.GroupName, "admissionregistration.k8s.io", "*"}, group),
		writes && resource == "certificatesigningrequests/approval",
		core && slices.Contains([]string{"serviceaccounts/token", "pods/exec", "nodes/proxy"}, resource):
		found = append(found, escalation)
	}
	return found
}

// needsOwnHazard reports whether a binding is too powerful, or too open, to be summed up with others.
func needsOwnHazard(binding grant) bool {
	return slices.Contains([]string{"cluster-admin", "admin", "edit"}, binding.RoleRef.Name) ||
		slices.ContainsFunc(binding.Subjects, func(s rbacv1.Subject) bool { return s.Kind != rbacv1.ServiceAccountKind })
}
