package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	h "hopwise.dev/hopwise/test/internal/harness"
	"hopwise.dev/hopwise/test/products"
)

func TestIstioIsImportedAdoptedAndUpgraded(t *testing.T) {
	dir := products.Dir(t, "istio")
	t.Parallel()
	w := h.Alone(t)
	w.Commit()
	helmInstall(w, "istio-base", filepath.Join(dir, "1.27.9", "base"), "istio-system", "defaultRevision: default")
	helmInstall(w, "istiod", filepath.Join(dir, "1.27.9", "istiod"), "istio-system", `
global: {hub: registry.test/istio, tag: 1.27.9, multiCluster: {clusterName: rome}}
meshConfig: {accessLogFile: /dev/stdout}
autoscaleEnabled: false
replicaCount: 2
traceSampling: 0.5`)
	w.Run("import", "istio-base", "--cluster", "test", "--product", "istio-base", "--version", "1.27.9").Want(0, "no differences")
	w.Run("import", "istiod", "--version", "1.27.9", "--clear=global.multiCluster", "--clear=meshConfig").Want(0, "releases/istiod/1.27.9", "no differences")
	w.WroteNothing()
	w.Run("lint").Want(0, " 0 errors")
	adoptsUntouched(w, "istio-system")
	w.Run("diff").Want(0)

	w.Run("add", "istio-base", "1.28.10", filepath.Join(dir, "1.28.10", "base")).Want(0)
	w.Run("add", "istiod", "1.28.10", filepath.Join(dir, "1.28.10", "istiod")).Want(0)
	w.Edit("clusters/test.yaml", "version: 1.27.9", "version: 1.28.10")
	w.Edit("values/test/istiod.yaml", "1.27.9", "1.28.10")
	w.Apply(0)
	w.Took("istio-base", "adopt 1.27.9", "upgrade 1.28.10")
	w.Took("istiod", "adopt 1.27.9", "upgrade 1.28.10")
	w.Has(h.Deployments, "istio-system/istiod", h.Image, "registry.test/istio/pilot:1.28.10")
	w.Has(h.Deployments, "istio-system/istiod", "spec.replicas", "2")
	if env := h.Field(w.Get(h.Deployments, "istio-system/istiod"), "spec.template.spec.containers.0.env"); !strings.Contains(env, "value:rome") {
		t.Errorf("istiod has lost its cluster's name: %s", env)
	}
}

func TestLiqoIsImportedAdoptedAndUpgraded(t *testing.T) {
	dir := products.Dir(t, "liqo")
	t.Parallel()
	w := h.Alone(t)
	w.Commit()
	helmInstall(w, "liqo", filepath.Join(dir, "0.8.3"), "liqo", liqoValues,
		"--set", "awsConfig.accessKeyId=me,awsConfig.secretAccessKey="+importedPassword+",awsConfig.region=south,awsConfig.clusterName=rome")
	id := clusterID(w)
	key, recipient := ageKeyFile(w)
	imported := w.Run("import", "liqo", "--cluster", "test", "--version", "0.8.3", "--age", recipient).
		Want(0, "awsConfig.secretAccessKey", "no differences")
	w.WroteNothing()
	w.Run("lint").Want(0, " 0 errors")
	w.Kubectl("create", "namespace", w.State)
	w.Kubectl("create", "secret", "generic", "sops-keys", "-n", w.State, "--from-file=age.agekey="+key)
	adopted := adoptsUntouched(w, "liqo")
	runPrinted(w, imported, "kubectl delete secret")

	w.Run("add", "liqo", "0.9.4", filepath.Join(dir, "0.9.4")).Want(0)
	w.Edit("clusters/test.yaml", "version: 0.8.3", "version: 0.9.4")
	showsNoPassword(w, imported, adopted, w.Run("diff").Want(1), w.Apply(0))
	w.Took("liqo", "adopt 0.8.3", "upgrade 0.9.4")
	if now := clusterID(w); id == "" || now != id {
		t.Errorf("the cluster's ID was %q, and is %q", id, now)
	}
}
