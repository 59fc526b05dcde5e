package e2e

import (
	"strings"
	"testing"

	h "hopwise.dev/hopwise/test/internal/harness"
)

const toV1 = "actions: [{name: storage, storageVersion: {select: {name: 'widgets.$NS.*'}, to: v1}}]"

func TestTheStorageVersionActionBridgesAHop(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", "", h.CRD("", "v1beta1", "v1"))
	w.Release("shop/2.0.0", "", h.CRD("", "v1"))
	installed(w)
	w.Create(h.Widget("v1beta1", "w", "{size: 1}"))
	w.Write("releases/shop/2.0.0/release.yaml", "actions: ["+advised(w, w.Apply(1, "Blocked", "no path"), "{name: storage")+"]")
	w.Apply(0)
	w.WroteInOrder("patch customresourcedefinitions", "update widgets/w", "update customresourcedefinitions", "patch customresourcedefinitions")
	w.Has(h.Widgets("v1"), "w", "spec.size", "1")
	w.Has(h.CRDs, h.WidgetCRD, "status.storedVersions", "[v1]")
}

func TestNoDowngradeIsOfferedPastAChangeOfStorage(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", "", h.CRD("", "v1beta1", "v1"))
	w.Release("shop/2.0.0", "", h.CRD("", "v1", "v1beta1"))
	installed(w)
	w.Apply(0, "Ready at 2.0.0")
	w.Mark()
	w.Want("shop: {version: 1.0.0, approved: [1.0.0/downgrade]}")
	w.Apply(1, "Blocked", "2.0.0 stores Widget as v1, and 1.0.0 as v1beta1")
	w.WroteNothing()
}

func TestTheStorageVersionActionLosesNoField(t *testing.T) {
	w := world(t)
	both := widgetsWith("a", "b")
	both = strings.Replace(both, "versions: [{name: v1,", "versions: [{name: v1, served: true, storage: false, schema: {openAPIV3Schema: {type: object}}}, {name: v1beta1,", 1)
	w.Release("shop/1.0.0", "", both)
	w.Release("shop/2.0.0", toV1, widgetsWith("a"))
	installed(w)
	w.Create(h.Widget("v1beta1", "w", "{b: 1}"))
	w.Apply(1, "Blocked", "would be dropped")
	w.WroteNothing()
}

func TestAClusterThatWasConvertedByHandIsBelieved(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", "", h.CRD("", "v1beta1", "v1"))
	w.Release("shop/2.0.0", "", h.CRD("", "v1"))
	installed(w)
	w.Kubectl("patch", "crd", "widgets.$NS.example.com", "--type=json", "-p",
		`[{"op": "replace", "path": "/spec/versions/0/storage", "value": false}, {"op": "replace", "path": "/spec/versions/1/storage", "value": true}]`)
	w.Want("shop: {version: 1.0.0}")
	w.Apply(0)
	w.Has(h.CRDs, h.WidgetCRD, "spec.versions.1.storage", "true")
	w.Want("shop: {version: 2.0.0}")
	w.Apply(0)
}

func TestAnAPIThatAnotherProductUsesIsNotDropped(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", "", h.CRD("", "v1", "v1beta1"))
	w.Release("shop/2.0.0", "", h.CRD("", "v1"))
	w.Release("extras/1.0.0", "", h.Widget("v1beta1", "w", "{}"))
	w.Release("extras/2.0.0", "", h.Widget("v1", "w", "{}"))
	w.Want("shop: {version: 1.0.0}", "extras: {version: 1.0.0}")
	w.Apply(0)
	w.Mark()
	base := w.Commit()
	w.Want("shop: {version: 2.0.0}", "extras: {version: 1.0.0}")
	for _, command := range [][]string{{"lint"}, {"render", "--base", base}, {"apply"}} {
		w.Run(command...).Want(1, "Widget $NS/w")
	}
	w.WroteNothing()
	w.Want("shop: {version: 2.0.0}", "extras: {version: 2.0.0}")
	w.Apply(0)
	w.WroteInOrder("patch widgets/w", "patch customresourcedefinitions")
}

func TestAnyVersionIsBumpedByOneLine(t *testing.T) {
	w := world(t)
	w.Write("releases/shop/product.yaml", "namespace: $NS\nanyVersion: true\ndefaults: {components: [{name: app, path: ../common}]}")
	w.Write("releases/shop/common/web.yaml.tmpl", h.Deployment("web", "web:{{ .Version }}"))
	w.Want("shop: {version: 1.2.3}")
	w.Apply(0)
	base := w.Commit()
	w.Want("shop: {version: 1.4.0}")
	w.Run("lint").Want(0)
	w.Run("render", "--base", base).Want(0, "web:1.4.0")
	w.Apply(0)
	w.Has(h.Deployments, "web", h.Image, "web:1.4.0")
	w.Run("status").Want(0, "1.4.0")
	w.Took("shop", "install 1.2.3", "upgrade 1.4.0")
}
