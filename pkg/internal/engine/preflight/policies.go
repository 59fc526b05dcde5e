package preflight

import (
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// Judges reports whether the refusal of a write came from the given policy, quota or limit.
func Judges(policy, written object.ID, refusal error) bool {
	says := func(text string) bool { return strings.Contains(refusal.Error(), text) }
	switch sameNamespace := policy.Namespace == written.Namespace; {
	case policy.Custom():
	case policy.Kind == "ValidatingAdmissionPolicy":
		return says("ValidatingAdmissionPolicy '" + policy.Name + "'")
	case policy.Kind == "ValidatingAdmissionPolicyBinding":
		return says("with binding '" + policy.Name + "'")
	case policy.Kind == "ResourceQuota":
		return sameNamespace && (says("quota: "+policy.Name+",") || says("quota: "+policy.Name+":"))
	case policy.Kind == "LimitRange":
		return sameNamespace && (says(" usage per ") || says(" ratio per "))
	case policy.Kind == object.Namespace.Kind:
		return policy.Name == written.Namespace && says("violates PodSecurity")
	}
	return false
}

// changedPolicy returns the policy, parameter object or webhook configuration behind the refusal of an object, if the
// hop changes it before the object is written. Otherwise it returns nil.
func (h *HopCheck) changedPolicy(step int, id object.ID, refusal error) *object.Object {
	var parameters []string
	for entry := range h.Inventory.All() {
		if Judges(entry.Object.ID, id, refusal) {
			parameters = append(parameters, object.Text(entry.Object.Content().Object, "spec", "paramRef", "name"))
		}
	}
	var webhook *object.Object
	if match := denyingWebhook.FindStringSubmatch(refusal.Error()); match != nil {
		webhook = h.ownWebhook(match[1])
	}
	for _, c := range h.changes {
		changed := c.Object.ID
		writtenInTime := c.step <= step && changed != id
		if writtenInTime && (Judges(changed, id, refusal) || slices.Contains(parameters, changed.Name)) {
			return c.Object
		}
		// A webhook's configuration is written last in its step, so only an earlier step is in time.
		if c.step < step && webhook != nil && changed == webhook.ID {
			return c.Object
		}
	}
	return nil
}
