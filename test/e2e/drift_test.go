package e2e

import (
	"fmt"
	"strings"
	"testing"

	"hopwise.dev/hopwise/pkg/api"
	h "hopwise.dev/hopwise/test/internal/harness"
)

func TestDriftIsRepaired(t *testing.T) {
	w := world(t)
	shop(w)
	w.Agent()
	w.AwaitStatus("shop", api.PhaseReady, "1.0.0")
	w.Kubectl("scale", "deployment/web", "--replicas=3")
	w.AwaitField(h.Deployments, "web", "spec.replicas", "1")
	w.Kubectl("set", "image", "deployment/web", "main=other")
	w.AwaitField(h.Deployments, "web", h.Image, "web:1.0.0")
	w.Patch(h.ConfigMaps, "settings", "data: {v: null, theirs: x}")
	w.AwaitField(h.ConfigMaps, "settings", "data.v", "same")
	w.Has(h.ConfigMaps, "settings", "data.theirs", "x")
	w.Delete(h.ConfigMaps, "settings")
	w.AwaitField(h.ConfigMaps, "settings", "data.v", "same")
}

func TestRepairBacksOffAndNamesTheRival(t *testing.T) {
	w := world(t)
	shop(w)
	w.Agent()
	w.AwaitStatus("shop", api.PhaseReady, "1.0.0")
	for range 6 {
		w.AwaitField(h.ConfigMaps, "settings", "data.v", "same")
		w.Patch(h.ConfigMaps, "settings", "data: {v: theirs}")
	}
	w.Eventually(func() error {
		if warnings := strings.Join(w.Status("shop").Warnings, "\n"); !strings.Contains(warnings, "someone keeps changing .data.v") {
			return fmt.Errorf("the warnings are %q", warnings)
		}
		return nil
	})
}

func TestReplicasAreLeftToAnAutoscaler(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", "", h.Deployment("web", "web:1"))
	w.Release("shop/2.0.0", "", h.Deployment("web", "web:2"))
	w.Want("shop: {version: 1.0.0}")
	w.Apply(0)
	w.Create("{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web}, spec: {minReplicas: 3, maxReplicas: 5, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}")
	w.Kubectl("scale", "deployment/web", "--replicas=3")
	w.AwaitField(h.Deployments, "web", "status.availableReplicas", "3")
	w.Mark()
	w.Apply(0)
	w.WroteNothing()
	w.Want("shop: {version: 2.0.0}")
	w.Apply(0)
	w.Has(h.Deployments, "web", "spec.replicas", "3")
}

func TestIgnoredFieldsAreSetOnlyOnCreation(t *testing.T) {
	w := world(t)
	rule := "rules: [{select: {kind: ConfigMap}, ignore: [/data/v]}, {select: {kind: Deployment}, ignore: [/spec/template/spec/containers/0/image]}]"
	for _, v := range []string{"1", "2"} {
		w.Release("shop/"+v+".0.0", rule, h.ConfigMap("theirs", v), h.ConfigMap("untouched", v), h.With(h.Deployment("web", "web:"+v), "labels: {v: v"+v+"}"))
	}
	w.Want("shop: {version: 1.0.0}")
	w.Apply(0)
	w.Patch(h.ConfigMaps, "theirs", "data: {v: edited}")
	w.Kubectl("set", "image", "deployment/web", "main=edited")
	w.AwaitField(h.Deployments, "web", "status.observedGeneration", "2")
	w.Kubectl("rollout", "status", "deployment/web")
	w.Mark()
	w.Apply(0)
	w.WroteNothing()
	w.Want("shop: {version: 2.0.0}")
	w.Apply(0)
	w.Has(h.ConfigMaps, "theirs", "data.v", "edited")
	w.Has(h.ConfigMaps, "untouched", "data.v", "1")
	w.Has(h.Deployments, "web", h.Image, "edited")

	w.Write("releases/shop/2.0.0/release.yaml", "")
	w.Apply(0)
	w.Has(h.ConfigMaps, "theirs", "data.v", "2")
}

const (
	webhooks     = "admissionregistration.k8s.io/v1/validatingwebhookconfigurations"
	clusterRoles = "rbac.authorization.k8s.io/v1/clusterroles"
)

// webhook guards the test's widgets, through a Service that has no endpoints here.
func webhook(failurePolicy string) string {
	return `{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: $NS}, webhooks: [{
  name: $NS.example.com, admissionReviewVersions: [v1], sideEffects: None, timeoutSeconds: 1, failurePolicy: ` + failurePolicy + `,
  clientConfig: {caBundle: Cg==, service: {namespace: $NS, name: hook}},
  rules: [{apiGroups: [$NS.example.com], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [widgets]}]}]}`
}

const hookService = "{apiVersion: v1, kind: Service, metadata: {name: hook}, spec: {selector: {app: hook}, ports: [{port: 443}]}}"

