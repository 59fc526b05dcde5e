package e2e

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"hopwise.dev/hopwise/pkg/api"
	h "hopwise.dev/hopwise/test/internal/harness"
)

// endPod ends the one pod of the namespace, once it runs, in the phase Succeeded or Failed.
func endPod(w *h.World, phase string) {
	w.T.Helper()
	w.Eventually(func() error {
		if pods := w.List(h.Pods); len(pods) != 1 || h.Field(&pods[0], "status.phase") != "Running" {
			return errors.New("no pod is running")
		}
		return nil
	})
	w.Patch(h.Pods, w.List(h.Pods)[0].GetName(), "status: {phase: "+phase+"}", "status")
}

// endlessAction installs 1.0.0, and wants a 2.0.0 that may be undone, and whose Job action does not end.
func endlessAction(w *h.World, timeout string) {
	w.T.Helper()
	acting(w, "[{name: migrate, job: job.yaml.tmpl, timeout: "+timeout+"}]\ndowngradeTo: 1.x",
		h.Job("migrate", "runs-forever"))
}

// endlessHook is like endlessAction, with a chart's hook.
func endlessHook(w *h.World, timeout string) {
	w.T.Helper()
	chart(w, "1.0.0", h.ConfigMap("a", "1"))
	chart(w, "2.0.0", h.ConfigMap("a", "2"), hook(h.Job("migrate", "runs-forever"), "pre-upgrade", ""))
	w.Release("shop/2.0.0", "components: [{name: shop, timeout: "+timeout+"}]")
	installed(w)
}

func TestLeavingAHopWaitsForItsRunningJob(t *testing.T) {
	for name, c := range map[string]struct {
		prepare func(*h.World, string)
		entry   string
		version string
	}{
		"revert of an action":        {endlessAction, "version: 1.0.0", "1.0.0"},
		"revert of a hook":           {endlessHook, "version: 1.0.0", "1.0.0"},
		"uninstall during an action": {endlessAction, "absent: true", ""},
		"uninstall during a hook":    {endlessHook, "absent: true", ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			c.prepare(w, "2s")
			w.Apply(1, "Failed at 1.0.0")
			w.Mark()
			w.Want("shop: {" + c.entry + "}")
			w.Apply(3, "is still running", "kubectl delete")
			inPhase(w, "shop", api.PhaseWaiting)
			w.WroteNothing()

			w.Kubectl("delete", "job", w.List(h.Jobs)[0].GetName(), "--cascade=foreground")
			w.Apply(0)
			phase := api.PhaseReady
			if c.version == "" {
				phase = api.PhaseUninstalled
			}
			w.AwaitStatus("shop", phase, c.version)
			jobCount(w, 0)
		})
	}
}

func TestRevertGoesBackOnceTheJobHasEnded(t *testing.T) {
	for name, prepare := range map[string]func(*h.World, string){"action": endlessAction, "hook": endlessHook} {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			prepare(w, "5m")
			w.Agent()
			w.AwaitStatus("shop", api.PhaseUpgrading, "1.0.0", "is running")
			w.Want("shop: {version: 1.0.0}")
			w.Commit()
			w.Eventually(func() error {
				if status := w.Status("shop"); status.Phase == api.PhaseUpgrading {
					return fmt.Errorf("it is still upgrading: %s", status.Message)
				}
				return nil
			})
			inPhase(w, "shop", api.PhaseWaiting)
			w.AwaitStatus("shop", api.PhaseWaiting, "1.0.0", "is still running", "kubectl delete")

			endPod(w, "Succeeded")
			w.AwaitStatus("shop", api.PhaseReady, "1.0.0")
			if w.Wrote("patch configmaps/a") > 0 {
				t.Errorf("the reverted hop went on: %q", w.Writes())
			}
		})
	}
}

func TestRollbackSaysThatAMigrationWillRunAgain(t *testing.T) {
	for name, c := range map[string]struct{ actions, write string }{
		"job":   {everyMigration, "patch jobs/migrate-"},
		"patch": {logAction("name: migrate", "2.0.0"), "patch configmaps/log"},
	} {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			w.Create(h.ConfigMap("log", "ran:"))
			w.Release("shop/1.0.0", "", h.ConfigMap("a", "1"))
			rules := "downgradeTo: 1.x\ncomponents: [{name: app, path: objects.yaml}]\n" + c.actions
			migrating(w, "2.0.0", rules, h.ConfigMap("a", "2"), failingJob)
			installed(w)
			w.Want("shop: {version: 2.0.0, onFailure: rollback}")
			for range 2 { // A later run still says so.
				w.Apply(1, "Failed at 1.0.0")
				message := w.Status("shop").Message
				if !strings.Contains(message, "migrate") || !strings.Contains(message, "will run again") {
					t.Fatalf("the status does not say that migrate will run again: %s", message)
				}
			}
			w.Has(h.ConfigMaps, "a", "data.v", "1")

			w.Mark()
			w.Run("retry", "shop").Want(0)
			w.Apply(1, "Failed at 1.0.0")
			w.WroteInOrder(c.write, "patch configmaps/a")
		})
	}
}

func TestPruneThatTimesOutIsNotRolledBack(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", brief, h.ConfigMap("a", "1"), h.With(h.ConfigMap("old", "x"), "finalizers: [example.com/x]"))
	w.Release("shop/2.0.0", brief, h.ConfigMap("a", "2"))
	installed(w)
	w.Want("shop: {version: 2.0.0, onFailure: rollback}")
	w.Apply(1, "Failed at 1.0.0")
	w.Has(h.ConfigMaps, "a", "data.v", "2")

	w.Patch(h.ConfigMaps, "old", "metadata: {finalizers: null}")
	w.Apply(0, "Ready at 2.0.0")
	w.Took("shop", "install 1.0.0", "upgrade 2.0.0")
}
