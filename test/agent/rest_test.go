package agent

import (
	"slices"
	"strings"
	"syscall"
	"testing"

	"hopwise.dev/hopwise/pkg/api"
	h "hopwise.dev/hopwise/test/internal/harness"
)

func TestAtRestThereIsOnlyTheLeaseAndWatches(t *testing.T) {
	r := shop(t)
	r.Release("shop/1.0.0", "", h.ConfigMap("a", "1"), h.Deployment("web", "web:1"))
	putSecret(r, "git", map[string][]byte{"password": []byte("unused")})
	putSecret(r, "hook", map[string][]byte{"token": []byte("unused")})
	r.Push()
	agent := r.Launch("--git-secret=git", "--webhook-secret=hook")
	r.AwaitStatus("shop", api.PhaseReady, "1.0.0")
	awaitEvent(r, string(r.Get(h.Installations, r.State+"/shop").GetUID())+" HopFinished: Finished the install of 1.0.0")
	r.Mark()
	awaitRenewals(r, 1)

	r.Mark()
	polls := len(r.Git.Requests())
	agent.AwaitAnswer(200, "GET", "/readyz")
	agent.AwaitMetric(`hopwise_git_pulls_total{result="ok"}`, agent.Metric(`hopwise_git_pulls_total{result="ok"}`)+3)
	awaitRenewals(r, 2)
	if requests := work(r); len(requests) > 0 {
		t.Errorf("at rest, it sent %q", requests)
	}
	if requests := slices.Compact(r.Git.Requests()[polls:]); !slices.Equal(requests, []string{"GET /repo.git/info/refs"}) {
		t.Errorf("at rest, it sent git %q", requests)
	}

	// Nothing was polled above, and nothing is listed now, so only the watch can tell of the change.
	r.Patch(h.ConfigMaps, "a", "data: {v: drifted}")
	r.AwaitField(h.ConfigMaps, "a", "data.v", "1")
	awaitEvent(r, "DriftRepaired")
	if requests := work(r); slices.Contains(requests, "list configmaps/") || !slices.Contains(requests, "patch configmaps/a") {
		t.Errorf("the repair took %q", requests)
	}
	for _, series := range []string{
		`hopwise_drift_repairs_total{installation="shop"}`, `hopwise_hop_duration_seconds_count{installation="shop"}`, "hopwise_leader",
		`hopwise_installation_info{installation="shop",product="shop",target="1.0.0",version="1.0.0"}`,
		`hopwise_installation_phase{installation="shop",phase="Ready"}`, `hopwise_installation_phase_seconds{installation="shop"}`,
	} {
		agent.AwaitMetric(series, 1)
	}
}

func TestWhileGitIsDown(t *testing.T) {
	r := shop(t)
	r.Push()
	agent := r.Launch()
	before := r.AwaitStatus("shop", api.PhaseReady, "1.0.0")
	r.Mark()
	r.Git.Fail()
	if s := awaitWarning(r, "answered 503"); s.Phase != before.Phase || s.Commit != before.Commit || !s.Since.Equal(before.Since) || len(s.History) != 1 {
		t.Errorf("the status went from %+v to %+v", before, s)
	}
	r.Run("status").Want(0, "answered 503")
	agent.AwaitMetric(`hopwise_git_pulls_total{result="failed"}`, 3)
	r.WroteNothing()
	if len(slices.DeleteFunc(work(r), func(q string) bool { return q != "update installations/shop" })) != 1 {
		t.Errorf("want one write of the status, among %q", work(r))
	}
	awaitEvent(r, "PullFailed")
	agent.AwaitAnswer(200, "GET", "/readyz")
	r.Delete(h.ConfigMaps, "a")
	r.AwaitField(h.ConfigMaps, "a", "data.v", "1")

	agent.Signal(syscall.SIGTERM).Want(0)
	r.Patch(h.ConfigMaps, "a", "data: {v: drifted}")
	r.Git.Require("a password")
	agent = r.Launch()
	r.AwaitField(h.ConfigMaps, "a", "data.v", "1")
	agent.AwaitMetric(`hopwise_drift_repairs_total{installation="shop"}`, 1)
	if s := awaitWarning(r, "refused access"); len(s.Warnings) != 1 || strings.Contains(s.Message, "answered 503") || s.Phase != api.PhaseReady {
		t.Errorf("after a restart, the status is %+v", s)
	}
	agent.AwaitAnswer(503, "GET", "/readyz")
	agent.AwaitAnswer(200, "GET", "/healthz")
	r.Git.Intercept(nil)
	if s := awaitWarning(r, ""); s.Message != "" {
		t.Errorf("the message is still %q", s.Message)
	}
	agent.AwaitAnswer(200, "GET", "/readyz")
}

func TestBrokenCommitBlocksOnlyWhatReadsIt(t *testing.T) {
	r := shop(t)
	r.Release("blog/1.0.0", "", h.ConfigMap("b", "1"))
	r.Want("shop: {version: 1.0.0}", "blog: {version: 1.0.0}")
	good := r.Push()
	r.Launch()
	r.AwaitStatus("shop", api.PhaseReady, "1.0.0")
	r.AwaitStatus("blog", api.PhaseReady, "1.0.0")
	r.Write("releases/blog/1.0.0/objects.yaml", "kind: [")
	r.Want("shop: {version: 2.0.0}", "blog: {version: 1.0.0}")
	r.Push()
	r.AwaitStatus("blog", api.PhaseBlocked, "1.0.0", "objects.yaml")
	r.AwaitStatus("shop", api.PhaseReady, "2.0.0")
	r.Has(h.ConfigMaps, "b", "data.v", "1")

	r.Git.Git("reset", "--soft", good)
	r.Release("blog/1.0.0", "", h.ConfigMap("b", "forced"))
	r.Push()
	r.AwaitField(h.ConfigMaps, "b", "data.v", "forced")
}

func TestUnknownNames(t *testing.T) {
	r := shop(t)
	r.Push()
	agent := r.Launch("--cluster=tset")
	agent.Await(`there is no cluster \"tset\"`)
	agent.AwaitMetric("hopwise_cluster_file_unusable", 1)
	awaitEvent(r, "ClusterFileUnusable")
	agent.AwaitAnswer(503, "GET", "/readyz")
	agent.Signal(syscall.SIGTERM).Want(0)
	r.Launch("shop", "bolg").Await("there is no product bolg")
	r.AwaitStatus("shop", api.PhaseReady, "1.0.0", "there is no product bolg")
	r.Run("agent", "--trusted-keys-secret=").Want(2, "takes the name of a Secret")
	r.Run("agent", "--webhook-secret=hook").Want(2, "needs --listen")
}
