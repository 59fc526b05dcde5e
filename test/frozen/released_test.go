package frozen

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"hopwise.dev/hopwise/pkg/api"
	h "hopwise.dev/hopwise/test/internal/harness"
)

// Each product has a namespace of its own, and is named for where the released program leaves it.
var products = []string{"at-rest", "mid-rollout", "failed-job", "failed-hook", "running-job"}

func TestTheReleasedPrograms(t *testing.T) {
	t.Parallel()
	releases, err := os.ReadFile("releases.txt")
	must(t, err)
	for line := range strings.Lines(string(releases)) {
		version, _, _ := strings.Cut(line, " ")
		released := buildReleased(t, version)
		t.Run(version+" is followed in mid-hop", func(t *testing.T) {
			t.Parallel()
			finishWhatItBegan(h.New(t), released)
		})
		t.Run(version+" upgrades itself", func(t *testing.T) {
			t.Parallel()
			upgradeItself(h.New(t), released, version)
		})
	}
}

func finishWhatItBegan(w *h.World, released string) {
	writeProducts(w)
	leaveUnfinished(w, released)

	// The new program alone is no cause to write, nor to run what has failed again.
	w.Mark()
	w.Apply(1, "at-rest: Ready at 1.0.0", "mid-rollout: Waiting at 1.0.0", "2.0.0/confirm/b",
		"failed-job: Failed at 1.0.0", "failed-hook: Failed at 1.0.0", "running-job: Ready at 2.0.0")
	for _, product := range []string{"at-rest", "mid-rollout", "failed-job", "failed-hook"} {
		wantNoWrites(w, product)
	}

	w.Run("approve", "mid-rollout", "2.0.0/confirm/b").Want(0)
	w.Run("approve", "mid-rollout", "2.0.0/confirm/c").Want(0)
	w.Edit("releases/failed-job/2.0.0/second.yaml", "fails", "works")
	w.Edit("releases/failed-hook/2.0.0/templates/all.yaml", "fails", "works")
	w.Apply(0)
	wantNoWrites(w, "at-rest")
	w.Took("at-rest", "install 1.0.0")
	wantFinished(w, "mid-rollout", "verify-c")
	wantFinished(w, "failed-job", "second")
	wantFinished(w, "failed-hook", "second")
	wantFinished(w, "running-job")
	w.Has(h.Deployments, "$NS-mid-rollout/c", h.Image, "web:2.0.0")
	if w.Wrote("patch deployments/a")+w.Wrote("patch deployments/b") > 0 {
		w.T.Errorf("units that had changed were written again: %q", w.Writes())
	}

	w.Mark()
	w.Apply(0)
	w.WroteNothing()
	w.Run("diff").Want(0)
}

// buildReleased returns the path of a released program.
func buildReleased(t *testing.T, version string) string {
	t.Helper()
	var complaints strings.Builder
	cmd := exec.CommandContext(t.Context(), "./build-released", version)
	cmd.Stderr = &complaints
	program, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &complaints)
	}
	return strings.TrimSpace(string(program))
}

// leaveUnfinished has the released program install every product, and kills it in the midst of their upgrades.
func leaveUnfinished(w *h.World, released string) {
	wantAll(w, "1.0.0")
	w.Exec(released, "apply", "--state-namespace", w.State).Want(0)
	w.Exec(released, "approve", "--state-namespace", w.State, "mid-rollout", "2.0.0/confirm/a").Want(0)
	wantAll(w, "2.0.0")
	w.Commit()
	agent := w.Start(released, "agent", "--state-namespace", w.State)
	w.AwaitStatus("mid-rollout", api.PhaseWaiting, "1.0.0", "2.0.0/confirm/b")
	w.AwaitStatus("failed-job", api.PhaseFailed, "1.0.0", "second")
	w.AwaitStatus("failed-hook", api.PhaseFailed, "1.0.0", "second")
	w.AwaitStatus("running-job", api.PhaseUpgrading, "1.0.0", "second", "is running")
	agent.Kill()
	w.FreeLease()
	w.Has(h.Deployments, "$NS-mid-rollout/c", h.Image, "web:1.0.0")

	// Once the Jobs that succeeded have expired, only the record knows that they ran.
	for _, product := range products {
		w.Kubectl("delete", "jobs", "-n", "$NS-"+product, "--field-selector=status.successful=1")
	}
	// The running one ends while no Hopwise runs.
	var pod string
	w.Eventually(func() error {
		pod = w.Kubectl("get", "pods", "-n", "$NS-running-job", "-l", "job-name",
			"--field-selector=status.phase=Running", "-o", "name")
		if pod == "" {
			return fmt.Errorf("no Job's pod runs in %s-running-job", w.NS)
		}
		return nil
	})
	name := strings.TrimPrefix(strings.TrimSpace(pod), "pod/")
	w.Patch(h.Pods, "$NS-running-job/"+name, "status: {phase: Succeeded}", "status")
}

func wantAll(w *h.World, version string) {
	entries := []string{"at-rest: {namespace: $NS-at-rest, version: 1.0.0}"}
	for _, product := range products[1:] {
		entries = append(entries, fmt.Sprintf("%s: {namespace: $NS-%[1]s, version: %s}", product, version))
	}
	w.Want(entries...)
}

// wantNoWrites covers the product's namespace, and all that is in no namespace but Hopwise's own CRD.
func wantNoWrites(w *h.World, product string) {
	w.T.Helper()
	for _, r := range w.Requests() {
		global := r.Namespace == "" && r.Name != "installations.hopwise.dev" && r.Name != w.State
		if r.IsWrite() && (r.Namespace == w.NS+"-"+product || global) {
			w.T.Errorf("%s is not left alone: %s %s", product, r.Verb, r.URI)
		}
	}
}

// wantFinished wants a product at 2.0.0, and exactly these Jobs to have been created since Mark.
func wantFinished(w *h.World, product string, jobs ...string) {
	w.T.Helper()
	namespace := w.NS + "-" + product
	w.Took(product, "install 1.0.0", "upgrade 2.0.0")
	w.Has(h.ConfigMaps, namespace+"/only-2.0.0", "data.v", "x")
	w.Gone(h.ConfigMaps, namespace+"/only-1.0.0")
	var created []string
	for _, r := range w.Requests() {
		if r.IsWrite() && r.Namespace == namespace && r.Resource == "jobs" && r.Code == 201 {
			created = append(created, r.Name)
		}
	}
	if !slices.EqualFunc(created, jobs, strings.HasPrefix) {
		w.T.Errorf("%s ran the Jobs %q, want %q", product, created, jobs)
	}
}
