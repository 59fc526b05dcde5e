package e2e

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	h "hopwise.dev/hopwise/test/internal/harness"
)

// acting installs 1.0.0, and writes a 2.0.0 with these actions, and a file job.yaml.tmpl if one is given.
func acting(w *h.World, actions string, job ...string) {
	w.T.Helper()
	w.Release("shop/1.0.0", "", h.ConfigMap("a", "1"))
	w.Release("shop/2.0.0", "components: [{name: app, path: objects.yaml}]\nactions: "+actions, h.ConfigMap("a", "2"))
	w.Write("releases/shop/2.0.0/job.yaml.tmpl", strings.Join(job, "\n---\n"))
	installed(w)
}

func jobCount(w *h.World, want int) {
	w.T.Helper()
	if jobs := w.List(h.Jobs); len(jobs) != want {
		w.T.Fatalf("there are %d Jobs, want %d", len(jobs), want)
	}
}

func TestJobRunsOnceAndGetsItsTTLLast(t *testing.T) {
	w := world(t)
	acting(w, "[{name: migrate, job: job.yaml.tmpl}, {name: confirm, after: app, approval: Go on.}]",
		h.ConfigMap("script", "from {{ .From }}"), h.Job("migrate", "migrate", "ttlSecondsAfterFinished: 0"))
	w.Apply(3)
	w.WroteInOrder("patch configmaps/script", "patch jobs/migrate-", "patch jobs/migrate-", "patch configmaps/a")
	w.Has(h.ConfigMaps, "script", "data.v", "from 1.0.0")
	w.Eventually(func() error {
		if len(w.List(h.Jobs)) > 0 {
			return errors.New("the Job's TTL has not deleted it")
		}
		return nil
	})
	w.Run("approve", "shop").Want(0)
	w.Mark()
	w.Apply(0)
	if w.Wrote("patch") > 0 {
		t.Errorf("it wrote %q", w.Writes())
	}
	w.Gone(h.ConfigMaps, "script")
}

func TestFailedJobWaitsForRetryOrAFix(t *testing.T) {
	w := world(t)
	acting(w, "[{name: migrate, job: job.yaml.tmpl}]", h.Job("migrate", "fails"))
	w.Apply(1, "Failed at 1.0.0", "log of main in $NS/migrate-", "hopwise retry shop")
	w.Apply(1, "log of main")
	jobCount(w, 1)
	w.Run("retry", "shop").Want(0)
	w.Apply(1)
	jobCount(w, 2)
	w.Has(h.ConfigMaps, "a", "data.v", "1")
	w.Edit("releases/shop/2.0.0/job.yaml.tmpl", "fails", "works")
	w.Apply(0)
	jobCount(w, 3)
	for _, job := range w.List(h.Jobs) {
		w.Has(h.Jobs, job.GetName(), "spec.ttlSecondsAfterFinished", "86400")
	}
}

func TestJobOfUnknownOutcomeWaitsForRetry(t *testing.T) {
	w := world(t)
	acting(w, "[{name: migrate, job: job.yaml.tmpl, timeout: 1s}]", h.Job("migrate", "runs-forever"))
	w.Apply(1, "timed out after 1s")
	w.Run("retry", "shop").Want(0)
	w.Apply(1, "timed out after 1s")
	jobCount(w, 1)

	w = h.New(t)
	acting(w, "[{name: migrate, job: job.yaml.tmpl}]", h.Job("migrate", "runs-forever"))
	w.Agent()
	w.AwaitStatus("shop", api.PhaseUpgrading, "1.0.0", "is running")
	w.Delete(h.Jobs, w.List(h.Jobs)[0].GetName())
	w.AwaitStatus("shop", api.PhaseFailed, "1.0.0", "cannot be known", "hopwise retry shop")
	jobCount(w, 0)
}

func TestJobThatCannotStartIsReplacedByItsFix(t *testing.T) {
	w := world(t)
	acting(w, "[{name: migrate, job: job.yaml.tmpl}]", h.Job("migrate", "never-starts"))
	w.Want("shop: {version: 2.0.0, approved: [2.0.0/images]}")
	w.Agent()
	w.AwaitStatus("shop", api.PhaseUpgrading, "1.0.0", "action migrate", "ImagePullBackOff")
	w.Edit("releases/shop/2.0.0/job.yaml.tmpl", "never-starts", "works")
	w.Commit()
	w.AwaitStatus("shop", api.PhaseReady, "2.0.0")
	jobCount(w, 1)
}

func TestWhenPicksTheOccasion(t *testing.T) {
	w := world(t)
	var actions []string
	for _, when := range []string{"install", "upgrade", "change", "uninstall"} {
		actions = append(actions, fmt.Sprintf("{name: on-%s, when: [%[1]s], patch: {select: {kind: ConfigMap, name: log}, merge: {data: {v: '{{ .Object.data.v }} %[1]s'}}}}", when))
	}
	for _, version := range []string{"1.0.0", "2.0.0"} {
		w.Release("shop/"+version, "actions: ["+strings.Join(actions, ", ")+"]", h.ConfigMap("a", version))
	}
	w.Create(h.ConfigMap("log", "ran:"))
	for _, entry := range []string{"version: 1.0.0", "version: 2.0.0", "version: 2.0.0", "version: 2.0.0, values: {a: b}", "absent: true"} {
		w.Want("shop: {" + entry + "}")
		w.Apply(0)
	}
	w.Has(h.ConfigMaps, "log", "data.v", "ran: install upgrade change uninstall")
	if labels := w.Get(h.ConfigMaps, "log").GetLabels(); len(labels) > 0 {
		t.Errorf("a patched object was adopted: %v", labels)
	}
}

