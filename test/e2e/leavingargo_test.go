package e2e

import (
	"fmt"
	"strings"
	"testing"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/test/gitserver"
	h "hopwise.dev/hopwise/test/internal/harness"
	"hopwise.dev/hopwise/test/products"
)

// TestLeavingArgoCD has Argo CD's real CRDs. Its controller does not run: argoTurn makes the writes that its source describes.
func TestLeavingArgoCD(t *testing.T) {
	crds := products.Dir(t, "argo-cd-crds")
	t.Parallel()
	cluster := h.Alone(t)
	cluster.InstallCRDs(crds)
	for name, test := range map[string]func(*h.World){
		"an app of apps": leavesAnAppOfApps, "a hub": leavesAHub, "all that can be taken": importsAllThatItCan,
		"an agent that watches":     watchesTheOldOwner,
		"hooks and CRDs of a chart": keepsHooksAndSkippedCRDs, "plain files of another repository": copiesPlainManifests,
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

const argoFinalizers = "[resources-finalizer.argocd.argoproj.io, post-delete-finalizer.argocd.argoproj.io]"

// argoApplication knows the cluster by a name of its own.
func argoApplication(name, metadata, source, resources string) string {
	return fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: %s, namespace: $NS, %s},
  spec: {project: default, destination: {name: prod-$NS, namespace: $NS}, syncPolicy: {automated: {selfHeal: true, prune: true}}, source: {%s}},
  status: {resources: [%s]}}`, name, metadata, source, resources)
}

func applyAsArgoCD(w *h.World, application string, manifests ...string) {
	for _, manifest := range manifests {
		file := w.T.TempDir()
		(&h.World{T: w.T, Dir: file, NS: w.NS}).Write("a.yaml", manifest)
		w.Kubectl("apply", "--field-manager=argocd-controller", "-f", file)
		w.Kubectl("annotate", "--overwrite", "--field-manager=argocd-controller", "-f", file, "argocd.argoproj.io/tracking-id="+application+":any")
	}
}

// argoTurn does what the controller would, to each Application that lacks skip-reconcile (canProcessApp). It heals the root's
// child to what git says, and puts back the child's finalizer for delete hooks (processAppRefreshQueueItem).
func argoTurn(w *h.World) {
	runs := func(name string) bool {
		return w.Get(applications, name).GetAnnotations()["argocd.argoproj.io/skip-reconcile"] != "true"
	}
	if runs("root") {
		w.Patch(applications, "web", "{metadata: {finalizers: "+argoFinalizers+"}, spec: {syncPolicy: {automated: {selfHeal: true}}}}")
	}
	if runs("web") {
		w.Patch(applications, "web", "metadata: {finalizers: "+argoFinalizers+"}")
	}
}

func leavesAnAppOfApps(w *h.World) {
	repo := gitserver.New(w.T)
	repo.Commit(map[string]string{
		"base/kustomization.yaml": "resources: [web.yaml]", "base/web.yaml": h.Deployment("web", "web:1"),
		"prod/kustomization.yaml": "resources: [../base]", "unread/password.txt": "Tr0ub4dor",
	})
	w.Create(h.ConfigMap("first", "x"))
	applyAsArgoCD(w, "web", strings.Replace(h.Deployment("web", "mirror.test/web:2"), "name: web", "name: prod-web", 1))
	applyAsArgoCD(w, "root", "{apiVersion: v1, kind: Namespace, metadata: {name: $NS}}", argoApplication("web", "finalizers: "+argoFinalizers,
		"repoURL: '"+repo.URL+"', path: prod, kustomize: {namePrefix: prod-, images: ['web=mirror.test/web:2']}",
		"{group: apps, kind: Deployment, namespace: $NS, name: prod-web}"))
	w.Create(argoApplication("root", "labels: {}", "repoURL: '"+repo.URL+"', path: apps",
		"{kind: Namespace, name: $NS}, {group: argoproj.io, kind: Application, namespace: $NS, name: web}"))

	imported := w.Run("import", "web", "-n", "$NS").Want(0, "from Argo CD", "no differences", "Application $NS/web, from apps of Application $NS/root")
	if files := repositoryFiles(w); files["releases/web/1.0.0/upstream/base/web.yaml"] == "" || len(files) != 5 {
		w.T.Errorf("the repository has %v", files)
	}
	w.Apply(1, "Application $NS/web still reconciles")
	runPrinted(w, imported, "kubectl patch application.argoproj.io web")
	w.Apply(1, "Application $NS/root would start it again")
	argoTurn(w)
	w.Apply(1, "its finalizer")
	runPrinted(w, imported, "kubectl patch")
	argoTurn(w)
	adoptsUntouched(w, "$NS")
	if marks := w.Get(h.Deployments, "prod-web").GetAnnotations(); marks["argocd.argoproj.io/tracking-id"] != "" {
		w.T.Errorf("it still has the marks %v", marks)
	}

	// The root runs again too early.
	w.Kubectl("annotate", "application", "root", "argocd.argoproj.io/skip-reconcile-")
	argoTurn(w)
	w.Apply(0, "Application $NS/web is no longer stopped", "Application $NS/root could still delete Namespace $NS")
	runPrinted(w, imported, "kubectl (patch|annotate)")
	left := w.Run("import", "web", "-n", "$NS").Want(0, "kubectl delete application.argoproj.io web", "skip-reconcile-")
	if strings.Contains(left.Out, "kubectl patch") || strings.Contains(left.Out, "hopwise apply") {
		w.T.Errorf("it repeats a step that is done:\n%s", left.Out)
	}
	runPrinted(w, left, "kubectl")
	w.Gone(applications, "web")
	if result := w.Apply(0); strings.Contains(result.Out+result.Err, "warning") {
		w.T.Errorf("a warning is left:\n%s%s", result.Out, result.Err)
	}
}

func leavesAHub(w *h.World) {
	w.Create(h.ConfigMap("first", "x"))
	applyAsArgoCD(w, "on-the-hub", h.ConfigMap("settings", "1"))
	w.Release("app/1.0.0", "", h.ConfigMap("settings", "1"))
	w.Want("app: {version: 1.0.0, adopt: 1.0.0}")
	w.Apply(1, "the marks of Argo CD's Application on-the-hub", "hopwise approve app 1.0.0/adopt")
	w.Run("approve", "app", "1.0.0/adopt").Want(0)
	w.Apply(0, "finished the adoption")
	w.AwaitStatus("app", api.PhaseReady, "1.0.0")
}

func importsAllThatItCan(w *h.World) {
	w.Create(h.ConfigMap("first", "x"))
	for name, content := range map[string]string{
		"plain/a.yaml": h.ConfigMap("plain", "1"), "plain/below/b.yaml": h.ConfigMap("unlisted", "1"), "plain/skip.yaml": h.ConfigMap("skipped", "1"),
		"jsonnet/a.jsonnet": "{}", "plugin/a.yaml": h.ConfigMap("plugin", "1"), "broken/kustomization.yaml": "resources: [gone.yaml]",
	} {
		w.Write(name, content)
	}
	for name, more := range map[string]string{"plain": ", directory: {exclude: skip.yaml}", "jsonnet": "", "plugin": ", plugin: {name: x}", "broken": ""} {
		applyAsArgoCD(w, name, h.ConfigMap(name, "1"))
		w.Create(argoApplication(name, "labels: {}", "repoURL: 'http://127.0.0.1:1', path: "+name+more, "{kind: ConfigMap, namespace: $NS, name: "+name+"}"))
	}
	changesNoFile(w, func() { w.Run("import", "plain", "jsonnet", "-n", "$NS").Want(1, "is Jsonnet", "nothing was written") })
	w.Run("import", "--all", "-n", "$NS").Want(0, "from plain, which is used where it is", "no differences from the cluster, in 1 object",
		"Left with the old tool, 3 releases", "jsonnet/a.jsonnet is Jsonnet", "a plugin builds it", "gone.yaml")
	w.Run("lint").Want(0)
	if files := repositoryFiles(w); files["releases/broken/1.0.0/kustomization.yaml"]+files["releases/jsonnet/1.0.0/release.yaml"] != "" {
		w.T.Error("what was left has a release")
	}
}

func keepsHooksAndSkippedCRDs(w *h.World) {
	chartOf := func(version string) string {
		return wikiChart(w, version, map[string]string{
			"crds/widgets.yaml": w.Expand(h.CRD("", "v1")), "envs/a.yaml": "replicas: 5", "envs/deep/b.yaml": "replicas: 2",
			"templates/skip.yaml": "{{ if not .Values.synced }}\n" + h.With(h.ConfigMap("skipped", "1"), "annotations: {argocd.argoproj.io/hook: Skip}") + "\n{{ end }}",
			"templates/drop.yaml": "{{ if not .Values.synced }}\n" + h.With(h.Job("drop-database", "wiki"), "annotations: {argocd.argoproj.io/hook: PostDelete}") + "\n{{ end }}",
		})
	}
	chart := chartOf("1.0.0")
	installAsArgoCD(w, "wiki", chart, "{synced: true, replicas: 2}",
		"source: {repoURL: '"+helmRepository(w, chart)+"', chart: wiki, targetRevision: 1.0.0, helm: {skipCrds: true, valueFiles: ['envs/**/*.yaml']}}")
	imported := w.Run("import", "$NS/wiki").Want(0, "a patch leaves out the chart's CRDs", "no differences")
	runPrinted(w, imported, "kubectl patch")
	adoptsUntouched(w, "$NS")
	w.Run("add", "wiki", "2.0.0", chartOf("2.0.0")).Want(0)
	w.Edit("clusters/test.yaml", "version: 1.0.0", "version: 2.0.0")
	w.Apply(0, "Ready at 2.0.0")
	w.Gone(h.Jobs, "drop-database")
	w.Gone(h.ConfigMaps, "skipped")
	w.Gone(h.CRDs, "widgets.$NS.example.com")
}

func copiesPlainManifests(w *h.World) {
	const login = "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: Tr0ub4dor}}"
	hook := strings.Replace(h.With(h.Job("migrate", "shop"), "annotations: {argocd.argoproj.io/hook: PreSync}"), "name: migrate", "generateName: migrate-", 1)
	repo := gitserver.New(w.T)
	commit := repo.Commit(map[string]string{"deploy/login.yaml": login, "deploy/hook.yaml": hook})
	w.Write("deploy/unrelated.yaml", h.ConfigMap("unrelated", "1"))
	w.Commit()
	w.Create(h.ConfigMap("first", "x"))
	applyAsArgoCD(w, "shop", login)
	w.Create(argoApplication("shop", "labels: {}", "repoURL: '"+repo.URL+"', path: deploy, targetRevision: '"+commit+"'", "{kind: Secret, namespace: $NS, name: login}"),
		argoApplication("root", "labels: {}", "repoURL: '"+repo.URL+"', path: apps, helm: {}", "{group: argoproj.io, kind: Application, namespace: $NS, name: shop}"))
	if listed := w.Run("import", "-n", "$NS").Want(0, "shop"); strings.Contains(listed.Out, "root") {
		w.T.Errorf("an app of apps is listed:\n%s", listed.Out)
	}
	changesNoFile(w, func() { w.Run("import", "shop", "-n", "$NS").Want(1, "deploy/login.yaml", "--clear manifests") })
	w.Run("import", "shop", "-n", "$NS", "--clear=manifests").Want(0, "from deploy of "+repo.URL, "no differences")
	w.Run("import", "shop", "-n", "$NS").Want(0, "has it already")
}

func watchesTheOldOwner(w *h.World) {
	w.Create(argoApplication("app", "annotations: {argocd.argoproj.io/skip-reconcile: 'true'}",
		"repoURL: 'http://127.0.0.1:1', path: app", "{kind: ConfigMap, namespace: $NS, name: settings}"))
	applyAsArgoCD(w, "app", h.ConfigMap("settings", "1"))
	w.Release("app/1.0.0", "", h.ConfigMap("settings", "1"))
	w.Want("app: {version: 1.0.0, adopt: 1.0.0}")
	w.Agent()
	w.AwaitStatus("app", api.PhaseReady, "1.0.0")
	w.Kubectl("annotate", "application", "app", "argocd.argoproj.io/skip-reconcile-")
	w.Eventually(func() error {
		if warnings := w.Status("app").Warnings; !strings.Contains(fmt.Sprint(warnings), "is no longer stopped") {
			return fmt.Errorf("the warnings are %q", warnings)
		}
		return nil
	})
}
