package e2e

import (
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/test/gitserver"
	h "hopwise.dev/hopwise/test/internal/harness"
	"hopwise.dev/hopwise/test/products"
)

// TestImportFromFluxAndArgoCD has their real CRDs. Their controllers do not run: helm and kubectl do what they would.
func TestImportFromFluxAndArgoCD(t *testing.T) {
	dirs := []string{products.Dir(t, "flux-helm-crds"), products.Dir(t, "flux-source-crds"), products.Dir(t, "argo-cd-crds")}
	t.Parallel()
	cluster := h.Alone(t)
	for _, dir := range dirs {
		cluster.InstallCRDs(dir)
	}
	for name, test := range map[string]func(*h.World){
		"a HelmRelease": importsHelmRelease, "a HelmRelease with a whole record": importsHelmReleaseFromItsRecord,
		"a HelmRelease of git": importsHelmReleaseOfGit, "an Application": importsApplication, "an Application of git": importsApplicationOfGit,
		"a registry": importsFromARegistry,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := h.In(t, cluster.Sandbox)
			w.State = w.NS + "-state"
			w.Want()
			test(w)
		})
	}
}

func fluxSource(kind, spec string) string {
	return fmt.Sprintf("{apiVersion: source.toolkit.fluxcd.io/v1, kind: %s, metadata: {name: charts, namespace: $NS-flux}, spec: {interval: 1h, %s}}", kind, spec)
}

func helmRelease(spec string) string {
	return "{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: wiki, namespace: $NS-flux}, spec: {interval: 1h, targetNamespace: $NS, " + spec + "}}"
}

// installAsFlux keeps Helm's record beside the HelmRelease, as Flux does.
func installAsFlux(w *h.World, name, chart, values string) {
	helmInstall(w, name, chart, "$NS", values)
	helmInstall(w, name, chart, "$NS", values)
	for _, u := range w.List(h.Secrets) {
		if u.GetLabels()["owner"] == "helm" {
			moved := unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Secret", "type": u.Object["type"], "data": u.Object["data"]}}
			moved.SetName(u.GetName())
			moved.SetNamespace(w.NS + "-flux")
			moved.SetLabels(u.GetLabels())
			manifest, err := moved.MarshalJSON()
			w.Must(err)
			w.Create(string(manifest))
			w.Delete(h.Secrets, u.GetName())
		}
	}
}