func TestEvictionKeepsToDisruptionBudgets(t *testing.T) {
	w := world(t)
	acting(w, "[{name: restart, timeout: 2s, delete: {select: {kind: Pod, labels: app=theirs}}}, {name: none, optional: true, delete: {select: {kind: Secret, name: 'no-*'}}}]")
	w.Create(h.Deployment("theirs", "x"), "{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: b}, spec: {minAvailable: 1, selector: {matchLabels: {app: theirs}}}}")
	w.AwaitField("policy/v1/poddisruptionbudgets", "b", "status.currentHealthy", "1")
	pod := w.List(h.Pods)[0].GetName()
	w.Apply(1, "cannot be evicted yet", "disruption budget")
	w.Get(h.Pods, pod)
	w.Delete("policy/v1/poddisruptionbudgets", "b")
	w.Edit("releases/shop/2.0.0/release.yaml", "2s", "5m")
	w.Apply(0)
	w.Gone(h.Pods, pod)
	if evicted := w.Wrote("create pods/"); evicted != 1 {
		t.Errorf("it wrote %q", w.Writes())
	}
}

func TestWaitNeverFailsAndKeepsItsStart(t *testing.T) {
	w := world(t)
	acting(w, `[{name: ready, timeout: 1s, wait: {until: "get('v1', 'ConfigMap', '$NS', 'go').data.v == version"}}, {name: soak, timeout: 1s, wait: {duration: 1h}}]`)
	w.Edit("releases/shop/2.0.0/release.yaml", "get('v1'", "get('v2'")
	w.Apply(3, "Waiting at 1.0.0", "no such kind; use v1")
	w.Edit("releases/shop/2.0.0/release.yaml", "get('v2'", "get('v1'")
	w.Apply(3, "Waiting at 1.0.0", "waiting until")
	w.Create(h.ConfigMap("go", "2.0.0"))
	w.Apply(3, "waiting for 1h, until")
	first := w.Status("shop").Message
	w.Apply(3)
	if again := w.Status("shop").Message; again != first {
		t.Errorf("the soak began again: %q, then %q", first, again)
	}
}

func TestWindowsAndFreezesHoldOnlyTheStartOfAChange(t *testing.T) {
	opens := time.Now().UTC().Add(12 * time.Hour).Truncate(time.Hour)
	for want, calendar := range map[string]string{
		"the next window opens at " + opens.Format(time.RFC3339): fmt.Sprintf("windows: [{schedule: '0 %d * * *', duration: 1h}]", opens.Hour()),
		"frozen: year end": "freezes: [{from: 2000-01-01, until: 2999-01-01, reason: year end}]",
	} {
		t.Run(calendar[:6], func(t *testing.T) {
			w := world(t)
			shop(w)
			w.Write("clusters/test.yaml", calendar+"\nproducts: {shop: {version: 1.0.0}}")
			w.Apply(0)
			w.Edit("clusters/test.yaml", "1.0.0", "2.0.0")
			w.Delete(h.ConfigMaps, "settings")
			w.Mark()
			w.Run("apply", "--dry-run").Want(0, "apply would wait", want)
			w.Apply(3, "Waiting at 1.0.0", want)
			if writes := w.Writes(); !slices.Equal(writes, []string{"patch configmaps/settings"}) {
				t.Errorf("it wrote %q", writes)
			}
		})
	}
}

func TestRefusedPatchShowsNothingOfASecret(t *testing.T) {
	w := world(t)
	acting(w, "[{name: slip, patch: {select: {kind: Secret, name: db}, merge: {dat: {a: b}}}}]")
	w.Create("{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {pw: SuperSecret123}}")
	if out := w.Apply(1, `Secret $NS/db: strict decoding error: unknown field "dat"`).Out; strings.Contains(out, "U3VwZXJTZWNyZXQxMjM") {
		t.Errorf("the Secret is shown:\n%s", out)
	}
}

func TestWhatAnActionLeavesIsReportedAndWatched(t *testing.T) {
	w := world(t)
	acting(w, "[{name: late, after: app, patch: {select: {kind: ConfigMap, name: a}, merge: {data: {v: patched}}}}]")
	w.Apply(0, "ConfigMap $NS/a was changed or deleted by an action")
	w.Apply(0)
	w.Has(h.ConfigMaps, "a", "data.v", "patched")
	w.Delete(h.ConfigMaps, "a")
	w.Apply(0, "repaired ConfigMap $NS/a")
	w.Has(h.ConfigMaps, "a", "data.v", "2")
}

func TestApprovalDoesNotOutliveARollback(t *testing.T) {
	w := world(t)
	acting(w, "[{name: first, approval: One.}, {name: second, after: app, approval: Two.}]")
	w.Run("approve", "shop", "2.0.0/first").Want(0, "in advance")
	w.Run("status").Want(0, "has not been seen yet")
	w.Apply(3, "2.0.0/second")
	w.Want("shop: {version: 1.0.0}")
	w.Run("plan").Want(0, "roll back to 1.0.0")
	w.Apply(0)
	w.Want("shop: {version: 2.0.0}")
	w.Apply(3, "2.0.0/first")
}
