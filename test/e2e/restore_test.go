package e2e

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/api"
	h "hopwise.dev/hopwise/test/internal/harness"
)

// threeReleases writes 1.0.0 to 3.0.0 of shop, with the objects for each major version. 2.0.0 migrates.
func threeReleases(w *h.World, objects func(major string) []string) {
	w.T.Helper()
	w.Release("shop/1.0.0", "", objects("1")...)
	migrating(w, "2.0.0", everyMigration, objects("2")...)
	w.Release("shop/3.0.0", "", objects("3")...)
}

func webOnly(major string) []string { return []string{h.Deployment("web", "web:"+major)} }

// expireJobs does what the TTL of an action's Job does after a day.
func expireJobs(w *h.World) {
	w.T.Helper()
	for _, job := range w.List(h.Jobs) {
		w.Delete(h.Jobs, job.GetName())
	}
}

// restore puts a copy of an object in its place, as a backup tool does: with a new UID, and no status or managedFields.
func restore(w *h.World, resource string, backup *unstructured.Unstructured, tool string) *unstructured.Unstructured {
	w.T.Helper()
	if name := backup.GetNamespace() + "/" + backup.GetName(); w.Find(resource, name) != nil {
		w.Delete(resource, name)
	}
	u := backup.DeepCopy()
	delete(u.Object, "status")
	u.SetUID("")
	u.SetResourceVersion("")
	u.SetManagedFields(nil)
	u, err := w.Resource(resource, u.GetNamespace()).Create(w.T.Context(), u, metav1.CreateOptions{FieldManager: tool})
	w.Must(err)
	return u
}

// backUpRecord returns a function that restores the record of shop as it is now, with or without its status.
func backUpRecord(w *h.World) func(withStatus bool) {
	w.T.Helper()
	installation := w.Get(h.Installations, w.State+"/shop")
	secrets, err := w.Resource(h.Secrets, w.State).List(w.T.Context(), metav1.ListOptions{})
	w.Must(err)
	return func(withStatus bool) {
		w.T.Helper()
		w.Kubectl("delete", "secrets", "--all", "-n", w.State)
		for _, secret := range secrets.Items {
			restore(w, h.Secrets, &secret, "backup-tool")
		}
		u := restore(w, h.Installations, installation, "backup-tool")
		if withStatus {
			u.Object["status"] = installation.Object["status"]
			_, err := w.Resource(h.Installations, w.State).UpdateStatus(w.T.Context(), u, metav1.UpdateOptions{})
			w.Must(err)
		}
	}
}

func TestOlderRecordIsRefused(t *testing.T) {
	settingsOnly := func(major string) []string { return []string{h.ConfigMap("settings", major)} }
	renamed := func(major string) []string { return []string{h.ConfigMap("settings-"+major, "x")} }
	for name, c := range map[string]struct {
		objects func(string) []string
		git     string
	}{
		"git is ahead of it":      {webOnly, "3.0.0"},
		"git agrees with it":      {webOnly, "1.0.0"},
		"only a value changed":    {settingsOnly, "3.0.0"},
		"every object is renamed": {renamed, "3.0.0"},
	} {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			threeReleases(w, c.objects)
			w.Want("shop: {version: 1.0.0}")
			w.Apply(0)
			restoreRecord := backUpRecord(w)
			w.Want("shop: {version: 3.0.0}")
			w.Apply(0)
			expireJobs(w)
			restoreRecord(true)

			w.Mark()
			w.Want("shop: {version: " + c.git + "}")
			result := w.Run("apply")
			w.WroteNothing()
			result.Want(1, "Blocked", "the record is older than the cluster", "adopt")

			w.Delete(h.Installations, w.State+"/shop")
			w.Want("shop: {version: 3.0.0, adopt: 3.0.0}")
			w.Apply(0, "Ready at 3.0.0")
			jobCount(w, 0)
		})
	}
}

// droppingFields has an environment variable and a key that 3.0.0 drops.
func droppingFields(major string) []string {
	web := h.Deployment("web", "web:"+major)
	settings := h.ConfigMap("settings", "x")
	if major != "3" {
		web = strings.Replace(web, "name: main", "name: main, env: [{name: OLD, value: x}]", 1)
		settings = strings.Replace(settings, "data: {v:", "data: {old: x, v:", 1)
	}
	return []string{web, settings}
}

