package e2e

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	h "hopwise.dev/hopwise/test/internal/harness"
)

// withSubchart has the files that give a chart one, which Chart.yaml does not list.
var withSubchart = map[string]string{
	"charts/db/Chart.yaml":       "{apiVersion: v2, name: db, version: 1.0.0}",
	"charts/db/templates/a.yaml": h.ConfigMap(`"{{ .Release.Name }}-db"`, "x"),
}

// helmRepository serves a chart as helm packages and indexes it.
func helmRepository(w *h.World, chart string) string {
	dir := w.T.TempDir()
	w.Exec("helm", "package", chart, "-d", dir).Want(0)
	w.Exec("helm", "repo", "index", dir).Want(0)
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	w.T.Cleanup(server.Close)
	return server.URL
}

func changesNoFile(w *h.World, do func()) {
	w.T.Helper()
	before := repositoryFiles(w)
	do()
	if diff := cmp.Diff(before, repositoryFiles(w)); diff != "" {
		w.T.Fatalf("files have changed:\n%s", diff)
	}
}

func TestImportNeedsASourceForSubchartsAndIsAllOrNothing(t *testing.T) {
	w := world(t)
	chart := wikiChart(w, "2.0.0", withSubchart)
	helmInstall(w, "alone", wikiChart(w, "1.0.0", nil), "$NS", "replicas: 2")
	helmInstall(w, "nested", chart, "$NS", "")
	w.Want()
	changesNoFile(w, func() {
		w.Run("import", "alone", "nested", "-n", "$NS").Want(1, "$NS/nested: its chart has subcharts", "--source", "nothing was written")
		other := wikiChart(w, "2.0.0", map[string]string{"templates/more.yaml": h.ConfigMap("more", "x")})
		w.Run("import", "$NS/nested", "--source", other).Want(1, "is not the chart that runs: its templates/more.yaml differs")
		w.Run("import", "nestd", "-n", "$NS").Want(1, `no release "nestd"`, "nested")
		w.Run("import", "--all", "--source", chart).Want(2, "name exactly one")
		showsNoPassword(w, w.Run("import", "alone", "--age", "AGE-SECRET-KEY-"+importedPassword).Want(2, "not an age recipient"))
	})
	w.Run("import", "$NS/nested", "--source", helmRepository(w, chart)).Want(0, "releases/wiki/2.0.0, from http://", "no differences")
	w.Write("values/test/alone.yaml", "mine: true")
	changesNoFile(w, func() {
		w.Run("import", "--all", "-n", "$NS").Want(0, "Left with", "values/test/alone.yaml already exists")
	})
	w.Remove("values")
	w.Run("import", "--all", "-n", "$NS").Want(0, "nested: clusters/test.yaml has it already", "releases/wiki/1.0.0, from Helm's record")
	w.WroteNothing()
	w.Run("lint").Want(0, " 0 errors")
	adoptsUntouched(w, "$NS")
}

func TestImportOnASecondClusterReusesTheRelease(t *testing.T) {
	w := world(t)
	chart := wikiChart(w, "0.1", nil)
	helmInstall(w, "wiki", chart, "$NS", "replicas: 2")
	helmInstall(w, "wiki", chart, "$NS-b", "replicas: 3", "--set", "mode=replicated")
	helmInstall(w, "wiki", wikiChart(w, "0.1", map[string]string{"templates/more.yaml": h.ConfigMap("more", "x")}), "$NS-c", "")
	w.Commit()
	w.Run("import", "$NS/wiki").Want(1, "there is no cluster file", "--cluster")
	w.Run("import", "$NS/wiki", "--cluster", "a").Want(1, `is "0.1", which is not three numbers`, "--version")
	w.Run("import", "$NS/wiki", "--cluster", "a", "--version", "v1.4.0").Want(0, "releases/wiki/1.4.0, from Helm's record")

	w.Write("streams/stable.yaml", "products: {wiki: {version: 1.4.0}}")
	w.Write("clusters/b.yaml", "extends: [../streams/stable.yaml]\r\n")
	w.Run("import", "$NS-b/wiki", "--cluster", "b").Want(1, "streams/stable.yaml:1", "give it namespace: $NS-b")
	w.Edit("streams/stable.yaml", "1.4.0", "1.4.0, namespace: $NS-b")
	w.Run("import", "$NS-b/wiki", "--cluster", "b").Want(0, "releases/wiki/1.4.0, which the catalog has", "no differences")
	if file := repositoryFiles(w)["clusters/b.yaml"]; strings.Contains(file, "version:") {
		w.T.Errorf("the cluster no longer follows its stream:\n%s", file)
	}
	wantYAML(w, repositoryFiles(w)["values/b/wiki.yaml"], "{replicas: 3, mode: replicated}")
	changesNoFile(w, func() {
		w.Run("import", "$NS-c/wiki", "--cluster", "c", "--version", "1.4.0").Want(1, "releases/wiki/1.4.0 is not the chart that runs")
	})
	w.Run("import", "$NS-c/wiki", "--cluster", "a", "--version", "1.5.0").Want(0, "$NS-c-wiki: imported", "no differences")
}

