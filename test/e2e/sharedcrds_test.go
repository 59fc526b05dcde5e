package e2e

import (
	"strings"
	"testing"

	h "hopwise.dev/hopwise/test/internal/harness"
)

func widgetsWith(names ...string) string {
	return h.CRD("{type: object, properties: {"+strings.Join(names, ": {type: integer}, ")+": {type: integer}}}", "v1")
}

const widgetFields = "spec.versions.0.schema.openAPIV3Schema.properties.spec.properties."

func TestACRDIsSharedAndNeverDowngraded(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", "", widgetsWith("a"), h.ConfigMap("c", "1"))
	w.Release("shop/1.1.0", "", widgetsWith("a"), h.ConfigMap("c", "2"))
	w.Release("shop/2.0.0", "", widgetsWith("a", "b"), h.ConfigMap("c", "3"))
	for _, versions := range [][2]string{{"1.0.0", "1.0.0"}, {"1.0.0", "2.0.0"}, {"1.1.0", "2.0.0"}} {
		w.Want("one: {product: shop, namespace: $NS, version: "+versions[0]+"}", "two: {product: shop, namespace: $NS-two, version: "+versions[1]+"}")
		w.Apply(0)
		if versions[1] == "2.0.0" {
			w.Has(h.CRDs, h.WidgetCRD, widgetFields+"b.type", "integer")
		}
		w.Mark()
		w.Apply(0)
		w.WroteNothing()
	}
}

func TestACRDThatExistsIsTakenOnlyIfNothingIsLost(t *testing.T) {
	for name, c := range map[string]struct {
		existing string
		taken    bool
	}{
		"older":   {widgetsWith("a"), true},
		"newer":   {widgetsWith("a", "b", "c"), false},
		"managed": {h.With(widgetsWith("a"), "annotations: {meta.helm.sh/release-name: other}"), false},
	} {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			w.Create(c.existing)
			w.Release("shop/1.0.0", "", widgetsWith("a", "b"), h.ConfigMap("c", "1"))
			w.Want("shop: {version: 1.0.0}")
			if name == "managed" {
				w.Run("apply", "--dry-run").Want(0, "belongs to the Helm release other")
			}
			w.Apply(0)
			if (w.Wrote("patch customresourcedefinitions") > 0) != c.taken {
				t.Errorf("it wrote %q", w.Writes())
			}
		})
	}
}

func TestDefaultsAndStatusAreNoLossAndRealLossCanBeApproved(t *testing.T) {
	w := world(t)
	status := func(crd, schema string) string {
		return strings.Replace(crd, "status: {type: object, x-kubernetes-preserve-unknown-fields: true}", "status: {type: object, properties: {"+schema+"}}", 1)
	}
	w.Release("shop/1.0.0", "", status(h.CRD("{type: object, properties: {a: {type: integer}, b: {type: integer}, legacy: {type: boolean, default: false}}}", "v1"), "old: {type: string}"))
	w.Release("shop/2.0.0", "", status(widgetsWith("a", "b"), "phase: {type: string}"))
	w.Release("shop/3.0.0", "", widgetsWith("a"))
	installed(w)
	w.Create("{apiVersion: v1, kind: Namespace, metadata: {name: $NS}}", h.Widget("v1", "w", "{a: 1, b: 2}"))
	w.Patch(h.Widgets("v1"), "w", `{"status": {"old": "x"}}`, "status")
	w.Apply(0)
	w.Want("shop: {version: 3.0.0}")
	w.Apply(1, "Blocked", "spec.b would be dropped", "hopwise approve shop 3.0.0/crds")
	w.Run("approve", "shop").Want(0, "approved 3.0.0/crds")
	w.Apply(0)
	w.Has(h.Widgets("v1"), "w", "spec.a", "1")
}

func TestAKeptObjectIsCheckedAgainstItsNewCRD(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", "", widgetsWith("a", "b"), h.Widget("v1", "w", "{b: 1}"))
	w.Release("shop/2.0.0", "rules: [{select: {kind: Widget}, prune: never}]", widgetsWith("a"))
	installed(w)
	w.Apply(1, "Blocked", "spec.b would be dropped")
	w.WroteNothing()
}

func TestASharedCRDIsNeverNarrowedUnderAProductThatListsIt(t *testing.T) {
	w := world(t)
	for _, product := range []string{"one", "two"} {
		w.Release(product+"/1.0.0", "", widgetsWith("a"))
		w.Release(product+"/2.0.0", "downgradeTo: 1.x", widgetsWith("a", "b"))
		w.Release(product+"/3.0.0", "", widgetsWith("a", "c"))
	}
	apply := func(one, two string, code int, texts ...string) {
		t.Helper()
		w.Want("one: {version: "+one+"}", "two: {version: "+two+"}")
		w.Apply(code, texts...)
	}
	apply("1.0.0", "1.0.0", 0)
	apply("2.0.0", "1.0.0", 0)
	apply("2.0.0", "2.0.0", 0)
	apply("1.0.0", "2.0.0", 0)
	w.Has(h.CRDs, h.WidgetCRD, widgetFields+"b.type", "integer")
	apply("3.0.0", "2.0.0", 1, "that the installation two lists", "3.0.0/crds")
	apply("1.0.0", "1.0.0", 0)
	w.Has(h.CRDs, h.WidgetCRD, widgetFields+"b.type", "")
	apply("2.0.0", "2.0.0", 0)
	apply("3.0.0", "3.0.0", 0)
	w.Has(h.CRDs, h.WidgetCRD, widgetFields+"c.type", "integer")
}
