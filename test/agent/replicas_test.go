package agent

import (
	"slices"
	"syscall"
	"testing"

	"hopwise.dev/hopwise/pkg/api"
	h "hopwise.dev/hopwise/test/harness"
	"hopwise.dev/hopwise/test/sandbox"
)

// The agents never poll, so only the webhook can tell them of a commit.
func TestStandbyRelaysAPushAndGoesOnInMidHop(t *testing.T) {
	r := shop(t)
	r.Release("shop/2.0.0", `components: [{name: app, path: objects.yaml}]
actions:
  - {name: migrate, job: job.yaml}
  - {name: gate, wait: {until: "get('v1', 'ConfigMap', '$NS', 'gate') != null"}}`)
	r.Write("releases/shop/2.0.0/job.yaml", h.Job("migrate", "migrate:1"))
	r.Release("shop/3.0.0", "upgradeFrom: '>=2'")
	r.Push()
	flags := []string{"--interval=24h", "--webhook-secret=hook"}
	leader := r.Launch(flags...)
	r.AwaitStatus("shop", api.PhaseReady, "1.0.0")
	standby := r.Launch(flags...)
	standby.Await("waiting for the lease")
	standby.AwaitAnswer(200, "GET", "/readyz")
	standby.AwaitAnswer(404, "POST", "/hook", "X-Gitlab-Token", "")
	if got := standby.Metric("hopwise_leader"); got != 0 {
		t.Errorf("the standby's hopwise_leader is %v", got)
	}

	putSecret(r, "hook", map[string][]byte{"token": []byte("knock\n")})
	ask(r, "3.0.0")
	standby.AwaitAnswer(401, "POST", "/hook", "X-Gitlab-Token", "wrong")
	standby.AwaitAnswer(202, "POST", "/hook", "X-Gitlab-Token", "knock")
	r.AwaitStatus("shop", api.PhaseWaiting, "1.0.0", "gate")

	// The standby hears nothing of this commit, and must not act on its own older one.
	r.Release("shop/3.0.0", "upgradeFrom: '>=2'", h.ConfigMap("a", "newest"))
	newest := r.Push()
	leader.AwaitAnswer(202, "POST", "/hook", "Authorization", "Bearer knock")
	r.AwaitField(h.Installations, r.State+"/shop", "status.commit", newest)

	leader.Signal(syscall.SIGTERM).Want(0, `"msg":"stopped"`)
	r.Create(h.ConfigMap("gate", "open"))
	r.AwaitStatus("shop", api.PhaseReady, "3.0.0")
	r.Has(h.ConfigMaps, "a", "data.v", "newest")
	r.Took("shop", "install 1.0.0", "upgrade 2.0.0", "upgrade 3.0.0")
	if jobs := slices.DeleteFunc(r.Requests(), func(q sandbox.Request) bool { return q.Resource != "jobs" || !q.IsWrite() || q.Code != 201 }); len(jobs) != 1 {
		t.Errorf("the migration's Job was created %d times: %q", len(jobs), r.Writes())
	}
	standby.AwaitMetric("hopwise_leader", 1)
}