func TestWhatControllersFillInIsLeft(t *testing.T) {
	w := world(t)
	aggregate := `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: $NS}, rules: [], aggregationRule: {clusterRoleSelectors: [{matchLabels: {to: $NS}}]}}`
	w.Create("{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: $NS-part, labels: {to: $NS}}, rules: [{apiGroups: [''], resources: [pods], verbs: [get]}]}")
	placeholder := "{apiVersion: v1, kind: Secret, metadata: {name: tls}, data: {tls.crt: ''}}"
	w.Release("shop/1.0.0", "", webhook("Ignore"), aggregate, placeholder)
	w.Release("shop/2.0.0", "", h.With(webhook("Ignore"), "labels: {v: two}"), h.With(aggregate, "labels: {v: two}"), h.With(placeholder, "labels: {v: two}"))
	w.Want("shop: {version: 1.0.0}")
	w.Apply(0)
	w.Kubectl("patch", "validatingwebhookconfiguration", "$NS", "--type=json", `-p=[{"op": "replace", "path": "/webhooks/0/clientConfig/caBundle", "value": "ZmlsbGVk"}]`)
	w.Patch(h.Secrets, "tls", "stringData: {tls.crt: filled}")
	w.AwaitField(clusterRoles, "/$NS", "rules.0.verbs", "[get]")
	w.Mark()
	w.Apply(0)
	w.WroteNothing()
	w.Want("shop: {version: 2.0.0}")
	w.Apply(0)
	w.Has(webhooks, "/$NS", "webhooks.0.clientConfig.caBundle", "ZmlsbGVk")
	w.Has(clusterRoles, "/$NS", "rules.0.verbs", "[get]")
	w.Has(h.Secrets, "tls", "data", "map[tls.crt:ZmlsbGVk]")
	w.Mark()
	w.Apply(0)
	w.WroteNothing()
}

func TestWebhookComesAfterItsBackendAndBeforeWhatItGuards(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", brief, h.Widget("v1", "w", "{size: 1}"), webhook("Ignore"), hookService, h.Deployment("hook", "never-starts"), h.CRD("", "v1"))
	w.Want("shop: {version: 1.0.0}")
	w.Apply(1, "Deployment $NS/hook")
	w.Gone(webhooks, "/$NS")
	w.Release("shop/1.0.0", "", h.Widget("v1", "w", "{size: 1}"), webhook("Ignore"), hookService, h.Deployment("hook", "hook"), h.CRD("", "v1"))
	w.Apply(0)
	w.WroteInOrder("patch customresourcedefinitions", "patch deployments/hook", "patch validatingwebhookconfigurations", "patch widgets/w")

	// The product's own webhook, being down, cannot stop the upgrade that fixes it.
	w.Release("shop/1.0.0", "", h.Widget("v1", "w", "{size: 1}"), webhook("Fail"), hookService, h.Deployment("hook", "hook"), h.CRD("", "v1"))
	w.Apply(0)
	w.Release("shop/2.0.0", "", h.Widget("v1", "w", "{size: 2}"), webhook("Ignore"), hookService, h.Deployment("hook", "hook:2"), h.CRD("", "v1"))
	w.Want("shop: {version: 2.0.0}")
	w.Run("apply", "--dry-run").Want(0, "webhook $NS.example.com cannot be reached")
	w.Apply(0)
}

func TestKeyLeavesASecret(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", "", "{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {a: one, b: two}}")
	w.Release("shop/2.0.0", "", "{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {a: one}}")
	installed(w)
	w.Apply(0)
	w.Has(h.Secrets, "s", "data", "map[a:b25l]")
}

func TestDriftIsRepairedWhileAHopWaits(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", "", h.Deployment("web", "web:1"), h.ConfigMap("settings", "1"))
	w.Release("shop/2.0.0", `actions:
  - {name: stop, patch: {select: {kind: Deployment, name: web}, merge: {spec: {replicas: 0}}}}
  - {name: confirm, approval: Go on.}`, h.Deployment("web", "web:1"), h.ConfigMap("settings", "2"))
	installed(w)
	w.Agent()
	w.AwaitStatus("shop", api.PhaseWaiting, "1.0.0", "hopwise approve shop 2.0.0/confirm")
	w.Delete(h.ConfigMaps, "settings")
	w.AwaitField(h.ConfigMaps, "settings", "data.v", "1")
	w.Has(h.Deployments, "web", "spec.replicas", "0")
	w.Run("approve", "shop").Want(0, "approved 2.0.0/confirm")
	w.AwaitStatus("shop", api.PhaseReady, "2.0.0")
	w.Has(h.Deployments, "web", "spec.replicas", "1")
}

func TestPauseStopsEveryWrite(t *testing.T) {
	w := world(t)
	shop(w)
	w.Apply(0)
	w.Run("pause", "shop").Want(0)
	w.Want("shop: {version: 3.0.0}")
	w.Delete(h.ConfigMaps, "settings")
	w.Mark()
	w.Apply(3, "hopwise resume shop")
	w.Run("resume", "shop").Want(0)
	w.Want("shop: {version: 3.0.0, paused: true}")
	w.Apply(3, "take paused out")
	w.WroteNothing()
	w.Want("shop: {version: 3.0.0}")
	w.Apply(0, "Ready at 3.0.0")
}
