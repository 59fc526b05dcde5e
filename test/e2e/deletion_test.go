package e2e

import (
	"fmt"
	"testing"

	"hopwise.dev/hopwise/pkg/api"
	h "hopwise.dev/hopwise/test/internal/harness"
)

// installed installs shop at 1.0.0, then wants 2.0.0, and marks the audit log.
func installed(w *h.World, others ...string) {
	w.T.Helper()
	w.Want(append(others, "shop: {version: 1.0.0}")...)
	w.Apply(0)
	w.Want(append(others, "shop: {version: 2.0.0}")...)
	w.Mark()
}

const claim = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {storageClassName: $NS, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}"

const lateClass = "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: $NS}, provisioner: example.com/none, volumeBindingMode: WaitForFirstConsumer}"

func TestEmptyReleaseIsRefused(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", "", h.ConfigMap("a", "x"))
	w.Release("shop/2.0.0", "", "# nothing")
	installed(w)
	w.Apply(1, "Blocked at 1.0.0", "no objects")
	w.WroteNothing()
}

func TestLargePruneWaitsForApproval(t *testing.T) {
	w := world(t)
	var many []string
	for i := range 12 {
		many = append(many, h.ConfigMap(fmt.Sprint("c", i), "x"))
	}
	w.Release("shop/1.0.0", "", many...)
	w.Release("shop/2.0.0", "", many[0])
	installed(w)
	w.Apply(3, "Waiting at 1.0.0", "11 of the product's 12", "hopwise approve shop 2.0.0/prune")
	w.WroteNothing()
	w.Run("approve", "shop", "2.0.0/prune").Want(0)
	w.Apply(0)
	w.Gone(h.ConfigMaps, "c1", "c11")
	w.Has(h.Installations, w.State+"/shop", "spec.approved", "")
}

func TestDataAndProtectedObjectsAreKept(t *testing.T) {
	w := world(t)
	w.Create(lateClass)
	w.Release("shop/1.0.0", "rules: [{select: {name: ruled}, prune: never}, {select: {name: forced}, prune: always}]",
		h.CRD("", "v1"), claim, "{apiVersion: v1, kind: Namespace, metadata: {name: $NS-extra}}",
		h.ConfigMap("stays", "x"), h.ConfigMap("goes", "x"), h.ConfigMap("ruled", "x"), h.ConfigMap("later", "x"),
		h.With(h.ConfigMap("helm", "x"), "annotations: {helm.sh/resource-policy: keep}"),
		h.With(h.ConfigMap("argo", "x"), "annotations: {argocd.argoproj.io/sync-options: 'Validate=false,Prune=false'}"),
		h.With(h.ConfigMap("forced", "x"), "annotations: {helm.sh/resource-policy: keep}"))
	w.Release("shop/2.0.0", "", h.ConfigMap("stays", "x"))
	installed(w)
	w.Patch(h.ConfigMaps, "later", "metadata: {annotations: {kustomize.toolkit.fluxcd.io/prune: disabled}}")
	w.Apply(0, "Ready at 2.0.0", "PersistentVolumeClaim $NS/data", "Namespace $NS-extra", "CustomResourceDefinition widgets", "ConfigMap $NS/later")
	w.Gone(h.ConfigMaps, "goes", "forced")
	if deleted := w.Wrote("delete"); deleted != 2 {
		t.Errorf("it deleted more: %q", w.Writes())
	}
	w.Mark()
	w.Apply(0)
	w.WroteNothing()
}

func TestPruneRuleWaitsForItsCondition(t *testing.T) {
	w := world(t)
	rule := `rules: [{select: {name: old}, prune: "get('v1', 'ConfigMap', '$NS', 'user') == null"}]`
	w.Release("shop/1.0.0", rule, h.ConfigMap("old", "x"))
	w.Release("shop/2.0.0", rule, h.ConfigMap("new", "x"))
	installed(w)
	w.Create(h.ConfigMap("user", "x"))
	w.Apply(0, "Ready at 2.0.0", "kept ConfigMap $NS/old")
	w.Delete(h.ConfigMaps, "user")
	w.Apply(0)
	w.Gone(h.ConfigMaps, "old")
}

func TestMovedObjectKeepsItsUID(t *testing.T) {
	w := world(t)
	scaler := "{apiVersion: autoscaling/%s, kind: HorizontalPodAutoscaler, metadata: {name: web}, spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: none}}}"
	w.Release("shop/1.0.0", "", h.ConfigMap("moved", "x"), fmt.Sprintf(scaler, "v1"))
	w.Release("shop/2.0.0", "components: [{name: a, path: a.yaml}, {name: b, path: b.yaml}]")
	w.Write("releases/shop/2.0.0/a.yaml", fmt.Sprintf(scaler, "v2"))
	w.Write("releases/shop/2.0.0/b.yaml", h.ConfigMap("moved", "x"))
	installed(w)
	uid := string(w.Get("autoscaling/v2/horizontalpodautoscalers", "web").GetUID())
	w.Apply(0)
	w.Has("autoscaling/v2/horizontalpodautoscalers", "web", "metadata.uid", uid)
	if w.Wrote("delete")+w.Wrote("patch configmaps") > 0 {
		t.Errorf("it wrote %q", w.Writes())
	}
}

