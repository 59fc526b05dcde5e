package gitops

import (
	"cmp"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

func parse(t *testing.T, text string) *unstructured.Unstructured {
	t.Helper()
	u := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(text), u); err != nil {
		t.Fatal(err)
	}
	return u
}

func TestAnApplicationManagesOnlyWhatItTracks(t *testing.T) {
	content := parse(t, `{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: wiki, namespace: team},
  spec: {destination: {namespace: docs}}, status: {resources: [{kind: Secret, namespace: listed, name: login}]}}`)
	application := Reconciler{object.IDOf(content), content}
	for _, c := range []struct {
		name, namespace, tracker string
		want                     bool
	}{
		{"in its destination", "docs", "wiki", true},
		{"listed in its status", "listed", "wiki", true},
		{"with no namespace", "", "wiki", true},
		{"by its full name", "other", "team_wiki", true},
		{"of another Argo CD's application of that name", "other", "wiki", false},
		{"of that name in another namespace", "docs", "ops_wiki", false},
		{"taken over by another application", "listed", "blog", false},
	} {
		live := parse(t, "{apiVersion: v1, kind: Secret, metadata: {name: login}}")
		live.SetNamespace(c.namespace)
		live.SetAnnotations(map[string]string{trackingAnnotation: c.tracker + ":/Secret:" + c.namespace + "/login"})
		if got := application.Manages(live); got != c.want {
			t.Errorf("an object %s: got %t, want %t", c.name, got, c.want)
		}
	}
}

func reconciler(t *testing.T, kind, metadata, rest string) Reconciler {
	t.Helper()
	group := map[string]string{"HelmRelease": HelmRelease.Group, "Kustomization": Kustomization.Group}[kind]
	u := parse(t, "{apiVersion: "+cmp.Or(group, Application.Group)+"/v1, kind: "+kind+", metadata: {namespace: ns, "+metadata+"}, "+rest+"}")
	return Reconciler{object.IDOf(u), u}
}

