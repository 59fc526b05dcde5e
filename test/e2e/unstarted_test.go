package e2e

import (
	"strings"
	"testing"

	"hopwise.dev/hopwise/pkg/api"
	h "hopwise.dev/hopwise/test/internal/harness"
)

// inPod adds fields to the pod's spec of one of the harness's manifests.
func inPod(manifest, fields string) string {
	return strings.Replace(manifest, "containers:", fields+", containers:", 1)
}

// unstartable has Jobs whose images can be pulled, and that never start.
var unstartable = map[string]struct{ job, cause string }{
	"no node has room": {
		strings.Replace(h.Job("migrate", "migrate"), "name: main", "name: main, resources: {requests: {cpu: 1M}}", 1), "Insufficient cpu",
	},
	"its priority class is missing": {inPod(h.Job("migrate", "migrate"), "priorityClassName: typo"), "no PriorityClass with name typo"},
	"it is suspended":               {h.Job("migrate", "migrate", "suspend: true"), "is suspended"},
}

func TestJobThatNeverStartedBarsNoWayBack(t *testing.T) {
	for name, c := range unstartable {
		t.Run(name+", by a revert", func(t *testing.T) {
			w := world(t)
			acting(w, "[{name: migrate, job: job.yaml.tmpl, timeout: 3s}]", c.job)
			w.Apply(1, c.cause)
			w.Want("shop: {version: 1.0.0}")
			w.Apply(0, "Ready at 1.0.0")
			noMigration(w)
		})
	}
	for name, job := range map[string]string{
		"it times out":           unstartable["no node has room"].job,
		"it passes its deadline": strings.Replace(unstartable["no node has room"].job, "backoffLimit", "activeDeadlineSeconds: 2, backoffLimit", 1),
	} {
		t.Run(name+", by onFailure", func(t *testing.T) {
			w := world(t)
			acting(w, "[{name: migrate, job: job.yaml.tmpl, timeout: 5s}]", job)
			w.Want("shop: {version: 2.0.0, onFailure: rollback}")
			w.Apply(1, "was rolled back")
		})
	}
}

func TestJobThatNeverStartedIsReplacedByItsFix(t *testing.T) {
	for name, c := range unstartable {
		for fix, version := range map[string]string{"in its file": "2.0.0", "in the next release": "2.0.1"} {
			t.Run(name+", "+fix, func(t *testing.T) {
				w := world(t)
				acting(w, "[{name: migrate, job: job.yaml.tmpl, timeout: 24h}]", c.job)
				w.Agent()
				w.AwaitStatus("shop", api.PhaseUpgrading, "1.0.0", c.cause)
				if version == "2.0.0" {
					w.Write("releases/shop/2.0.0/job.yaml.tmpl", h.Job("migrate", "migrate"))
				} else {
					w.Release("shop/"+version, "actions: [{name: migrate, job: job.yaml}]", h.ConfigMap("a", "fixed"))
					w.Write("releases/shop/"+version+"/job.yaml", h.Job("migrate", "migrate"))
				}
				w.Want("shop: {version: " + version + "}")
				w.Commit()
				w.AwaitStatus("shop", api.PhaseReady, version)
				for _, job := range w.List(h.Jobs) {
					if h.Field(&job, "status.succeeded") != "1" {
						t.Errorf("%s is left, and could still start", job.GetName())
					}
				}
			})
		}
	}
}

func TestEarlierAttemptThatRanStillBarsTheWayBack(t *testing.T) {
	w := world(t)
	acting(w, "[{name: migrate, job: job.yaml.tmpl, timeout: 2s}]", h.Job("migrate", "fails"))
	w.Apply(1)
	w.Write("releases/shop/2.0.0/job.yaml.tmpl", unstartable["it is suspended"].job)
	w.Apply(1, "is suspended")
	w.Want("shop: {version: 1.0.0}")
	w.Apply(1, "Blocked", "the action migrate has begun")
}

func TestJobThatWentUnseenMayHaveRun(t *testing.T) {
	w := world(t)
	acting(w, "[{name: migrate, job: job.yaml.tmpl, timeout: 1s}]", unstartable["it is suspended"].job)
	w.Apply(1)
	w.Delete(h.Jobs, w.List(h.Jobs)[0].GetName())
	w.Want("shop: {version: 1.0.0}")
	w.Apply(1, "Blocked", "the action migrate has begun")
}

