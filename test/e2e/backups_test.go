package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hopwise.dev/hopwise/pkg/api"
	h "hopwise.dev/hopwise/test/internal/harness"
	"hopwise.dev/hopwise/test/products"
)

const (
	backups   = "velero.io/v1/backups"
	snapshots = "snapshot.storage.k8s.io/v1/volumesnapshots"
)

// withBackups has shop 1.0.0 installed. 1.1.0 can be undone, and 2.0.0 migrates. The tests play Velero and the snapshot controller.
func withBackups(t *testing.T) *h.World {
	w := world(t)
	w.InstallCRDs(filepath.Join(products.Dir(t, "velero-crds"), "1.18.1"))
	w.InstallCRDs(filepath.Join(products.Dir(t, "snapshot-crds"), "8.6.0"))
	w.Release("shop/1.0.0", "", h.Deployment("web", "web:1"))
	w.Release("shop/1.1.0", "", h.Deployment("web", "web:1.1"))
	w.Release("shop/2.0.0", "actions: [{name: migrate, job: migrate.yaml}]", h.Deployment("web", "web:2"))
	w.Write("releases/shop/2.0.0/migrate.yaml", h.Job("migrate", "migrate"))
	w.Write("backups/all.yaml.tmpl", `{apiVersion: velero.io/v1, kind: Backup, metadata: {name: "{{ .Name }}"}, spec: {includedNamespaces: ["{{ .Namespace }}"]}}
---
{apiVersion: snapshot.storage.k8s.io/v1, kind: VolumeSnapshot, metadata: {generateName: data-}, spec: {source: {persistentVolumeClaimName: data}}}`)
	wantWithBackup(w, "1.0.0")
	w.Apply(0)
	return w
}

func wantWithBackup(w *h.World, version string) {
	w.Want("shop: {version: " + version + ", actions: [{name: backup, when: [irreversible], create: {file: ../backups/all.yaml.tmpl}}]}")
}

// awaitNew returns the name of an object that has no status yet.
func awaitNew(w *h.World, resource string) (name string) {
	w.T.Helper()
	w.Eventually(func() error {
		for _, u := range w.List(resource) {
			name = u.GetName()
			if u.Object["status"] == nil {
				return nil
			}
		}
		return fmt.Errorf("there is no new one of %s: %s", resource, w.Status("shop").Message)
	})
	return name
}

// endBackup gives the attempt's objects their end, and returns the Backup's name.
func endBackup(w *h.World, phase string) string {
	w.T.Helper()
	w.Patch(snapshots, awaitNew(w, snapshots), "status: {readyToUse: true}", "status")
	name := awaitNew(w, backups)
	w.Patch(backups, name, "status: {phase: InProgress}")
	w.AwaitStatus("shop", api.PhaseUpgrading, w.Status("shop").Version, name+" is InProgress")
	writes := slices.DeleteFunc(w.Writes(), h.IsPull)
	if slices.ContainsFunc(writes, func(write string) bool { return !strings.HasPrefix(write, "create ") }) {
		w.T.Errorf("something was written before the backup had ended: %q", writes)
	}
	w.Patch(backups, name, "status: {phase: "+phase+"}")
	return name
}

func TestBackupComesBeforeThePointOfNoReturn(t *testing.T) {
	w := withBackups(t)
	wantWithBackup(w, "1.1.0")
	w.Apply(0)
	if len(w.List(backups)) > 0 {
		t.Fatal("an install, or a hop that can be undone, was backed up")
	}
	wantWithBackup(w, "2.0.0")
	w.Edit("releases/shop/2.0.0/migrate.yaml", `"migrate"`, `"fails"`)
	w.Mark()
	apply := w.Start("hopwise", "apply")
	failed := endBackup(w, "PartiallyFailed")
	apply.Wait().Want(1, failed+" is PartiallyFailed", "hopwise retry shop")
	w.Apply(1, failed)

	w.Run("retry", "shop").Want(0)
	apply = w.Start("hopwise", "apply")
	good := endBackup(w, "Completed")
	apply.Wait().Want(1, "action migrate", "Backup $NS/"+good, "restores nothing")
	w.Edit("releases/shop/2.0.0/migrate.yaml", `"fails"`, `"migrate"`)
	w.Apply(0, "Ready at 2.0.0")
	w.WroteInOrder("create backups", "create backups", "patch jobs/migrate", "patch deployments/web")
	w.Run("history").Want(0, failed, good)

	w.Want("shop: {absent: true}")
	w.Apply(0)
	if n := len(w.List(backups)); n != 2 {
		t.Errorf("there are %d backups, and there were two attempts", n)
	}
}