func TestWhenAReconcilerHasStoppedForGood(t *testing.T) {
	const (
		inApps    = "name: wiki, labels: {kustomize.toolkit.fluxcd.io/name: apps, kustomize.toolkit.fluxcd.io/namespace: ns}"
		suspended = "spec: {suspend: true}"
		skipped   = skipAnnotation + ": 'true'"
		inRoot    = "name: wiki, annotations: {" + trackingAnnotation + ": 'ns_root:x', " + skipped + "}"
		inSet     = "name: wiki, ownerReferences: [{kind: ApplicationSet, name: all}]"
	)
	suspendedBy := func(manager string) string {
		return ", managedFields: [{manager: " + manager + ", fieldsV1: {'f:spec': {'f:suspend': {}}}}]"
	}
	apps := reconciler(t, "Kustomization", "name: apps", "spec: {}")
	root := reconciler(t, "Application", "name: root", "spec: {syncPolicy: {automated: {}}}")
	pausedRoot := reconciler(t, "Application", "name: root, annotations: {"+skipped+"}", "spec: {syncPolicy: {automated: {}}}")
	set := reconciler(t, "ApplicationSet", "name: all", "spec: {}")
	pausedSet := reconciler(t, "ApplicationSet", "name: all", "spec: {syncPolicy: {applicationsSync: create-delete}}")
	for _, c := range []struct {
		name, kind, metadata, rest string
		estate                     Estate
		want                       string
	}{
		{"running", "HelmRelease", "name: wiki", "spec: {}", nil, "would undo each upgrade"},
		{"by kubectl, with no parent", "HelmRelease", "name: wiki" + suspendedBy("kubectl-patch"), suspended, nil, ""},
		{"by kubectl", "HelmRelease", inApps + suspendedBy("kubectl-patch"), suspended, Estate{apps}, "going to undo"},
		{"by kubectl, opted out", "HelmRelease", inApps + suspendedBy("kubectl-edit") + ", annotations: {" + reconcileKey + ": disabled}", suspended, Estate{apps}, ""},
		{"by a lasting manager", "Kustomization", inApps + suspendedBy(lastingManager), suspended, Estate{apps}, ""},
		{"in git", "HelmRelease", inApps + suspendedBy("kustomize-controller"), suspended, Estate{apps}, ""},
		{"synced by hand", "Application", "name: wiki", "spec: {}", nil, ""},
		{"in the middle of a sync", "Application", "name: wiki", "operation: {sync: {}}", nil, "would undo each upgrade"},
		{"with a finalizer", "Application", "name: wiki, finalizers: [resources-finalizer.argocd.argoproj.io/background]", "spec: {}", nil, "finalizer"},
		{"under an app of apps", "Application", inRoot, "spec: {}", Estate{root}, "Application ns/root would start it again"},
		{"under a paused one", "Application", inRoot, "spec: {}", Estate{pausedRoot}, ""},
		{"under an ApplicationSet", "Application", inSet, "spec: {}", Estate{set}, "ApplicationSet ns/all would start it again"},
		{"under a paused ApplicationSet", "Application", inSet, "spec: {}", Estate{pausedSet}, ""},
		{"an Application under Flux", "Application", inApps, "spec: {}", Estate{apps}, "Kustomization ns/apps would start it again"},
	} {
		got := c.estate.NotStopped(reconciler(t, c.kind, c.metadata, c.rest))
		if (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestWhatCouldDeleteANamespace(t *testing.T) {
	const (
		byFlux = "labels: {kustomize.toolkit.fluxcd.io/name: apps, kustomize.toolkit.fluxcd.io/namespace: ns}"
		kept   = ", annotations: {" + pruneKey + ": disabled}"
		byArgo = "annotations: {" + trackingAnnotation + ": 'apps:x'"
	)
	keptBy := func(manager string) string {
		return kept + ", managedFields: [{manager: " + manager + ", fieldsV1: {'f:metadata': {'f:annotations': {'f:" + pruneKey + "': {}}}}}]"
	}
	for _, c := range []struct{ name, kind, spec, namespace, want string }{
		{"prune", "Kustomization", "prune: true", byFlux, "kubectl annotate"},
		{"suspended", "Kustomization", "prune: true, suspend: true", byFlux, "kubectl annotate"},
		{"no prune", "Kustomization", "prune: false", byFlux, ""},
		{"a deletion policy", "Kustomization", "deletionPolicy: Delete", byFlux, "kubectl annotate"},
		{"not its own", "Kustomization", "prune: true", "labels: {}", ""},
		{"protected", "Kustomization", "prune: true", byFlux + keptBy(lastingManager), ""},
		{"protected by kubectl's own manager", "Kustomization", "prune: true", byFlux + keptBy("kubectl-annotate"), "kubectl label"},
		{"tracked", "Application", "", byArgo + "}", "Prune=false,Delete=false"},
		{"half protected", "Application", "", byArgo + ", argocd.argoproj.io/sync-options: Prune=false}", "Delete=false"},
		{"wholly protected", "Application", "", byArgo + ", argocd.argoproj.io/sync-options: 'Delete=false,Prune=false'}", ""},
	} {
		estate := Estate{reconciler(t, c.kind, "name: apps", "spec: {"+c.spec+"}")}
		got := ""
		for _, threat := range estate.threatsTo(parse(t, "{apiVersion: v1, kind: Namespace, metadata: {name: shop, "+c.namespace+"}}")) {
			got += threat.Protect.String()
		}
		if (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestAPausedApplicationSetDeletesNoMoreThanBefore(t *testing.T) {
	for policy, want := range map[string]string{"sync": "create-delete", "create-update": "create-only"} {
		set := reconciler(t, "ApplicationSet", "name: all", "spec: {syncPolicy: {applicationsSync: "+policy+"}}")
		child := reconciler(t, "Application", "name: wiki, ownerReferences: [{kind: ApplicationSet, name: all}]", "spec: {}")
		if got := (Estate{set}).Stop(child)[0].String(); !strings.Contains(got, want) {
			t.Errorf("under %s: got %s, want %s", policy, got, want)
		}
	}
}