func importsHelmRelease(w *h.World) {
	chart := wikiChart(w, "1.0.0", withSubchart)
	w.Create(fluxSource("HelmRepository", "url: '"+helmRepository(w, chart)+"'"),
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: sizes, namespace: $NS-flux}, data: {values.yaml: '{replicas: 5, mode: replicated}'}}",
		"{apiVersion: v1, kind: Secret, metadata: {name: logins, namespace: $NS-flux}, stringData: {all: 'two: Tr0ub4dor-2', word: Tr0ub4dor-3}}",
		helmRelease(`chart: {spec: {chart: wiki, version: 1.x, sourceRef: {kind: HelmRepository, name: charts}}}, dependsOn: [{name: db}],
  values: {replicas: 2, unused: {word: ''}},
  valuesFrom: [{kind: ConfigMap, name: sizes}, {kind: Secret, name: logins, valuesKey: all},
    {kind: Secret, name: logins, valuesKey: word, targetPath: unused.word, literal: true}, {kind: Secret, name: absent, optional: true},
    {kind: ConfigMap, name: sizes, valuesKey: absent.yaml, optional: true}],
  commonMetadata: {labels: {team: docs}},
  postRenderers: [{kustomize: {images: [{name: wiki, newName: mirror.test/wiki}], patches: [
    {target: {kind: Deployment}, patch: '[{op: add, path: /spec/minReadySeconds, value: 0}, {op: add, path: /spec/revisionHistoryLimit, value: 3}]'},
    {target: {kind: Secret}, patch: '[{op: add, path: /data/more, value: VHIwdWI0ZG9y}]'}]}}]`))
	installAsFlux(w, "$NS-wiki", chart, "{replicas: 2, mode: replicated, two: Tr0ub4dor-2, unused: {word: Tr0ub4dor-3}}")
	w.Kubectl("patch", "deployment/$NS-wiki", "--field-manager=helm-controller", "-p",
		"spec: {revisionHistoryLimit: 3, template: {spec: {containers: [{name: main, image: 'mirror.test/wiki:1.0.0'}]}}}")
	w.Kubectl("label", "deployment/$NS-wiki", "secret/$NS-wiki", "configmap/$NS-wiki-db", "team=docs", "--field-manager=helm-controller")

	w.Run("import", "-n", "$NS-flux").Want(0, "$NS-wiki", "Flux")
	imported := w.Run("import", "wiki", "-n", "$NS").Want(0, "from Flux", "releases/wiki/1.0.0, from http://", "no differences",
		"the values of ConfigMap $NS-flux/sizes are copied", "not carried over: spec.dependsOn", "not carried over: patch 2",
		"the optional values of Secret $NS-flux/absent", `the range "1.x"`, "kubectl delete secret -n $NS-flux -l owner=helm,name=$NS-wiki")
	w.WroteNothing()
	if strings.Contains(imported.Out, "asks for other values") {
		w.T.Errorf("the values were not merged as Flux does:\n%s", imported.Out)
	}
	wantYAML(w, repositoryFiles(w)["values/test/wiki.yaml"], "{replicas: 2, mode: replicated}")
	runPrinted(w, imported, "hopwise import")
	refused := w.Apply(1, "HelmRelease $NS-flux/wiki still reconciles", `"suspend":true`)
	runPrinted(w, imported, "kubectl patch")
	showsNoPassword(w, imported, refused, adoptsUntouched(w, "$NS").Want(0, "kubectl delete secret -n $NS-flux -l owner=helm"))

	// The entry reads the Secret that Flux read.
	before := h.Field(w.Get(h.Secrets, "$NS-wiki"), "data.hashed")
	w.Patch(h.Secrets, "$NS-flux/logins", "stringData: {all: 'two: rotated'}")
	w.Apply(0)
	if h.Field(w.Get(h.Secrets, "$NS-wiki"), "data.hashed") == before {
		w.T.Error("the rotated value has not arrived")
	}
}

func importsHelmReleaseFromItsRecord(w *h.World) {
	chart := wikiChart(w, "1.0.0", map[string]string{"templates/revision.yaml": h.ConfigMap("revision", "{{ .Release.Revision }}")})
	w.Create(fluxSource("HelmRepository", "url: '"+helmRepository(w, wikiChart(w, "1.1.0", nil))+"'"),
		helmRelease("releaseName: docs, values: {replicas: 9}, chart: {spec: {chart: wiki, sourceRef: {kind: HelmRepository, name: charts}}}"))
	installAsFlux(w, "docs", chart, "replicas: 2")
	w.Run("import", "$NS/docs").Want(0, "from Helm's record", "asks for other values than Helm last installed", "no differences")
	wantYAML(w, repositoryFiles(w)["values/test/wiki.yaml"], "replicas: 2")
	w.Run("update", "wiki").Want(0, "1.1.0")
}

// chartInGit commits a chart under deploy/wiki, and then a change to it that nobody has installed.
func chartInGit(w *h.World, chart string, more map[string]string) (address, commit string) {
	repo := gitserver.New(w.T)
	for name, content := range repositoryFiles(&h.World{T: w.T, Dir: chart}) {
		more["deploy/wiki/"+name] = content
	}
	commit = repo.Commit(more)
	repo.Commit(map[string]string{"deploy/wiki/templates/later.yaml": h.ConfigMap("later", "x")})
	return repo.URL, commit
}

