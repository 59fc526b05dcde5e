package promote

import (
	"strings"
	"testing"
)

func TestAnUnsupportedReleaseIsPromotedWithAWarning(t *testing.T) {
	const warning = "2.0.0 supports Kubernetes 1.34 - 1.36, and not the 1.32.5 of prod; see hopwise plan --kubernetes"
	for name, c := range map[string]struct{ products, prod, want string }{
		"an upgrade":    {"{shop: {version: 1.0.0}}", "kubernetesVersion: 1.32.5", warning},
		"a new product": {"{}", "kubernetesVersion: 1.32.5", warning},
		"supported":     {"{shop: {version: 1.0.0}}", "kubernetesVersion: 1.34.1", ""},
		"not known":     {"{shop: {version: 1.0.0}}", "", ""},
	} {
		w := newWorld(t, files{
			"releases/shop/2.0.0/release.yaml": "supports: {kubernetes: 1.34 - 1.36}",
			"clusters/prod.yaml":               "extends: ../streams/stable.yaml\n" + c.prod,
			early:                              "products: {shop: {version: 2.0.0}}",
			stable:                             "promotion: {from: early.yaml, soak: 1h, carry: true}\nproducts: " + c.products,
		})
		w.soak()
		decisions, _ := w.decide()
		d := decisions[0]
		if got := strings.Join(d.Warnings, "\n"); d.State != Promoted || got != c.want {
			t.Errorf("%s: got %+v", name, d)
		}
	}
}
