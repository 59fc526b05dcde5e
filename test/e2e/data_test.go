package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	h "hopwise.dev/hopwise/test/internal/harness"
)

// ownedClaim gives an object a claim, through a chain of owners, as its operator would.
func ownedClaim(w *h.World, owner *unstructured.Unstructured, name string) {
	w.T.Helper()
	ownedBy := func(u *unstructured.Unstructured) string {
		return fmt.Sprintf("ownerReferences: [{apiVersion: %s, kind: %s, name: %s, uid: %s, controller: true}]",
			u.GetAPIVersion(), u.GetKind(), u.GetName(), u.GetUID())
	}
	w.Create(h.With(h.ConfigMap(name+"-instance", ""), ownedBy(owner)))
	w.Create(h.With(claimNamed(name), ownedBy(w.Get(h.ConfigMaps, name+"-instance"))))
}

func claimNamed(name string) string {
	return "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: " + name +
		"}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}"
}

// idleDatabase is a StatefulSet with no pod, so that its claim need not be bound.
var idleDatabase = `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {replicas: 0, selector: {matchLabels: {app: db}},
  template: {metadata: {labels: {app: db}}, spec: {containers: [{name: main, image: db}]}}, volumeClaimTemplates: [` + claimNamed("data") + `]}}`

// withDatabase has shop 1.0.0 installed, with a Widget that owns the claim db-1.
func withDatabase(t *testing.T) *h.World {
	w := world(t)
	w.Create(h.CRD("", "v1"))
	w.AwaitServed(h.WidgetCRD[1:])
	w.Release("shop/1.0.0", "", h.Widget("v1", "db", "{}"), h.ConfigMap("c", "1"))
	w.Want("shop: {version: 1.0.0}")
	w.Apply(0)
	ownedClaim(w, w.Get(h.Widgets("v1"), "db"), "db-1")
	w.Mark()
	return w
}

func TestAPruneKeepsWhatWouldTakeDataAlong(t *testing.T) {
	w := withDatabase(t)
	w.Release("shop/2.0.0", "", h.ConfigMap("c", "2"))
	w.Want("shop: {version: 2.0.0}")
	const why = "its deletion would take PersistentVolumeClaim $NS/db-1 along"
	w.Run("diff").Want(1, "Widget $NS/db leaves the release, and is kept: "+why)
	w.Run("apply", "--dry-run").Want(0, why)
	w.Apply(0, "Ready at 2.0.0", why)

	// With no commit, nothing is deleted, even once the data is gone.
	w.Delete(h.ConfigMaps, "db-1-instance")
	w.Apply(0)
	w.Get(h.Widgets("v1"), "db")
	w.Write("backup.yaml", h.ConfigMap("backup", ""))
	w.Want(`shop: {version: 2.0.0, rules: [{select: {kind: Widget}, prune: always}],
  actions: [{name: backup, when: [irreversible], create: {file: ../backup.yaml}}]}`)
	w.Apply(0)
	w.WroteInOrder("create configmaps/backup", "delete widgets/db")
}

func TestARenamedDatabaseWaitsForApproval(t *testing.T) {
	w := withDatabase(t)
	w.Release("shop/2.0.0", "", h.Widget("v1", "other", "{}"), h.ConfigMap("c", "2"))
	w.Want("shop: {version: 2.0.0}")
	w.Apply(3, "leave behind the data of PersistentVolumeClaim $NS/db-1", "hopwise approve shop 2.0.0/data")
	w.WroteNothing()
	w.Run("approve", "shop").Want(0, "approved 2.0.0/data")
	w.Apply(0, "Ready at 2.0.0")
	w.Get(h.Widgets("v1"), "db")
}

