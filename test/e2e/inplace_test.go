package e2e

import (
	"errors"
	"slices"
	"strings"
	"testing"

	h "hopwise.dev/hopwise/test/internal/harness"
)

func TestFieldsThatCannotStandTogetherAreCleared(t *testing.T) {
	for name, c := range map[string]struct{ pod, container, byHand, gone string }{
		"probe": {container: "livenessProbe: {httpGet: {port: 80}},", gone: "tcpSocket",
			byHand: `"containers": [{"name": "main", "livenessProbe": {"httpGet": null, "tcpSocket": {"port": 80}, "timeoutSeconds": 7}}]`},
		"volume": {pod: "volumes: [{name: v, emptyDir: {}}],", gone: "hostPath",
			byHand: `"volumes": [{"name": "v", "emptyDir": null, "hostPath": {"path": "/a"}}]`},
		"env": {container: "env: [{name: A, value: a}],", gone: "valueFrom",
			byHand: `"containers": [{"name": "main", "env": [{"name": "A", "value": null, "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}]}]`},
	} {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			w.Release("shop/1.0.0", "", web("", c.pod, c.container))
			installed(w)
			w.Want("shop: {version: 1.0.0}")
			uid := w.Get(h.Deployments, "web").GetUID()
			w.Kubectl("patch", "deployment", "web", "-n", "$NS", "-p", `{"spec": {"template": {"spec": {"hostname": "kept", `+c.byHand+`}}}}`)
			w.Run("diff").Want(1, c.gone)
			w.Apply(0, ".spec.template.spec.hostname")
			live := w.Get(h.Deployments, "web")
			if pod := h.Field(live, "spec.template.spec"); strings.Contains(pod, c.gone) || !strings.Contains(pod, "hostname:kept") || live.GetUID() != uid {
				t.Errorf("the pod is %s", pod)
			}
			w.Run("diff").Want(0, "kubectl added", ".spec.template.spec.hostname")
		})
	}
}

func TestAServiceThatStopsBeingHeadlessIsRefused(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", "", service("clusterIP: None,"))
	w.Release("shop/2.0.0", "", service(""))
	installed(w)
	rule := advised(w, w.Apply(1, "Blocked", "clusterIP"), "{select")
	w.WroteNothing()
	w.Want("shop: {version: 2.0.0, rules: [" + rule + "]}")
	w.Apply(0)
	if address := h.Field(w.Get("v1/services", "web"), "spec.clusterIP"); address == "None" {
		t.Error("it is still headless")
	}
}

func TestRepeatsAndNullsAreTakenAsHelmTakesThem(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", "", web("", "", "env: [{name: A, value: first}, {name: A, value: last}],"),
		h.CRD("{type: object, properties: {extras: {type: array, items: {type: string}}, more: {type: object}, open: {type: string, nullable: true}}}", "v1"),
		h.Widget("v1", "w", "{extras: null, more: null, open: null}"))
	w.Want("shop: {version: 1.0.0}")
	w.Apply(0)
	w.Has(h.Deployments, "web", "spec.template.spec.containers.0.env", "[map[name:A value:last]]")
	w.Has(h.Widgets("v1"), "w", "spec", "map[open:<nil>]")
	w.Mark()
	w.Apply(0)
	w.WroteNothing()
}

func TestAFirstInstallIsRefusedWithFileAndField(t *testing.T) {
	for field, manifest := range map[string]string{
		"containers[name=\"main\"].stray is not a field": web("", "", "stray: 1,"),
		"containers[0].resources.limits.memory":          web("", "", "resources: {limits: {memory: 512MB}},"),
		"data.k cannot be read":                          "{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {k: 'not base64'}}",
		"spec.replicas has the wrong type":               web("replicas: two,", "", ""),
		"spec.replicas: Invalid value":                   web("replicas: -1,", "", ""),
		"spec.stray is not a field":                      widgetsWith("a") + "\n---\n" + h.Widget("v1", "w", "{stray: 1}"),
		"spec.a is invalid":                              widgetsWith("a") + "\n---\n" + h.Widget("v1", "w", "{a: text}"),
		"spec.stray is not a field of Job":               hook(h.Job("j", "x", "stray: 1"), "post-install", ""),
	} {
		t.Run(field, func(t *testing.T) {
			w := world(t)
			w.Release("shop/1.0.0", "", h.ConfigMap("first", "1"), manifest)
			w.Want("shop: {version: 1.0.0}")
			r := w.Apply(1, "Blocked", "objects.yaml:", field)
			w.WroteNothing()
			if strings.Contains(field, "stray") {
				w.Want("shop: {version: 1.0.0, " + advised(w, r, "patches: ") + "}")
				w.Run("apply", "--dry-run").Want(0, "Pending")
				w.Apply(0)
			}
		})
	}
}

func TestTurningAutoscalingOnStopsNoPod(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", "", web("replicas: 3,", "", ""))
	w.Release("shop/2.0.0", "", web("", "", ""), "{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web}, "+
		"spec: {minReplicas: 3, maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}")
	installed(w)
	pods := uids(w, h.Pods)
	w.Apply(0)
	if !slices.Equal(uids(w, h.Pods), pods) {
		t.Error("the pods are not the same")
	}
	w.Kubectl("scale", "deployment", "web", "-n", "$NS", "--replicas=4")
	w.Mark()
	w.Apply(0)
	w.WroteNothing()
}