func importsHelmReleaseOfGit(w *h.World) {
	chart := wikiChart(w, "1.0.0", map[string]string{"values-prod.yaml": "{replicas: 2, mode: replicated}"})
	address, commit := chartInGit(w, chart, map[string]string{})
	w.Create(fluxSource("GitRepository", "url: '"+address+"', ref: {commit: '"+commit+"'}"),
		helmRelease(`releaseName: wiki, values: {replicas: 3}, chart: {spec: {chart: ./deploy/wiki, sourceRef: {kind: GitRepository, name: charts},
  valuesFiles: [deploy/wiki/values.yaml, deploy/wiki/values-prod.yaml]}}`))
	// Flux gives Helm a chart in whose values.yaml those files are merged.
	installAsFlux(w, "wiki", wikiChart(w, "1.0.0", map[string]string{
		"values.yaml": "{one: a, two: a, three: a, four: a, five: a, mode: replicated, replicas: 2, env: [], args: [], extra: []}",
	}), "replicas: 3")
	w.Run("import", "$NS/wiki").Want(0, "from "+address, "no differences")
	wantYAML(w, repositoryFiles(w)["values/test/wiki.yaml"], "{replicas: 3, mode: replicated}")
}

// installAsArgoCD applies what helm template gives, and leaves no record of Helm's.
func installAsArgoCD(w *h.World, name, chart, values, spec string) {
	w.Create(h.ConfigMap("stray", "x"), `{apiVersion: argoproj.io/v1alpha1, kind: Application,
  metadata: {name: wiki, namespace: $NS-argo, finalizers: [resources-finalizer.argocd.argoproj.io]},
  spec: {project: default, destination: {name: in-cluster, namespace: $NS}, syncPolicy: {automated: {prune: true}}, `+spec+"}}")
	file := filepath.Join(w.T.TempDir(), "file.yaml")
	w.Must(os.WriteFile(file, []byte(values), 0o600))
	w.Must(os.WriteFile(file, []byte(w.Exec("helm", "template", name, chart, "-n", "$NS", "-f", file).Want(0).Out), 0o600))
	w.Kubectl("apply", "--field-manager=argocd-controller", "-f", file)
	w.Kubectl("annotate", "--field-manager=argocd-controller", "-f", file, "argocd.argoproj.io/tracking-id=wiki:any")
}

const applications = "argoproj.io/v1alpha1/applications"

func importsApplication(w *h.World) {
	chart := wikiChart(w, "1.0.0", nil)
	installAsArgoCD(w, "docs", chart, `{replicas: 3, two: "Tr0ub4dor,$2", env: [{name: PORT, value: "80"}], args: [b, docs]}`,
		`ignoreDifferences: [{kind: Deployment, jsonPointers: [/spec/replicas]}],
  source: {repoURL: '`+helmRepository(w, chart)+`', chart: wiki, targetRevision: '1.*', helm: {releaseName: docs,
    values: 'mode: replicated', valuesObject: {replicas: 2, env: [{name: PORT}]},
    parameters: [{name: replicas, value: '3'}, {name: two, value: 'Tr0ub4dor,$$2'}, {name: args, value: '{b,docs}'},
      {name: 'env[0].value', value: '80', forceString: true}]}}`)
	w.Run("import", "$NS-argo/wiki").Want(1, "nothing says which version", "--version")
	w.Patch(applications, "$NS-argo/wiki", `status: {sync: {status: Synced, revision: 1.0.0},
  resources: [{version: v1, kind: ConfigMap, namespace: $NS, name: stray}, {group: apps, kind: Deployment, namespace: $NS, name: docs}]}`)
	w.Run("import", "-n", "$NS").Want(0, "docs", "Argo CD")
	key, recipient := ageKeyFile(w)
	imported := w.Run("import", "--all", "-n", "$NS", "--age", recipient, "--clear=args").Want(0, "from Argo CD", "not carried over: spec.ignoreDifferences",
		"it differs from the cluster:\n    ConfigMap $NS/stray is only in the cluster, and would be left as it is\n\n")
	w.WroteNothing()
	wantYAML(w, repositoryFiles(w)["values/test/wiki.yaml"], `{replicas: 3, env: [{name: PORT, value: "80"}], args: [b, docs]}`)
	w.Kubectl("create", "namespace", w.State)
	w.Kubectl("create", "secret", "generic", "sops-keys", "-n", w.State, "--from-file=age.agekey="+key)
	refused := w.Apply(1, "Application $NS-argo/wiki still reconciles")
	runPrinted(w, imported, "kubectl patch")
	w.Has(applications, "$NS-argo/wiki", "metadata.finalizers", "")
	showsNoPassword(w, imported, refused, adoptsUntouched(w, "$NS"))
}