func TestAnUninstallDeletesOnlyTheDataThatWasShown(t *testing.T) {
	w := withDatabase(t)
	w.Want("shop: {absent: true, actions: [{name: backup, when: [irreversible], create: {file: ../backup.yaml}}]}")
	w.Write("backup.yaml", h.ConfigMap("backup", ""))
	w.Apply(3, "it would delete the data of PersistentVolumeClaim $NS/db-1", "1.0.0/data")
	w.EndStandIn()
	w.Run("approve", "shop", "1.0.0/data").Want(0)
	w.Run("status").Want(0, "not yet used up: 1.0.0/data")
	ownedClaim(w, w.Get(h.Widgets("v1"), "db"), "db-2")
	w.Apply(3, "$NS/db-2")
	w.WroteNothing()
	w.Run("approve", "shop", "1.0.0/data").Want(0)
	w.Apply(0, "Uninstalled")
	w.WroteInOrder("create configmaps/backup", "delete widgets/db")
}

func TestNoOtherDeletionTakesDataWithoutConsent(t *testing.T) {
	t.Run("a delete action", func(t *testing.T) {
		w := withDatabase(t)
		w.Release("shop/2.0.0", "actions: [{name: drop, delete: {select: {apiVersion: $NS.example.com/v1, kind: Widget}}}]", h.ConfigMap("c", "2"))
		w.Want("shop: {version: 2.0.0}")
		w.Apply(3, "it would delete the data of PersistentVolumeClaim $NS/db-1")
		w.WroteNothing()
		w.Want("shop: {version: 2.0.0, approved: [2.0.0/data]}")
		w.Apply(0)
		w.Gone(h.Widgets("v1"), "db")
	})
	t.Run("recreate", func(t *testing.T) {
		w := world(t)
		frozen := func(value string) string {
			return strings.Replace(h.ConfigMap("c", value), " data:", " immutable: true, data:", 1)
		}
		w.Release("shop/1.0.0", "", frozen("1"))
		w.Release("shop/2.0.0", "rules: [{select: {name: c}, recreate: true}]", frozen("2"))
		installed(w)
		ownedClaim(w, w.Get(h.ConfigMaps, "c"), "db-1")
		w.Apply(1, "Blocked", "recreate never deletes data", "$NS/db-1")
		w.WroteNothing()
	})
	t.Run("a patch that scales down", func(t *testing.T) {
		w := world(t)
		set := strings.Replace(idleDatabase, "replicas: 0", "replicas: 1, persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}", 1)
		const unbound = "rules: [{select: {name: db}, healthy: 'true'}]\n"
		w.Release("shop/1.0.0", unbound, set)
		w.Release("shop/2.0.0", unbound+"actions: [{name: stop, patch: {select: {kind: StatefulSet}, merge: {spec: {replicas: 0}}}}]", set)
		installed(w)
		w.AwaitField(h.Claims, "data-db-0", "kind", "PersistentVolumeClaim")
		w.Apply(3, "it would delete the data of PersistentVolumeClaim $NS/data-db-0")
		w.WroteNothing()
	})
	t.Run("a rollback", func(t *testing.T) {
		w := withDatabase(t)
		w.Release("shop/2.0.0", "actions: [{name: look, after: shop, approval: Look.}]", h.Widget("v1", "db", "{}"), h.Widget("v1", "new", "{}"))
		w.Want("shop: {version: 2.0.0}")
		w.Apply(3)
		ownedClaim(w, w.Get(h.Widgets("v1"), "new"), "new-1")
		w.Want("shop: {version: 1.0.0}")
		w.Apply(0, "kept Widget $NS/new")
	})
	t.Run("a hook's policy", func(t *testing.T) {
		w := world(t)
		for _, v := range []string{"1.0.0", "2.0.0"} {
			w.Release("shop/"+v, "")
			w.Write("releases/shop/"+v+"/Chart.yaml", "{apiVersion: v2, name: shop, version: "+v+"}")
			w.Write("releases/shop/"+v+"/templates/a.yaml", h.ConfigMap("c", v))
		}
		hook := h.With(h.ConfigMap("hook", ""), "annotations: {helm.sh/hook: 'pre-install,pre-upgrade'%s}")
		w.Write("releases/shop/1.0.0/templates/hook.yaml", fmt.Sprintf(hook, ""))
		w.Write("releases/shop/2.0.0/templates/hook.yaml", fmt.Sprintf(hook, ", helm.sh/hook-delete-policy: 'before-hook-creation,hook-succeeded'"))
		installed(w)
		ownedClaim(w, w.Get(h.ConfigMaps, "hook"), "db-1")
		w.Apply(0, "Ready at 2.0.0")
		if w.Wrote("delete") > 0 {
			t.Errorf("it wrote %q", w.Writes())
		}
	})
}