func TestEachChangeOfCourseGetsItsBackup(t *testing.T) {
	for name, change := range map[string]func(*h.World){
		"another release takes the hop's place": func(w *h.World) { wantWithBackup(w, "2.0.0") },
		"a fix adds a migration": func(w *h.World) {
			w.Release("shop/1.1.0", "actions: [{name: migrate, job: ../2.0.0/migrate.yaml}]", h.Deployment("web", "web:1.1"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := withBackups(t)
			w.Release("shop/1.1.0", "components: [{name: web, timeout: 1s}]", h.Deployment("web", "never-starts"))
			wantWithBackup(w, "1.1.0")
			w.Apply(1)
			change(w)
			w.Mark()
			apply := w.Start("hopwise", "apply")
			endBackup(w, "Completed")
			apply.Wait().Want(0)
			w.WroteInOrder("create backups", "patch jobs/migrate")
		})
	}
}

func TestABackupThatCannotBeCreatedIsRefusedBeforeTheHop(t *testing.T) {
	w := withBackups(t)
	w.Mark()
	for manifest, want := range map[string]string{
		"{apiVersion: $NS.example.com/v1, kind: Dump, metadata: {name: a}}":                          "needs APIs that the cluster lacks",
		"{apiVersion: velero.io/v1, kind: Backup, metadata: {name: a, namespace: $NS-no}, spec: {}}": "create that, or correct the file",
		"{apiVersion: velero.io/v1, kind: Backup, metadata: {name: a}, spec: {tll: 1h}}":             "tll",
		"{apiVersion: velero.io/v1, kind: Backup, metadata: {name: '{{ .Name }}'}, spec: {}}":        "ends in .tmpl",
	} {
		w.Write("backups/plain.yaml", manifest)
		w.Want("shop: {version: 2.0.0, actions: [{name: backup, when: [irreversible], create: {file: ../backups/plain.yaml}}]}")
		w.Apply(1, "Blocked", "backups/plain.yaml", want)
	}
	w.WroteNothing()
}

func TestADatabaseIsBackedUpBeforeItsOperatorGetsAnotherSpec(t *testing.T) {
	w := world(t)
	for version, spec := range map[string]string{"1.0.0": "16", "1.1.0": "16", "2.0.0": "17"} {
		database := h.With(h.Widget("v1", "db", "{forProvider: {engine: '"+spec+"'}}"), "labels: {version: "+version+"}")
		w.Release("shop/"+version, "rules: [{select: {kind: Widget}, healthy: 'true'}]", h.CRD("", "v1"), database)
	}
	w.Write("backup.yaml", h.Job("backup", "backup"))
	want := func(version, more string) {
		w.Mark()
		w.Want("shop: {version: " + version + more + ", actions: [{name: backup, when: [irreversible], job: ../backup.yaml}]}")
		w.Apply(0)
	}
	want("1.0.0", "")
	want("1.1.0", "")
	if w.Wrote("jobs") > 0 {
		t.Errorf("a new label gave a backup: %q", w.Writes())
	}
	want("2.0.0", "")
	w.WroteInOrder("patch jobs/backup", "patch widgets/db")
	want("1.1.0", ", approved: [1.1.0/downgrade]")
	w.WroteInOrder("patch jobs/backup", "patch widgets/db")
}

func TestWhatARuleDeletesLaterIsBackedUpFirst(t *testing.T) {
	const rules = `rules:
  - {select: {kind: Widget}, healthy: "true"}
  - {select: {name: old}, prune: "get('v1', 'ConfigMap', '$NS', 'user') == null"}`
	want := func(w *h.World, version string) {
		w.Want("shop: {version: " + version + ", actions: [{name: backup, when: [irreversible], job: ../backup.yaml}]}")
	}
	kept := func(t *testing.T, old ...string) *h.World {
		w := world(t)
		w.Release("shop/1.0.0", rules, append(old, h.CRD("", "v1"))...)
		w.Release("shop/2.0.0", rules, h.CRD("", "v1"))
		w.Write("backup.yaml", h.Job("backup", "backup"))
		w.Want("shop: {version: 1.0.0}")
		w.Apply(0)
		w.Create(h.ConfigMap("user", "x"))
		want(w, "2.0.0")
		w.Apply(0, "Ready at 2.0.0", "kept")
		w.Mark()
		return w
	}
	t.Run("a custom resource waits for a hop, with what it may need", func(t *testing.T) {
		w := kept(t, h.Widget("v1", "old", "{}"), h.ConfigMap("old", "x"))
		w.Delete(h.ConfigMaps, "user")
		const rule = `{select: {kind: Widget, name: "old"}, prune: always}`
		w.Apply(0, "Ready at 2.0.0", "waits for a backup", rule)
		w.Apply(0)
		w.WroteNothing()
		want(w, "2.0.0, rules: ["+rule+"]")
		w.Apply(0)
		w.WroteInOrder("patch jobs/backup", "delete widgets/old", "delete configmaps/old")
	})
	t.Run("a rollback takes no backup, and so leaves it", func(t *testing.T) {
		w := kept(t, h.Widget("v1", "old", "{}"))
		w.Release("shop/3.0.0", "components: [{name: shop, timeout: 1s}]", h.CRD("", "v1"), h.Deployment("web", "never-starts"))
		want(w, "3.0.0")
		w.Apply(1)
		w.Delete(h.ConfigMaps, "user")
		want(w, "2.0.0")
		w.Apply(0, "Ready at 2.0.0", "waits for a backup")
		w.Has(h.Widgets("v1"), "old", "metadata.name", "old")
	})
	t.Run("a ConfigMap needs none", func(t *testing.T) {
		w := kept(t, h.ConfigMap("old", "x"))
		w.Delete(h.ConfigMaps, "user")
		w.Apply(0)
		w.Gone(h.ConfigMaps, "old")
		if w.Wrote("jobs") > 0 {
			t.Errorf("there was a backup: %q", w.Writes())
		}
	})
}