func TestJobOfAnActionIsInTheDryRun(t *testing.T) {
	w := world(t)
	acting(w, "[{name: migrate, job: job.yaml.tmpl}]", strings.Replace(h.Job("migrate", "migrate"), "Never", "Always", 1))
	w.Apply(1, "Blocked", "job.yaml.tmpl", "restartPolicy")
	w.WroteNothing()
}

func TestImageIsPulledBeforeThePointOfNoReturn(t *testing.T) {
	hook := h.With(h.Job("migrate", "migrate"), "annotations: {argocd.argoproj.io/hook: PreSync}")
	cron := `{apiVersion: batch/v1, kind: CronJob, metadata: {name: nightly}, spec: {schedule: "0 0 1 1 *",
  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: never-starts}]}}}}}}`
	for name, c := range map[string]struct {
		rules   string
		objects []string
	}{
		"a workload's":        {migrates, webAt("never-starts")},
		"an init container's": {migrates, []string{inPod(webAt("1")[0], "initContainers: [{name: init, image: never-starts}]")}},
		"a CronJob's":         {migrates, []string{cron}},
		"a later Job's":       {"actions: [{name: migrate, job: ../migrate.yaml}, {name: later, job: ../later.yaml}]", webAt("1")},
		"after a hook":        {"", append(webAt("never-starts"), hook)},
	} {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			beforeAMigration(w, webAt)
			w.Write("releases/shop/later.yaml", h.Job("later", "never-starts"))
			w.Release("shop/2.0.0", c.rules, c.objects...)
			w.Want("shop: {version: 2.0.0}")
			w.Apply(1, "cannot pull", "never-starts", "hopwise approve shop 2.0.0/images")
			noMigration(w)
			w.Want("shop: {version: 1.0.0}")
			w.Apply(0, "Ready at 1.0.0")
			if pods := w.List(h.Pods); len(pods) != 1 {
				t.Errorf("there are %d pods", len(pods))
			}
		})
	}
}

func TestPullThatCannotBeTriedIsNamedAndTheHopGoesOn(t *testing.T) {
	w := world(t)
	beforeAMigration(w, webAt)
	w.Create("{apiVersion: v1, kind: ResourceQuota, metadata: {name: full}, spec: {hard: {pods: '0'}}}")
	w.AwaitField("v1/resourcequotas", "full", "status.hard.pods", "0")
	w.Release("shop/2.0.0", "actions: [{name: relabel, patch: {select: {kind: Deployment}, merge: {metadata: {labels: {a: b}}}}}]",
		strings.Replace(webAt("2")[0], "replicas: 1", "replicas: 0", 1))
	w.Want("shop: {version: 2.0.0}")
	w.Apply(0, "could not try to pull web:2 first: its pod was refused", "exceeded quota")
}

func TestPullMeetsTheRestrictedStandardAndTakesThePlacement(t *testing.T) {
	w := world(t)
	beforeAMigration(w, webAt)
	w.Kubectl("label", "namespace", w.NS, "pod-security.kubernetes.io/enforce=restricted")
	w.Release("shop/2.0.0", migrates, inPod(webAt("never-starts")[0],
		"nodeSelector: {kubernetes.io/hostname: node-2}, imagePullSecrets: [{name: registry}], serviceAccountName: later"))
	w.Want("shop: {version: 2.0.0}")
	w.Apply(1, "the node node-2 cannot pull web:never-starts")
	if got := w.Kubectl("get", "pods", "-l", "hopwise.dev/installation", "-o", "jsonpath={.items[*].spec.imagePullSecrets[*].name}"); got != "registry" {
		t.Errorf("the pull secrets are %q", got)
	}
	w.Kubectl("label", "namespace", w.NS, "pod-security.kubernetes.io/enforce-")
	w.Run("approve", "shop", "2.0.0/images").Want(0)
	w.Agent()
	w.AwaitField(h.Deployments, "web", h.Image, "web:never-starts")
}
