package e2e

import (
	"slices"
	"strings"
	"testing"

	h "hopwise.dev/hopwise/test/internal/harness"
)

func TestEveryListedImageIsPulledFromItsMirror(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	digest := "@sha256:" + strings.Repeat("a", 64)
	w.Write("releases/shop/product.yaml", "{namespace: $NS, stops: [2.x], defaults: {extraImages: ['quay.io/shop/chosen:{{ .Version }}']}}")
	w.Release("shop/1.0.0", "", h.Deployment("web", "quay.io/shop/web:1"), h.ConfigMap("settings", "none"))
	w.Release("shop/1.5.0", "", h.Deployment("web", "quay.io/shop/skipped:1"))
	w.Release("shop/2.0.0", `actions:
  - {name: dump, job: ../jobs/dump.yaml.tmpl}
  - {name: point, patch: {select: {apiVersion: v1, kind: ConfigMap, name: settings}, merge: {data: {helper: 'quay.io/shop/helper:2'}}}}`,
		h.Deployment("web", "nginx:2"+digest), h.ConfigMap("settings", "none"))
	w.Write("releases/shop/jobs/dump.yaml.tmpl", h.Job("dump", "quay.io/shop/dump:{{ .From }}"))
	w.Write("releases/shop/3.0.0/Chart.yaml", "{apiVersion: v2, name: shop, version: 3.0.0}")
	w.Write("releases/shop/3.0.0/templates/web.yaml", h.Deployment("web", "quay.io/shop/web:3")+"\n---\n"+h.ConfigMap("settings", "redis:6379"))
	w.Write("releases/shop/3.0.0/templates/hook.yaml",
		"{{ if .Release.IsUpgrade }}\n"+h.With(h.Job("hook", "quay.io/shop/hook:3"), "annotations: {helm.sh/hook: pre-upgrade}")+"\n{{ end }}")
	w.Write("clusters/_site.yaml", "mirrors: {quay.io: mirror.test/quay}")
	want := func(version, mirrors string) {
		w.Write("clusters/test.yaml", "{extends: [_site.yaml], mirrors: {"+mirrors+"}, products: {shop: {version: "+version+"}}}")
	}

	want("1.0.0", "")
	w.Apply(0)
	w.Has(h.Deployments, "web", h.Image, "mirror.test/quay/shop/web:1")
	want("1.0.0", "quay.io/shop: mirror.test/own")
	w.Apply(0)
	w.Has(h.Deployments, "web", h.Image, "mirror.test/own/web:1")

	want("3.0.0", "docker.io: mirror.test/hub")
	listed := "nginx:2" + digest + " quay.io/shop/chosen:2.0.0 quay.io/shop/chosen:3.0.0 quay.io/shop/dump:1.0.0 quay.io/shop/dump:1.5.0 " +
		"quay.io/shop/helper:2 quay.io/shop/hook:3 quay.io/shop/web:3"
	if got := strings.Join(strings.Fields(w.Run("images").Want(0).Out), " "); got != listed {
		t.Errorf("the images are %s", got)
	}
	w.Run("images", "--from", "1.0.0", "--mirrors").Want(0,
		"quay.io/shop/web:1 mirror.test/quay/shop/web:1\n", "nginx:2"+digest+" mirror.test/hub/library/nginx:2"+digest+"\n")

	want("2.0.0", "docker.io: mirror.test/hub")
	w.Apply(0)
	w.Has(h.Deployments, "web", h.Image, "mirror.test/hub/library/nginx:2"+digest)
	w.Has(h.ConfigMaps, "settings", "data.helper", "mirror.test/quay/shop/helper:2")
	want("3.0.0", "docker.io: mirror.test/hub")
	w.Apply(0)
	want("3.0.0, values: {again: true}", "docker.io: mirror.test/hub") // Only now is the chart upgraded.
	w.Apply(0)
	w.Has(h.ConfigMaps, "settings", "data.v", "redis:6379")
	var ran []string
	for _, job := range w.List(h.Jobs) {
		ran = append(ran, h.Field(&job, h.Image))
	}
	if slices.Sort(ran); !slices.Equal(ran, []string{"mirror.test/quay/shop/dump:1.0.0", "mirror.test/quay/shop/hook:3"}) {
		t.Errorf("the Jobs ran %q", ran)
	}
	staysAtRest(w)

	want("3.0.0", "docker.io: 'https://me:hunter2@mirror.test'")
	if said := w.Run("images").Want(1, "clusters/test.yaml:1", "is not a registry"); strings.Contains(said.Out, "hunter2") {
		t.Error(said.Out)
	}
}