func TestObjectIsHandedOver(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", "", h.ConfigMap("shop", "x"), h.ConfigMap("to-cache", "1"))
	w.Release("shop/2.0.0", "", h.ConfigMap("shop", "x"), h.ConfigMap("to-shop", "2"))
	w.Release("cache/1.0.0", "", h.ConfigMap("cache", "x"), h.ConfigMap("to-shop", "1"))
	w.Release("cache/2.0.0", "", h.ConfigMap("cache", "x"), h.ConfigMap("to-cache", "2"))
	installed(w, "cache: {version: 1.0.0}")
	w.Want("shop: {version: 2.0.0}", "cache: {version: 2.0.0}")
	w.Run("apply", "shop").Want(0, "handed over to cache")
	w.Apply(0)
	w.Apply(0)
	if w.Wrote("delete") > 0 || w.Wrote("patch") != 2 {
		t.Errorf("it wrote %q", w.Writes())
	}
	for name, owner := range map[string]string{"to-cache": "cache", "to-shop": "shop"} {
		if got := w.Get(h.ConfigMaps, name).GetLabels()["hopwise.dev/installation"]; got != owner || len(w.Status(owner).Warnings) > 0 {
			t.Errorf("%s belongs to %s, and %s warns %q", name, got, owner, w.Status(owner).Warnings)
		}
	}
}

func TestCopiedMarksAndStrangersAreNeverPruned(t *testing.T) {
	w := world(t)
	w.Create(h.With(h.ConfigMap("copy", "x"), "labels: {hopwise.dev/installation: shop}, annotations: {config.k8s.io/owning-inventory: "+w.State+"/shop}"))
	w.Release("shop/1.0.0", "", h.ConfigMap("stays", "x"), h.ConfigMap("replaced", "x"))
	w.Release("shop/2.0.0", "", h.ConfigMap("stays", "x"))
	installed(w)
	w.Delete(h.ConfigMaps, "replaced")
	w.Create(h.With(h.ConfigMap("replaced", "theirs"), "labels: {hopwise.dev/installation: shop}, annotations: {config.k8s.io/owning-inventory: "+w.State+"/shop}"))
	w.Apply(0)
	w.WroteNothing()
	w.Has(h.ConfigMaps, "replaced", "data.v", "theirs")
}

func TestFailedApplyPrunesNothing(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", "", h.ConfigMap("old", "x"))
	w.Release("shop/2.0.0", "rules: [{select: {kind: ConfigMap}, dryRun: false}]", h.ConfigMap("fine", "x"), h.ConfigMap("Not_A_Name", "x"))
	installed(w)
	w.Apply(1, "Failed at 1.0.0", "Not_A_Name")
	w.Get(h.ConfigMaps, "old")
}

func TestRecreateIsOnlyForImmutableFields(t *testing.T) {
	w := world(t)
	reselected := func(replicas string) string {
		return `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: ` + replicas + `, selector: {matchLabels: {new: web}},
  template: {metadata: {labels: {new: web}}, spec: {containers: [{name: main, image: web}]}}}}`
	}
	w.Release("shop/1.0.0", "", h.Deployment("web", "web"))
	w.Release("shop/2.0.0", "", reselected("1"))
	installed(w)
	w.Apply(1, "Blocked at 1.0.0", "spec.selector is immutable", "recreate: true")

	rule := "rules: [{select: {kind: Deployment}, recreate: true, dryRun: false}]"
	w.Release("shop/2.0.0", rule, reselected("-1"))
	w.Apply(1, "Failed at 1.0.0", "spec.replicas")
	w.WroteNothing()

	w.Release("shop/2.0.0", rule, reselected("1"))
	w.Apply(0)
	w.WroteInOrder("delete deployments/web", "patch deployments/web")
}

func TestStuckFinalizerIsNamed(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", "", h.With(h.ConfigMap("old", "x"), "finalizers: [example.com/nobody]"))
	w.Release("shop/2.0.0", "components: [{name: app, timeout: 1s}]", h.ConfigMap("new", "x"))
	installed(w)
	w.Apply(1, "Failed at 1.0.0", "timed out", "example.com/nobody")
	w.Apply(1, "example.com/nobody")
	w.Patch(h.ConfigMaps, "old", "metadata: {finalizers: null}")
	w.Apply(0, "Ready at 2.0.0")
}

func TestUninstallGoesInReverse(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", "actions: [{name: backup, when: [uninstall], job: backup.yaml}]",
		h.CRD("", "v1"), h.ConfigMap("settings", "x"), h.Deployment("controller", "c"), h.With(h.Widget("v1", "w", "{}"), "finalizers: [example.com/controller]"))
	w.Write("releases/shop/1.0.0/backup.yaml", h.Job("backup", "backup"))
	w.Want("shop: {version: 1.0.0}")
	w.Agent()
	w.AwaitStatus("shop", api.PhaseReady, "1.0.0")

	w.Mark()
	w.Want("shop: {absent: true}")
	w.Commit()
	w.AwaitStatus("shop", api.PhaseUpgrading, "1.0.0", "example.com/controller")
	w.Get(h.Deployments, "controller")
	w.Patch(h.Widgets("v1"), "w", "metadata: {finalizers: null}")
	w.AwaitStatus("shop", api.PhaseUninstalled, "", "uninstalled", "kept CustomResourceDefinition")
	w.WroteInOrder("patch jobs/backup-", "delete widgets/w", "delete deployments/controller", "delete configmaps/settings")

	// What the uninstall kept is no sign of an earlier install, even with no Installation.
	w.Delete(h.Installations, w.State+"/shop")
	w.Want("shop: {version: 1.0.0}")
	w.Commit()
	w.AwaitStatus("shop", api.PhaseReady, "1.0.0")
}
