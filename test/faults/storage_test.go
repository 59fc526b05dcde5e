package faults

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"k8s.io/client-go/util/cert"

	h "hopwise.dev/hopwise/test/internal/harness"
)

var storedWidgets = []string{"a", "b", "c"}

// beforeStorageChange sets up a hop that only the action can bridge: 1.0.0 stores v1beta1, which 2.0.0 drops.
func beforeStorageChange(w *h.World) {
	w.Release("shop/1.0.0", "", h.CRD("", "v1beta1", "v1"))
	w.Release("shop/2.0.0", "actions: [{name: storage, storageVersion: {select: {name: 'widgets.$NS.*'}, to: v1}}]", h.CRD("", "v1"))
	w.Want("shop: {version: 1.0.0}")
	w.Apply(0)
	for size, name := range storedWidgets {
		w.Create(h.Widget("v1beta1", name, fmt.Sprintf("{size: %d}", size)))
	}
	w.Want("shop: {version: 2.0.0}")
	w.Mark()
}

func storesEveryWidgetAsV1(w *h.World) {
	w.T.Helper()
	w.Apply(0, "Ready at 2.0.0")
	w.Took("shop", "install 1.0.0", "upgrade 2.0.0")
	w.Has(h.CRDs, h.WidgetCRD, "status.storedVersions", "[v1]")
	w.Has(h.CRDs, h.WidgetCRD, "spec.versions.1.name", "")
	for size, name := range storedWidgets {
		w.Has(h.Widgets("v1"), name, "spec.size", fmt.Sprint(size))
		// The storage version changes, then the object is rewritten, and only then is storedVersions trimmed.
		w.WroteInOrder("patch customresourcedefinitions", "update widgets/"+name, "update customresourcedefinitions")
	}
	w.Mark()
	w.Apply(0)
	w.WroteNothing()
}

func TestCutStorageVersionLosesNoObject(t *testing.T) {
	atEachCut(t, beforeStorageChange, storesEveryWidgetAsV1)
}

func TestCutCRDDropsItsConversionWebhook(t *testing.T) {
	const conversion = `scope: Namespaced, conversion: {strategy: Webhook,
  webhook: {conversionReviewVersions: [v1], clientConfig: {service: {name: hook, namespace: $NS}}}}`
	authority, _, err := cert.GenerateSelfSignedCertKey("hook", nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	atEachCut(t, func(w *h.World) {
		w.Release("shop/1.0.0", "", strings.Replace(h.CRD("", "v1"), "scope: Namespaced", conversion, 1))
		w.Release("shop/2.0.0", "", h.CRD("", "v1"))
		w.Want("shop: {version: 1.0.0}")
		w.Apply(0)
		w.Create(h.Widget("v1", "a", "{size: 7}"))
		w.Patch(h.CRDs, h.WidgetCRD, "spec: {conversion: {webhook: {clientConfig: {caBundle: "+base64.StdEncoding.EncodeToString(authority)+"}}}}")
		w.Want("shop: {version: 2.0.0}")
	}, func(w *h.World) {
		w.Apply(0, "Ready at 2.0.0")
		w.Took("shop", "install 1.0.0", "upgrade 2.0.0")
		w.Has(h.CRDs, h.WidgetCRD, "spec.conversion", "map[strategy:None]")
		w.Has(h.Widgets("v1"), "a", "spec.size", "7")
	})
}
