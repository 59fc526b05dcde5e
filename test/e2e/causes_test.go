package e2e

import (
	"fmt"
	"strings"
	"testing"

	"hopwise.dev/hopwise/pkg/api"
	h "hopwise.dev/hopwise/test/internal/harness"
)

func TestCauseComesFromThePodsEvents(t *testing.T) {
	w := world(t)
	w.Create("{apiVersion: v1, kind: Secret, metadata: {name: made-by-hand}, stringData: {password: hunter2-hunter2}}")
	w.Release("shop/1.0.0", "", strings.Replace(h.Deployment("web", "web"), "name: main", "name: main, envFrom: [{secretRef: {name: made-by-hand}}]", 1))
	w.Want("shop: {version: 1.0.0}")
	w.Apply(0)
	pod := w.RunningPod("app=web")
	w.Create(fmt.Sprintf(`{apiVersion: v1, kind: Event, metadata: {name: probe}, type: Warning, reason: Unhealthy,
  involvedObject: {kind: Pod, namespace: $NS, name: %s, uid: %s}, message: "Readiness probe failed: bad login app:hunter2-hunter2"}`,
		pod, w.Get(h.Pods, pod).GetUID()))
	w.Patch(h.Pods, pod, `status:
  conditions: [{type: Ready, status: 'False', reason: ContainersNotReady}]
  containerStatuses: [{name: main, image: another-tag, imageID: x, ready: false, restartCount: 0, state: {running: {}}}]`, "status")
	w.AwaitField(h.Deployments, "web", "status.readyReplicas", "")
	w.Apply(1, "the container main is not ready (image web)\n", "Readiness probe failed: bad login app:[redacted]")
}

func TestLogHidesSecretsThatOnlyThePodKnows(t *testing.T) {
	w := world(t)
	job := strings.Replace(h.Job("migrate", "fails"), "name: main", "name: main, envFrom: [{secretRef: {name: made-by-hand}}]", 1)
	acting(w, "[{name: migrate, job: job.yaml.tmpl}]", job)
	w.Create("{apiVersion: v1, kind: Secret, metadata: {name: made-by-hand}, stringData: {password: log of main}}")
	w.Apply(1, "exited with code 1", "its log ends:", "[redacted] in $NS/migrate")
	if s := w.Status("shop"); s.Phase != api.PhaseFailed || strings.Contains(fmt.Sprint(s), "log of main") {
		t.Errorf("the status is %+v", s)
	}
}

func TestResourceAtRestIsAsHealthyAsItsWorkloads(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", "", widgetAt("1")...)
	w.Want("shop: {version: 1.0.0}")
	w.Apply(0)
	// The Deployment belongs to a resource that the release's own has made.
	w.Create(ownedBy(w, "db", h.Widget("v1", "shard", "{}")))
	w.Create(ownedBy(w, "shard", h.Deployment("shard", "never-starts")))
	w.AwaitField(h.Deployments, "shard", "status.unavailableReplicas", "1")
	w.Apply(1, "Degraded", "Widget $NS/db: its Deployment $NS/shard is not ready")
	w.Kubectl("set", "image", "deployment/shard", "main=shard")
	w.Kubectl("rollout", "status", "deployment/shard")
	w.Apply(0)
}
