package e2e

import (
	"strings"
	"testing"

	h "hopwise.dev/hopwise/test/internal/harness"
)

func TestVariablesComeFromGitAndFromTheCluster(t *testing.T) {
	w := world(t)
	w.Release("dns/1.0.0", "", `{apiVersion: v1, kind: ConfigMap, metadata: {name: "dns-${site}"},
  data: {zone: "${site}.${zone}", ttl: "${ttl:=60}", token: "x-${token:=changeme}", shell: "$${HOME}"}}`)
	w.Write("streams/base.yaml", "vars: {site: lab, zone: from-the-stream}")
	write := func(entry string) {
		w.Write("clusters/test.yaml", "extends: [../streams/base.yaml]\nvars: {site: prod}\nproducts:\n  dns: {version: 1.0.0, namespace: $NS, "+entry+"}")
	}
	write("")
	w.Run("lint").Want(0, "${site}", "substitute: true")

	write("substitute: true, vars: {ttl: 0300}, varsFrom: [{configMap: sizes}, {secret: tokens}]")
	w.Run("render", "dns").Want(0, "name: dns-prod", "token: x-var-token", `ttl: "0300"`)
	w.Apply(1, "varsFrom: ConfigMap $NS/sizes: it does not exist")
	w.Create("{apiVersion: v1, kind: ConfigMap, metadata: {name: sizes}, data: {zone: example.test, ttl: '1', unused: a}}",
		"{apiVersion: v1, kind: Secret, metadata: {name: tokens}, stringData: {token: \"Tr0ub4dor-1\\n\"}}")
	w.Apply(0)
	for key, want := range map[string]string{"zone": "prod.example.test", "ttl": "0300", "token": "x-Tr0ub4dor-1", "shell": "${HOME}"} {
		w.Has(h.ConfigMaps, "dns-prod", "data."+key, want)
	}

	w.Patch(h.ConfigMaps, "sizes", "data: {unused: b}")
	w.Apply(0)
	w.Took("dns", "install 1.0.0")

	w.Patch(h.Secrets, "tokens", "stringData: {token: Tr0ub4dor-2}")
	if diff := w.Run("diff"); !strings.Contains(diff.Out, "token") || strings.Contains(diff.Out+diff.Err, "Tr0ub4dor") {
		t.Errorf("the diff is:\n%s%s", diff.Out, diff.Err)
	}
	w.Apply(0)
	w.Has(h.ConfigMaps, "dns-prod", "data.token", "x-Tr0ub4dor-2")

	w.Patch(h.Secrets, "tokens", "data: {token: null, other: eA==}")
	w.Apply(1, "Secret $NS/tokens no longer has a value for ${token}")
	w.Has(h.ConfigMaps, "dns-prod", "data.token", "x-Tr0ub4dor-2")
}

func TestAVariableWithNoValueIsAnError(t *testing.T) {
	w := world(t)
	w.Release("dns/1.0.0", "", h.ConfigMap("dns", "${zone}"))
	w.Want("dns: {version: 1.0.0, substitute: true}")
	w.Run("lint").Want(1, "releases/dns/1.0.0/", "no value for ${zone}")
	w.Apply(1, "no value for ${zone}")
	w.Want("dns: {version: 1.0.0, substitute: true, vars: {zone: }}")
	w.Run("lint").Want(1, `the variable "zone" has no value`)
}

func TestFluxsAnnotationsOnHowToApply(t *testing.T) {
	w := world(t)
	release := func(version string) {
		w.Release("app/"+version, "",
			h.With(h.ConfigMap("once", version), "annotations: {kustomize.toolkit.fluxcd.io/ssa: IfNotPresent}"),
			"{apiVersion: v1, kind: ConfigMap, immutable: true, data: {v: '"+version+"'},\n"+
				"  metadata: {name: forced, annotations: {kustomize.toolkit.fluxcd.io/force: enabled}}}")
		w.Want("app: {version: " + version + "}")
	}
	release("1.0.0")
	w.Apply(0)
	w.Patch(h.ConfigMaps, "once", "data: {v: issued, value: issued}")
	before := h.Field(w.Get(h.ConfigMaps, "once"), "data")
	w.Apply(0)
	release("2.0.0")
	w.Apply(0)
	w.Has(h.ConfigMaps, "once", "data", before)
	w.Has(h.ConfigMaps, "forced", "data.v", "2.0.0")

	w.Release("app/3.0.0", "", h.With(h.ConfigMap("once", "3"), "annotations: {kustomize.toolkit.fluxcd.io/ssa: Ignore}"))
	w.Want("app: {version: 3.0.0}")
	w.Apply(1, "kustomize.toolkit.fluxcd.io/ssa: Ignore", "a rule with ignore")
}

func TestASyncHookRunsBetweenItsWaves(t *testing.T) {
	w := world(t)
	inWave := func(manifest, wave, more string) string {
		return h.With(manifest, "annotations: {argocd.argoproj.io/sync-wave: '"+wave+"'"+more+"}")
	}
	const sync = ", argocd.argoproj.io/hook: Sync"
	for _, version := range []string{"1.0.0", "2.0.0"} {
		w.Release("shop/"+version, "", h.Deployment("backend", "backend:"+version), inWave(h.Job("page-up", "page:"+version), "1", sync),
			inWave(h.Deployment("frontend", "frontend:"+version), "2", ""), inWave(h.Job("page-down", "page:"+version), "3", sync))
		w.Want("shop: {version: " + version + "}")
		w.Mark()
		w.Apply(0)
		w.WroteInOrder("patch deployments/backend", "patch jobs/page-up", "patch deployments/frontend", "patch jobs/page-down")
	}
}

func TestFluxsFilesUnderClustersAreNoClusters(t *testing.T) {
	w := world(t)
	w.Release("app/1.0.0", "", h.ConfigMap("app", "1"))
	w.Want("app: {version: 1.0.0}")
	w.Write("clusters/prod/apps.yaml", h.ConfigMap("a", "1")+"\n---\n"+h.ConfigMap("b", "1"))
	w.Write("clusters/prod/kustomization.yaml", "resources: [apps.yaml]")
	w.Write("clusters/prod/flux-system/gotk-sync.yaml", "# Written by the bootstrap.")
	w.Run("lint").Want(0, "1 cluster: 0 errors")
	w.Write("clusters/eu/emptied.yaml", "")
	w.Run("lint").Want(1, "clusters/eu/emptied.yaml")
}
