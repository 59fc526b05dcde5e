package agent

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	h "hopwise.dev/hopwise/test/internal/harness"
	"hopwise.dev/hopwise/test/internal/rig"
)

// twoPods starts an agent on a Deployment whose new pods take 5 s to get ready.
func twoPods(t *testing.T) (*rig.Rig, *rig.Receiver) {
	r := shop(t)
	ops := receiver(r, "ops")
	r.Release("shop/1.0.0", "", strings.Replace(h.Deployment("web", "runs-5s"), "replicas: 1", "replicas: 2", 1))
	notifying(r, "{type: generic, secret: ops}", "version: 1.0.0")
	r.Launch()
	ops.Await(r.World, "finished")
	r.AwaitStatus("shop", api.PhaseReady, "1.0.0")
	return r, ops
}

func TestReplacedPodIsNoFault(t *testing.T) {
	r, _ := twoPods(t)
	r.Mark()
	r.Delete(h.Pods, r.RunningPod("app=web"))
	r.AwaitField(h.Deployments, "web", "status.readyReplicas", "1")
	r.AwaitField(h.Deployments, "web", "status.readyReplicas", "2")
	if requests := work(r); !slices.Contains(requests, "list pods/") || slices.Contains(requests, "update installations/shop") {
		t.Errorf("want a look at the pods, and no new status, among %q", requests)
	}
}

func TestCrashLoopIsOneEvent(t *testing.T) {
	r, ops := twoPods(t)
	pod := r.RunningPod("app=web")
	for n := 1; n <= 3; n++ {
		r.Crash(pod, n, false)
		r.AwaitField(h.Deployments, "web", "status.readyReplicas", "1")
		r.AwaitStatus("shop", api.PhaseDegraded, "1.0.0", pod+" keeps restarting", "exited with code 7 (image runs-5s)")
		r.Crash(pod, n, true)
		r.AwaitField(h.Deployments, "web", "status.readyReplicas", "2")
	}
	r.Delete(h.Pods, pod)
	ops.Await(r.World, "finished", "degraded", "recovered")
}

func TestDegradedIsToldOnceItHasLasted(t *testing.T) {
	r := shop(t)
	ops := receiver(r, "ops")
	r.Release("shop/1.0.0", "", h.CRD("", "v1"), h.Widget("v1", "w", "{}"))
	notifying(r, "{type: generic, secret: ops}", "version: 1.0.0")
	r.Apply(0)
	r.Patch(h.Widgets("v1"), "w", "status: {conditions: [{type: Ready, status: 'False'}]}", "status")
	r.Apply(1, "Degraded")
	ops.Await(r.World, "finished")
	nearly := time.Now().Add(3*time.Second - 5*time.Minute).UTC().Format(time.RFC3339)
	r.Patch(h.Installations, r.State+"/shop", fmt.Sprintf("status: {since: %q}", nearly), "status")
	r.Launch()
	ops.Await(r.World, "finished", "degraded")
}