func importsApplicationOfGit(w *h.World) {
	chart := wikiChart(w, "1.0.0", map[string]string{
		"motd.txt":       "a=1, b\n{c}\n",
		"prod-wiki.yaml": "{replicas: 2, mode: single}", ".argocd-source-wiki.yaml": "helm: {values: 'args: [x]'}",
	})
	address, commit := chartInGit(w, chart, map[string]string{"deploy/shared.yaml": "mode: replicated", "logins.yaml": "two: Tr0ub4dor-2"})
	installAsArgoCD(w, "wiki", chart, "{replicas: 2, mode: replicated, two: Tr0ub4dor-2, args: [x]}", strings.ReplaceAll(`sources: [
  {repoURL: URL, path: deploy/wiki, targetRevision: HEAD, helm: {values: 'args: [old]', fileParameters: [{name: motd, path: motd.txt}],
    valueFiles: [prod-$ARGOCD_APP_NAME.yaml, ../shared.yaml, $all/logins.yaml, gone.yaml]}},
  {repoURL: URL, ref: all}, {repoURL: URL, path: extras}]`, "URL,", "'"+address+"',"))
	w.Patch(applications, "$NS-argo/wiki", fmt.Sprintf("status: {history: [{id: 1, deployedAt: '2026-01-01T00:00:00Z', revisions: [%q, %[1]q, %[1]q]}]}", commit))
	showsNoPassword(w, w.Run("import", "$NS/wiki", "--clear=args", "--clear=motd").Want(0, "releases/wiki/1.0.0, from "+address, "no differences",
		"not carried over: the values file gone.yaml", "not carried over: source 3"))
	wantYAML(w, repositoryFiles(w)["values/test/wiki.yaml"], `{replicas: 2, mode: replicated, args: [x], motd: "a=1, b\n{c}\n"}`)
}

func importsFromARegistry(w *h.World) {
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	w.T.Cleanup(server.Close)
	host := server.Listener.Addr().String()
	chart := wikiChart(w, "1.0.0", withSubchart)
	dir := w.T.TempDir()
	w.Exec("helm", "package", chart, "-d", dir).Want(0)
	w.Exec("helm", "push", filepath.Join(dir, "wiki-1.0.0.tgz"), "oci://"+host+"/charts", "--plain-http").Want(0)

	w.Create(fluxSource("OCIRepository", "url: 'oci://"+host+"/charts/wiki', insecure: true, ref: {semver: 1.x}"),
		helmRelease("releaseName: wiki, chartRef: {kind: OCIRepository, name: charts}"))
	installAsFlux(w, "wiki", chart, "")
	w.Run("import", "$NS/wiki").Want(0, "from oci://"+host+"/charts/wiki", "no differences")

	w.Remove("releases")
	w.Want()
	installAsArgoCD(w, "docs", chart, "", "source: {repoURL: '"+host+"/charts', chart: wiki, targetRevision: 1.x, helm: {releaseName: docs}}")
	w.Run("import", "$NS/docs", "--version", "1.0.0", "--plain-http").Want(0, "from oci://"+host+"/charts/wiki", "no differences")
}