func TestWhatANewObjectNeedsFromALeavingOneIsNamed(t *testing.T) {
	for held, manifest := range map[string]string{
		"host port 19100": `{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: NAME}, spec: {selector: {matchLabels: {app: NAME}},
  template: {metadata: {labels: {app: NAME}}, spec: {containers: [{name: main, image: a, ports: [{containerPort: 80, hostPort: 19100}]}]}}}}`,
		"node port 30019": "{apiVersion: v1, kind: Service, metadata: {name: NAME}, spec: {type: NodePort, ports: [{port: 80, nodePort: 30019}]}}",
	} {
		t.Run(held, func(t *testing.T) {
			w := world(t)
			w.Release("shop/1.0.0", "", strings.ReplaceAll(manifest, "NAME", "old"))
			w.Release("shop/2.0.0", "", strings.ReplaceAll(manifest, "NAME", "new"))
			installed(w)
			action := advised(w, w.Apply(1, "Blocked", held, "$NS/old"), "actions: ")
			w.WroteNothing()
			w.Write("releases/shop/2.0.0/release.yaml", action)
			w.Apply(0)
		})
	}
}

func TestAMessageNamesThePauseOrTheImage(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", "", h.Deployment("web", "web:1"))
	w.Release("shop/2.0.0", brief, h.Deployment("web", "web:never-starts"))
	installed(w)
	w.Patch(h.Deployments, "web", `{"spec": {"paused": true}}`)
	follow(w, w.Apply(1, "is paused"))
	if out := w.Apply(1, "image web:never-starts").Out; strings.Contains(out, "Pending termination") {
		t.Error(out)
	}
}

func TestAnOperatorMayNeedItsWebhookToStart(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", "", h.Widget("v1", "w", "{size: 1}"), webhook("Ignore"), hookService, h.CRD("", "v1"), h.Deployment("hook", "never-starts"))
	w.Want("shop: {version: 1.0.0}")
	w.Commit()
	w.Agent()
	w.AwaitField(webhooks, "/$NS", "metadata.name", w.NS)
	w.Gone(h.Widgets("v1"), "w")
}

func TestAPolicyThatTheHopChangesOnlyWarns(t *testing.T) {
	w := world(t)
	for version, modes := range map[string]string{"1.0.0": "a", "2.0.0": "b"} {
		w.Release("shop/"+version, "", h.With(h.ConfigMap("c", modes), "labels: {policy: $NS}"),
			`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: $NS}, spec: {matchConstraints: {
  objectSelector: {matchLabels: {policy: $NS}}, resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [configmaps]}]},
  validations: [{expression: "object.data.v in ['a', '`+modes+`']"}]}}`,
			"{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: $NS}, spec: {policyName: $NS, validationActions: [Deny]}}")
	}
	installed(w)
	w.Eventually(func() error {
		if r := w.Run("apply", "--dry-run").Want(0); !strings.Contains(r.Out, "which the hop changes first") {
			return errors.New("the policy is not enforced yet")
		}
		return nil
	})
	w.Apply(0)
}

func TestAQuotaThatTheHopRaisesOnlyWarns(t *testing.T) {
	w := world(t)
	quota := func(count string) string {
		return "{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {secrets: " + count + "}}}"
	}
	w.Release("shop/1.0.0", "", quota("0"))
	w.Release("shop/2.0.0", "", quota("1"), "{apiVersion: v1, kind: Secret, metadata: {name: s}}")
	installed(w)
	w.AwaitField("v1/resourcequotas", "q", "status.used.secrets", "0")
	w.Run("apply", "--dry-run").Want(0, "which the hop changes first")
	w.Apply(0, "Ready at 2.0.0")
}

func TestThePreflightSaysThatARoleCannotBeGranted(t *testing.T) {
	w := world(t)
	w.Create("{apiVersion: v1, kind: Namespace, metadata: {name: $NS}}")
	grant := func(name, rule string) {
		w.Create("{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: "+name+"}, rules: ["+rule+"]}",
			"{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: "+name+"}, subjects: [{kind: ServiceAccount, name: deployer, namespace: $NS}], "+
				"roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "+name+"}}")
	}
	grant("deploy", "{apiGroups: ['', rbac.authorization.k8s.io], resources: [configmaps, roles], verbs: [get, create, patch]}")
	w.Release("shop/1.0.0", "", h.ConfigMap("first", "1"),
		"{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: app}, rules: [{apiGroups: [example.com], resources: [things], verbs: [get]}]}")
	w.Want("shop: {version: 1.0.0, serviceAccount: $NS/deployer}")
	w.Apply(1, "Blocked", "Role $NS/app", "escalate")
	w.WroteNothing()
	grant("escalate", "{apiGroups: [rbac.authorization.k8s.io], resources: [roles], verbs: [escalate]}")
	w.Apply(0)
}
