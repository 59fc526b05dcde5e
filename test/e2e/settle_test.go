package e2e

import (
	"errors"
	"strings"
	"testing"

	"hopwise.dev/hopwise/pkg/api"
	h "hopwise.dev/hopwise/test/internal/harness"
)

const migrates = "actions: [{name: migrate, job: ../migrate.yaml}]\n"

func webAt(version string) []string { return []string{h.Deployment("web", "web:"+version)} }

// beforeAMigration installs the first of three releases, of which the second is a stop and the third has a migration.
func beforeAMigration(w *h.World, objects func(string) []string) {
	throughAStop(w, "", objects)
	w.Release("shop/3.0.0", migrates)
	w.Write("releases/shop/migrate.yaml", h.Job("migrate", "migrate"))
	w.Want("shop: {version: 1.0.0}")
	w.Apply(0)
}

func noMigration(w *h.World) {
	w.T.Helper()
	if jobs := w.List(h.Jobs); len(jobs) > 0 {
		w.T.Fatalf("the Job %s has begun", jobs[0].GetName())
	}
}

func TestStopThatCrashesAfterItsStartIsRolledBack(t *testing.T) {
	w := world(t)
	beforeAMigration(w, webAt)
	w.Want("shop: {version: 3.0.0, onFailure: rollback, settle: 24h}")
	apply := w.Start("hopwise", "apply")
	w.AwaitStatus("shop", api.PhaseWaiting, "1.0.0", "it must stay healthy, with no container restarting; 24h0m0s left")
	w.Crash(w.RunningPod("app=web"), 1, true)
	apply.Wait().Want(1, "rolled back", "has restarted", "exited with code 7 (image web:2)", "log of main")
	w.Has(h.Deployments, "web", h.Image, "web:1")
	noMigration(w)
}

func TestHopGoesOnOnceARestartedPodHasSettled(t *testing.T) {
	w := world(t)
	beforeAMigration(w, webAt)
	w.Want("shop: {version: 3.0.0, settle: 5s}")
	w.Agent()
	w.AwaitStatus("shop", api.PhaseWaiting, "1.0.0", "settling")
	w.Crash(w.RunningPod("app=web"), 1, true)
	w.AwaitStatus("shop", api.PhaseFailed, "1.0.0", "has restarted")
	noMigration(w)
	w.AwaitStatus("shop", api.PhaseReady, "3.0.0")
}

func TestSettleIsOnlyForRestartsThatSomethingFollows(t *testing.T) {
	for name, c := range map[string]struct {
		objects func(string) []string
		entry   string
	}{
		"the last hop": {webAt, "version: 2.0.0"},
		"no restart": {
			func(v string) []string { return []string{h.Deployment("web", "web"), h.ConfigMap("a", v)} }, "version: 3.0.0, onFailure: rollback",
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			beforeAMigration(w, c.objects)
			w.Want("shop: {settle: 24h, " + c.entry + "}")
			w.Apply(0)
		})
	}
}

func TestMigrationWaitsForOldPods(t *testing.T) {
	const stop = "actions: [{name: stop, patch: {select: {kind: Deployment, name: web}, merge: %s}}, {name: migrate, job: ../migrate.yaml}]"
	scaledDown := strings.Replace(webAt("1")[0], "replicas: 1", "replicas: 0", 1)
	for name, c := range map[string]struct{ rules, object string }{
		"replaced":       {"", webAt("2")[0]},
		"scaled to zero": {"", scaledDown},
		"pruned":         {"", h.Deployment("renamed", "web:2")},
		"recreated": {
			"rules: [{select: {kind: Deployment}, recreate: true}]", strings.ReplaceAll(webAt("2")[0], "{app: web}", "{app: web, tier: front}"),
		},
		"scaled by a patch":    {strings.Replace(stop, "%s", "{spec: {replicas: 0}}", 1), webAt("2")[0]},
		"restarted by a patch": {strings.Replace(stop, "%s", "{spec: {template: {metadata: {annotations: {again: x}}}}}", 1), webAt("2")[0]},
	} {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			beforeAMigration(w, webAt)
			w.Release("shop/2.0.0", c.rules, c.object)
			w.Release("shop/3.0.0", migrates, c.object)
			pod := w.RunningPod("app=web")
			stop := w.SlowToStop(pod)
			w.Want("shop: {version: 3.0.0}")
			apply := w.Start("hopwise", "apply")
			w.AwaitStatus("shop", api.PhaseUpgrading, "1.0.0", pod+" is still stopping")
			apply.Kill()
			w.FreeLease()
			apply = w.Start("hopwise", "apply")
			apply.Await(pod + " is still stopping")
			noMigration(w)
			stop()
			apply.Wait().Want(0, "Ready at 3.0.0")
		})
	}
}