func TestAMoveToAnotherNamespaceKeepsTheGeneratedKey(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", "")
	w.Write("releases/shop/1.0.0/Chart.yaml", "{apiVersion: v2, name: shop, version: 1.0.0}")
	w.Write("releases/shop/1.0.0/templates/a.yaml", `{apiVersion: v1, kind: Secret, metadata: {name: key}, stringData: {key: "{{ randAlpha 9 }}"}}
---
`+idleDatabase)
	w.Want("shop: {version: 1.0.0}")
	w.Apply(0)
	w.Commit()
	w.Create(claimNamed("data-db-0"))
	w.Mark()
	w.Want("shop: {version: 1.0.0, namespace: $NS-b}")
	w.Run("render", "--base", "HEAD").Want(0, "PersistentVolumeClaim $NS/data-db-*", "waits for approval (1.0.0/data)")
	w.Apply(3, "PersistentVolumeClaim $NS/data-db-0")
	w.WroteNothing()
	w.Want("shop: {version: 1.0.0, namespace: $NS-b, approved: [1.0.0/data]}")
	w.Apply(0, "kept Secret $NS/key")
	w.Gone("apps/v1/statefulsets", "db")

	// The old claim stays at the version that it was left at.
	for _, v := range []string{"2.0.0", "3.0.0"} {
		w.Copy(filepath.Join(w.Dir, "releases/shop/1.0.0"), "releases/shop/"+v)
	}
	w.Want("shop: {version: 3.0.0, namespace: $NS-b}")
	w.Apply(0)
	w.Want("shop: {version: 3.0.0}")
	w.Apply(3, "left at another version", "PersistentVolumeClaim $NS/data-db-0 (1.0.0)")
}

func TestARollbackKeepsWhatWasHandedOver(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", "", h.ConfigMap("c", "1"), h.ConfigMap("ledger", "1"))
	w.Release("shop/2.0.0", "", h.ConfigMap("c", "2"))
	w.Release("db/1.0.0", "", h.Deployment("api", "api"))
	w.Release("db/2.0.0", "components: [{name: db, timeout: 1s}]", h.Deployment("api", "never-starts"), h.ConfigMap("ledger", "1"))
	want := func(v string) { w.Want("shop: {version: "+v+"}", "db: {onFailure: rollback, version: "+v+"}") }
	want("1.0.0")
	w.Apply(0)
	want("2.0.0")
	w.Apply(1, "was rolled back")
	w.Release("shop/2.0.0", "downgradeTo: 1.x")
	want("1.0.0")
	w.Apply(0)
	if w.Wrote("delete configmaps") > 0 {
		t.Errorf("it wrote %q", w.Writes())
	}
}

func TestDataKeepsItsVersionUnderAnotherName(t *testing.T) {
	w := world(t)
	w.Create("{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: $NS}, provisioner: none, volumeBindingMode: WaitForFirstConsumer}")
	claim := strings.Replace(claimNamed("data"), "spec: {", "spec: {storageClassName: $NS, ", 1)
	for _, release := range []string{"shop/1.0.0", "store/1.0.0", "store/3.0.0"} {
		w.Release(release, "", claim)
	}
	w.Want("shop: {version: 1.0.0}")
	w.Apply(0)
	w.Mark()
	w.Want("shop: {absent: true}", "store: {version: 3.0.0}")
	w.Apply(1, "store would take over the objects of shop", "install store at 1.0.0")
	w.WroteNothing()

	w.Want("shop: {absent: true}")
	w.Apply(0)
	w.Want("shop: {absent: true}", "store: {version: 3.0.0}")
	w.Apply(1, "was left at 1.0.0")
	w.Want("shop: {absent: true}", "store: {version: 1.0.0}")
	w.Apply(0)
	w.Want("store: {absent: true}", "shop: {version: 1.0.0}")
	w.Apply(0, "shop: Ready at 1.0.0")
}