// restoreObjects restores those of droppingFields.
func restoreObjects(w *h.World, tool string) {
	w.T.Helper()
	restore(w, h.Deployments, w.Get(h.Deployments, "web"), tool)
	restore(w, h.ConfigMaps, w.Get(h.ConfigMaps, "settings"), tool)
}

func fieldsAreDropped(w *h.World) {
	w.T.Helper()
	w.Has(h.Deployments, "web", "spec.template.spec.containers.0.env", "")
	w.Has(h.ConfigMaps, "settings", "data", "map[v:x]")
}

func TestRestoredObjectsLoseTheFieldsThatAReleaseDrops(t *testing.T) {
	for name, c := range map[string]struct {
		tool     string
		versions []string
	}{
		"by kubectl, before a path of two hops":  {"kubectl-create", []string{"1.0.0", "3.0.0"}},
		"by kubectl, before a run with no hop":   {"kubectl-create", []string{"2.0.0", "2.0.0", "3.0.0"}},
		"by a backup tool, just before the drop": {"backup-tool", []string{"2.0.0", "3.0.0"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			threeReleases(w, droppingFields)
			w.Want("shop: {version: " + c.versions[0] + "}")
			w.Apply(0)
			restoreObjects(w, c.tool)
			for _, version := range c.versions[1:] {
				w.Want("shop: {version: " + version + "}")
				w.Apply(0, "Ready at "+version)
			}
			fieldsAreDropped(w)
			w.Run("diff").Want(0)
		})
	}
}

func TestObjectsRestoredInMidHopLoseTheFieldsThatTheHopDrops(t *testing.T) {
	w := world(t)
	threeReleases(w, droppingFields)
	w.Want("shop: {version: 2.0.0}")
	w.Apply(0)
	w.Want("shop: {version: 3.0.0, actions: [{name: look, approval: Look.}]}")
	w.Apply(3)
	restoreObjects(w, "backup-tool")
	w.Run("approve", "shop").Want(0)
	w.Apply(0, "Ready at 3.0.0")
	fieldsAreDropped(w)
}

func TestRestoreWithoutStatusFindsTheRecordAgain(t *testing.T) {
	for _, tool := range []string{"kubectl-create", "backup-tool"} {
		t.Run(tool, func(t *testing.T) {
			w := world(t)
			threeReleases(w, droppingFields)
			w.Want("shop: {version: 2.0.0}")
			w.Apply(0)
			backUpRecord(w)(false)
			restoreObjects(w, tool)

			w.Run("apply", "--dry-run").Want(0, "nothing to do")
			w.Apply(0, "Ready at 2.0.0")
			w.Want("shop: {version: 3.0.0}")
			w.Apply(0, "Ready at 3.0.0")
			jobCount(w, 0)
			fieldsAreDropped(w)
		})
	}
}

func TestRestoreWithoutStatusInMidHopRunsNoMigrationAgain(t *testing.T) {
	w := world(t)
	threeReleases(w, webOnly)
	w.Want("shop: {version: 1.0.0}")
	w.Apply(0)
	w.Want("shop: {version: 2.0.0, actions: [{name: look, after: shop, approval: Look.}]}")
	w.Apply(3)
	expireJobs(w)
	secrets, err := w.Resource(h.Secrets, w.State).List(t.Context(), metav1.ListOptions{})
	w.Must(err)
	backUpRecord(w)(false)

	// Hopwise runs before the Secrets are back.
	w.Kubectl("delete", "secrets", "--all", "-n", w.State)
	w.Agent()
	w.AwaitStatus("shop", api.PhaseBlocked, "", "there is no record")
	for _, secret := range secrets.Items {
		restore(w, h.Secrets, &secret, "backup-tool")
	}
	w.AwaitStatus("shop", api.PhaseWaiting, "1.0.0", "2.0.0/look")
	w.Run("approve", "shop").Want(0)
	w.AwaitStatus("shop", api.PhaseReady, "2.0.0")
	jobCount(w, 0)
}

func TestRestoreWithoutStatusIsRefusedIfTheClusterIsAhead(t *testing.T) {
	w := world(t)
	threeReleases(w, webOnly)
	w.Want("shop: {version: 1.0.0}")
	w.Apply(0)
	restoreRecord := backUpRecord(w)
	w.Want("shop: {version: 3.0.0}")
	w.Apply(0)
	restoreRecord(false)
	w.Mark()
	w.Run("apply", "--dry-run").Want(1, "the record is older than the cluster")
	w.Apply(1, "Blocked", "the record is older than the cluster")
	w.WroteNothing()
}
