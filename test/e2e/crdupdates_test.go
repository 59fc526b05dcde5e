package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/version"

	h "hopwise.dev/hopwise/test/internal/harness"
	"hopwise.dev/hopwise/test/sandbox"
)

const noColors = `---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: no-colors}, spec: {
  matchConstraints: {resourceRules: [{apiGroups: [apiextensions.k8s.io], apiVersions: ["*"], operations: [UPDATE], resources: ["*"]}]},
  validations: [{message: no colors, expression: "!has(object.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.color)"}]}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: no-colors},
  spec: {policyName: no-colors, validationActions: [Deny]}}`

// It has a sandbox of its own, since another test's policy or webhook would bring the dry run back.
func TestACRDIsCheckedByTheServerOnlyWhereThatCouldFail(t *testing.T) {
	t.Parallel()
	w := h.Alone(t)
	release := func(version, fields string) {
		schema := "{type: object, properties: {size: {type: integer}, " + fields + "}}"
		w.Release("shop/"+version, "", h.ConfigMap("settings", version), h.CRD(schema, "v1"))
		w.Want("shop: {version: " + version + "}")
		w.Mark()
	}
	asked := func(wantDryRun, wantList bool) {
		t.Helper()
		dryRun := slices.ContainsFunc(w.Requests(), func(r sandbox.Request) bool { return r.DryRun && strings.HasPrefix(r.Name, "widgets.") })
		list := slices.ContainsFunc(w.Requests(), func(r sandbox.Request) bool { return r.Verb == "list" && r.Resource == "widgets" })
		if dryRun != wantDryRun || list != wantList {
			t.Errorf("a dry run: %t, want %t; a list: %t, want %t", dryRun, wantDryRun, list, wantList)
		}
	}
	mayHidePolicies := serverMinor(w) >= 36
	release("1.0.0", "")
	w.Apply(0)

	release("2.0.0", "shape: {type: string}")
	w.Apply(0)
	asked(mayHidePolicies, false)

	release("3.0.0", "shape: {type: string, maxLength: 9}")
	w.Apply(0)
	asked(mayHidePolicies, true)

	release("4.0.0", "shape: {type: string, maxLength: 9}, color: {type: text}")
	w.Apply(1, "Blocked at 3.0.0", "Unsupported value")
	w.WroteNothing()

	w.Write("policy.yaml", noColors)
	w.Kubectl("apply", "-f", "policy.yaml")
	release("4.0.0", "shape: {type: string, maxLength: 9}, color: {type: string}")
	w.Eventually(func() error { // The server takes a moment to enforce a policy.
		if result := w.Run("apply", "--dry-run"); !strings.Contains(result.Out+result.Err, "no colors") {
			return fmt.Errorf("the policy is not met: %s", result.Out)
		}
		return nil
	})
	w.Apply(1, "Blocked at 3.0.0", "no colors")
	w.WroteNothing()
}

func serverMinor(w *h.World) uint {
	var server struct{ GitVersion string }
	w.Must(json.Unmarshal([]byte(w.Kubectl("get", "--raw", "/version")), &server))
	return version.MustParse(server.GitVersion).Minor()
}
