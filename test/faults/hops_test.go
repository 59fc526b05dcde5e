package faults

import (
	"strings"
	"testing"

	h "hopwise.dev/hopwise/test/internal/harness"
)

// threeHops prunes in each hop, moves the CRD's storage in the second, and drops its old version in the third.
var threeHops = &scenario{
	resources: []string{h.CRDs, h.ConfigMaps, h.Secrets, h.Deployments},
	write: func(w *h.World) {
		w.Write("releases/shop/product.yaml", "namespace: $NS\nstops: [2.0.0]")
		for version, stored := range map[string][]string{"1.0.0": {"v1alpha1"}, "2.0.0": {"v1alpha1", "v1"}, "3.0.0": {"v1", "v1alpha1"}, "4.0.0": {"v1"}} {
			w.Release("shop/"+version, "downgradeTo: none\ncomponents: [{name: crds, path: crd.yaml}, {name: app, path: objects.yaml}]",
				h.Deployment("web", "web:"+version), h.ConfigMap("same", "x"), h.ConfigMap("only-"+version, "x"),
				"{apiVersion: v1, kind: Secret, metadata: {name: keys}, stringData: {key-"+version+": x}}")
			w.Write("releases/shop/"+version+"/crd.yaml", h.CRD("", stored...))
		}
	},
}

func beforeThreeHops(w *h.World) {
	threeHops.write(w)
	w.Want("shop: {version: 1.0.0}")
	w.Apply(0)
	w.T.Cleanup(func() { w.Delete(h.CRDs, h.WidgetCRD) }) // Hundreds of CRDs would slow the server.
	w.Create(h.Widget("v1alpha1", "user-a", "{size: 1}"), h.Widget("v1alpha1", "user-b", "{size: 1}"), h.ConfigMap("user-notes", "x"))
	w.Want("shop: {version: 4.0.0}")
	w.Mark()
}

func usersObjectsAreWhole(w *h.World, version string) {
	w.T.Helper()
	w.Has(h.ConfigMaps, "user-notes", "data.v", "x")
	for _, name := range []string{"user-a", "user-b"} {
		w.Has(h.Widgets(version), name, "spec.size", "1")
		w.Create(h.Widget(version, name, "{size: 1}"))
	}
}

func finishesThreeHops(w *h.World) {
	w.T.Helper()
	w.Apply(0, "Ready at 4.0.0")
	threeHops.equalsFreshInstall(w, "4.0.0")
	usersObjectsAreWhole(w, "v1")
	w.Has(h.CRDs, h.WidgetCRD, "status.storedVersions", "[v1]")
	w.WroteInOrder("patch configmaps/only-2.0.0", "patch deployments/web", "delete configmaps/only-1.0.0",
		"patch configmaps/only-3.0.0", "patch deployments/web", "delete configmaps/only-2.0.0",
		"patch configmaps/only-4.0.0", "patch deployments/web", "delete configmaps/only-3.0.0")
}

func tookEachHopOnce(w *h.World) {
	w.T.Helper()
	finishesThreeHops(w)
	w.Took("shop", "install 1.0.0", "upgrade 2.0.0", "upgrade 3.0.0", "upgrade 4.0.0")
}

func TestCutUpgradeResumes(t *testing.T) {
	atEachCut(t, beforeThreeHops, tookEachHopOnce)
}

func TestCutUpgradeIsReverted(t *testing.T) {
	atEachCut(t, beforeThreeHops, func(w *h.World) {
		recorded := w.Status("shop").Version
		written := len(w.Writes())
		w.Want("shop: {version: 1.0.0}")
		if recorded == "1.0.0" {
			w.Apply(0, "Ready at 1.0.0")
			threeHops.equalsFreshInstall(w, "1.0.0")
			usersObjectsAreWhole(w, "v1alpha1")
			return
		}
		w.Apply(1, "Blocked at "+recorded)
		if writes := w.Writes()[written:]; len(writes) > 0 {
			w.T.Fatalf("a refusal wrote %q", writes)
		}
		goesBackOneHop(w, recorded)
		w.Want("shop: {version: 4.0.0}")
		finishesThreeHops(w)
	})
}

// goesBackOneHop asks for the start of the hop that was cut. Only the move of the CRD's storage may stand in the way.
func goesBackOneHop(w *h.World, recorded string) {
	w.T.Helper()
	moved := recorded == "2.0.0" && h.Field(w.Get(h.CRDs, h.WidgetCRD), "spec.versions.0.name") == "v1"
	w.Want("shop: {version: " + recorded + "}")
	result := w.Run("apply")
	if moved || (recorded == "2.0.0" && strings.Contains(result.Out, "stored as")) { // A write that may have been sent counts.
		result.Want(1, "Widget is now stored as v1")
		return
	}
	result.Want(0)
	threeHops.equalsFreshInstall(w, recorded)
}