func TestAPruneLeavesWhatOthersStillUse(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", "", h.ConfigMap("read", "1"), h.ConfigMap("taken", "1"), h.ConfigMap("c", "1"))
	w.Release("shop/2.0.0", "", h.ConfigMap("c", "2"))
	installed(w)
	w.Create(strings.Replace(h.Job("nightly", "never-starts"), "name: main", "name: main, envFrom: [{configMapRef: {name: read}}]", 1))
	w.Patch(h.ConfigMaps, "taken", fmt.Sprintf(
		"metadata: {ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: c, controller: true, uid: %s}]}", w.Get(h.ConfigMaps, "c").GetUID()))
	w.Apply(0, "Ready at 2.0.0", "kept ConfigMap $NS/read", "still needs it")
	if label := w.Get(h.ConfigMaps, "taken").GetLabels()["hopwise.dev/installation"]; label != "" {
		t.Errorf("what was taken over still has the label %s", label)
	}
	w.Kubectl("delete", "job", "nightly", "--cascade=foreground")
	w.Apply(0)
	w.Gone(h.ConfigMaps, "read")
	w.Get(h.ConfigMaps, "taken")
}

func TestAnOperatorIsUninstalledAfterItsResources(t *testing.T) {
	w := world(t)
	w.Release("operator/1.0.0", "", h.CRD("", "v1"), h.Deployment("operator", "operator"))
	w.Release("shop/1.0.0", "actions: [{name: sure, when: [uninstall], approval: Remove it.}]", h.Widget("v1", "w", "{}"))
	w.Want("operator: {version: 1.0.0}", "shop: {version: 1.0.0}")
	w.Apply(0)
	w.Want("operator: {absent: true}", "shop: {absent: true}")
	w.Apply(3, "shop has yet to delete Widget $NS/w")
	w.Run("approve", "shop").Want(0)
	w.Apply(0)
	w.WroteInOrder("delete widgets/w", "delete deployments/operator")
}

func TestAClaimWithNullsUpgrades(t *testing.T) {
	w := world(t)
	claim := func(v, nulls string) string {
		return h.With(strings.Replace(claimNamed("data"), "spec: {", "spec: {"+nulls, 1), "labels: {v: '"+v+"'}")
	}
	const unbound = "rules: [{select: {name: data}, healthy: 'true'}]"
	w.Release("shop/1.0.0", unbound, claim("1", "storageClassName: null, volumeName: null, "))
	w.Release("shop/2.0.0", unbound, claim("2", "storageClassName: null, volumeName: null, "))
	w.Release("shop/3.0.0", unbound, claim("3", ""))
	installed(w)
	w.Patch(h.Claims, "data", "spec: {storageClassName: standard, volumeName: $NS}") // As the cluster's controllers would.
	w.Apply(0, "Ready at 2.0.0")
	w.Want("shop: {version: 3.0.0}")
	w.Apply(0, "Ready at 3.0.0")
	w.Has(h.Claims, "data", "spec.storageClassName", "standard")
}

func TestTheClaimsOfAStatefulSetKeepTheirVersionUnderAnotherName(t *testing.T) {
	w := world(t)
	for _, release := range []string{"shop/1.0.0", "store/3.0.0"} {
		w.Release(release, "", idleDatabase)
	}
	w.Want("shop: {version: 1.0.0, namespace: $NS-b}")
	w.Apply(0)
	w.Create(h.With(claimNamed("data-db-0"), "namespace: $NS-b"))
	w.Want("shop: {absent: true}")
	w.Apply(0)
	w.Want("store: {version: 3.0.0, namespace: $NS-b}")
	w.Apply(1, "data-db-0 was left at 1.0.0")
}