func TestPrunedResourceTakesItsPodsAlongFirst(t *testing.T) {
	w := world(t)
	beforeAMigration(w, func(version string) []string {
		if version == "1" {
			return widgetAt(version)
		}
		return []string{h.CRD("", "v1")}
	})
	w.Release("shop/2.0.0", "rules: [{select: {apiVersion: $NS.example.com/v1, kind: Widget}, prune: always}]")
	w.Create(ownedBy(w, "db", h.Deployment("db", "db")))
	pod := w.RunningPod("app=db")
	stop := w.SlowToStop(pod)
	w.Want("shop: {version: 3.0.0}")
	apply := w.Start("hopwise", "apply")
	apply.Await("Widget $NS/db is deleted, and its pod " + pod + " is still stopping")
	noMigration(w)
	stop()
	apply.Wait().Want(0)
}

func TestMigrationWaitsForThePodsOfAResourceThatAnActionStops(t *testing.T) {
	for name, action := range map[string]string{
		"patched": "patch: {select: {apiVersion: $NS.example.com/v1, kind: Widget}, merge: {spec: {paused: true}}}",
		"deleted": "delete: {select: {apiVersion: $NS.example.com/v1, kind: Widget}}",
	} {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			beforeAMigration(w, widgetAt)
			w.Release("shop/2.0.0", "actions: [{name: stop, "+action+"}, {name: migrate, job: ../migrate.yaml}]")
			// An Argo Rollout has its pods in this way.
			w.Create(ownedBy(w, "db", strings.Replace(h.Deployment("db", "db"), "Deployment", "ReplicaSet", 1)))
			pod := w.RunningPod("app=db")
			stop := w.SlowToStop(pod)
			w.Want("shop: {version: 2.0.0, settle: 1m}")
			apply := w.Start("hopwise", "apply")
			if name == "patched" {
				apply.Await("waiting for its controller to act on the patch")
				w.Patch("apps/v1/replicasets", "db", "spec: {replicas: 0}")
				apply.Await("ReplicaSet $NS/db still has old pods")
			} else {
				apply.Await("its pod " + pod + " is still stopping")
			}
			noMigration(w)
			stop()
			apply.Await("action migrate")
			w.Eventually(func() error {
				if len(w.List(h.Jobs)) == 0 {
					return errors.New("the migration has not begun")
				}
				return nil
			})
		})
	}
}

func TestRetryWaitsForThePodOfTheLastAttempt(t *testing.T) {
	for name, end := range map[string]func(w *h.World, job string){
		"past its deadline": func(w *h.World, job string) { w.Patch(h.Jobs, job, "spec: {activeDeadlineSeconds: 1}") },
		"deleted by hand":   func(w *h.World, job string) { w.Delete(h.Jobs, job) },
	} {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			acting(w, "[{name: migrate, job: job.yaml.tmpl}]", h.Job("migrate", "runs-forever"))
			w.Agent()
			pod := w.RunningPod("job-name")
			stop := w.SlowToStop(pod)
			end(w, w.List(h.Jobs)[0].GetName())
			w.AwaitStatus("shop", api.PhaseFailed, "1.0.0")
			w.Mark()
			w.Run("retry", "shop").Want(0)
			w.AwaitStatus("shop", api.PhaseUpgrading, "1.0.0", pod+" of the last attempt is still stopping")
			w.WroteNothing()
			stop()
			if next := w.RunningPod("job-name"); next == pod {
				t.Error("there is no second attempt")
			}
		})
	}
}