func TestImportShowsWhatDiffers(t *testing.T) {
	w := world(t)
	// What the chart renders only while it is not installed stands for the work of a post-renderer.
	const onlyOnce = `{{ if not (lookup "v1" "ConfigMap" .Release.Namespace "kept") }}`
	helmInstall(w, "wiki", wikiChart(w, "1.0.0", map[string]string{
		"templates/once.yaml": onlyOnce + h.ConfigMap("once", "x") + "{{ end }}",
		"templates/kept.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: kept}, data: {v: x" + onlyOnce + ", added: x{{ end }} }}",
		"templates/lost.yaml": h.ConfigMap("lost", "x"),
	}), "$NS", "two: Tr0ub4dor-2")
	w.Want()
	w.Kubectl("delete", "configmap", "lost")
	w.Kubectl("scale", "deployment/wiki", "--replicas=4")
	w.Patch(h.Secrets, "wiki", "stringData: {hashed: Tr0ub4dor-by-hand}")
	showsNoPassword(w, w.Run("import", "$NS/wiki", "--cluster", "test").Want(0, "it differs from the cluster",
		"Deployment $NS/wiki has .spec.replicas: 4, not 1", "Secret $NS/wiki has another value in .data.hashed",
		"ConfigMap $NS/lost is only in the release", "ConfigMap $NS/once is only in the cluster", "ConfigMap $NS/kept would lose .data.added"))
}

func TestImportLeavesOutPasswordsThatHelmRecordsAsTheChartsDefaults(t *testing.T) {
	w := world(t)
	chart := wikiChart(w, "1.0.0", nil)
	helmInstall(w, "wiki", chart, "$NS", "{two: Tr0ub4dor-old, three: Tr0ub4dor-3}")
	helmInstall(w, "wiki", chart, "$NS", "two: Tr0ub4dor-2", "--reuse-values")
	w.Want()
	showsNoPassword(w, w.Run("import", "$NS/wiki").Want(0, "are emptied, as they may be this release's own passwords: three, two", "no differences"))
}

func TestImportTakesTheRevisionThatRuns(t *testing.T) {
	w := world(t)
	chart := wikiChart(w, "1.0.0", nil)
	helmInstall(w, "wiki", chart, "$NS", "replicas: 2")
	helmInstall(w, "wiki", chart, "$NS", "replicas: 3")
	w.Exec("helm", "upgrade", "wiki", chart, "-n", "$NS", "--set", "replicas=-1").Want(1)
	w.Exec("env", "HELM_DRIVER=configmap", "helm", "install", "mapped", chart, "-n", "$NS").Want(0)
	w.Create("{apiVersion: v1, kind: Secret, metadata: {name: damaged, labels: {owner: helm, name: damaged, status: deployed}}, stringData: {release: x}}")
	w.Want()
	w.Run("import", "$NS/damaged").Want(1, "its record in Secret $NS/damaged is damaged")
	w.Run("import", "$NS/mapped").Want(0, "kubectl delete configmap -n $NS -l owner=helm,name=mapped")

	w.Kubectl("label", "secret", "sh.helm.release.v1.wiki.v3", "status=pending-upgrade", "--overwrite")
	w.Run("import", "$NS/wiki").Want(1, "it is pending-upgrade")
	w.Kubectl("label", "secret", "sh.helm.release.v1.wiki.v3", "status=failed", "--overwrite")
	w.Run("import", "$NS/wiki").Want(0, "last operation failed; this is revision 2")
	if got := repositoryFiles(w)["values/test/wiki.yaml"]; strings.TrimSpace(got) != "replicas: 3" {
		t.Errorf("the values are %q", got)
	}
}

func TestImportNamesTheFilesThatOtherValuesWouldRead(t *testing.T) {
	w := world(t)
	const choice = `{{ with .Values.profile }}{{ $.Files.Get (printf "files/profile-%s.yaml" .) | required "unknown" }}{{ end }}`
	chart := wikiChart(w, "1.0.0", map[string]string{
		"templates/profile.yaml": choice, "files/profile-gke.yaml": h.ConfigMap("on-gke", "x"),
		"envs/prod.yaml": "password: " + importedPassword,
	})
	helmInstall(w, "wiki", chart, "$NS", "")
	w.Want()
	w.Run("import", "$NS/wiki").Want(0, "copy it to releases/wiki/1.0.0: files/profile-gke.yaml", "does not read: envs/prod.yaml")
	w.Write("releases/wiki/1.0.0/files/profile-gke.yaml", h.ConfigMap("on-gke", "x"))
	w.Want("wiki: {version: 1.0.0, namespace: $NS, values: {profile: gke}}")
	w.Run("render", "wiki").Want(0, "on-gke")
}
