package install

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/test/gitserver"
	h "hopwise.dev/hopwise/test/internal/harness"
)

// deploy applies an overlay of manifests/ that pulls from repo over SSH.
func deploy(w *h.World, repo *gitserver.Repo, more string) {
	url, identity, knownHosts := repo.SSH()
	overlay := w.T.TempDir()
	w.Must(os.CopyFS(filepath.Join(overlay, "manifests"), os.DirFS(top+"/manifests")))
	w.Must(os.WriteFile(filepath.Join(overlay, "kustomization.yaml"), fmt.Appendf(nil, `resources: [manifests]
patches:
  - patch: |
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: hopwise, namespace: hopwise-system}, spec: {template: {spec: {containers: [
        {name: agent, env: [{name: REPO, value: %q}, {name: CLUSTER, value: test}]}]}}}}
%s`, url, w.Expand(more)), 0o644))
	w.Kubectl("apply", "-n", w.State, "--warnings-as-errors", "-k", overlay)
	w.Kubectl("create", "secret", "generic", "-n", w.State, "hopwise-git", "--from-file=identity="+file(w, identity), "--from-file=known_hosts="+file(w, knownHosts))
}

func fullRights(t *testing.T, out string) {
	w, repo := served(t)
	w.State = "hopwise-system"
	w.Apply(0)
	// The freeze is there for its time zone, which the image has no file for.
	w.Write("clusters/test.yaml", "products: {shop: {version: 3.0.0}}\nfreezes: [{from: 2001-01-01, until: 2001-01-02, timeZone: Europe/Rome}]")
	w.Commit()
	deploy(w, repo, "")

	// The namespace admits the agent's pods, and refuses a plain one.
	w.AwaitField(h.Deployments, w.State+"/hopwise", "status.readyReplicas", "2")
	w.Exec(w.Sandbox.Bin("kubectl"), "run", "plain", "--image=plain", "-n", w.State, "--cache-dir", t.TempDir()).Want(1, `violates PodSecurity "restricted`)

	_, image := open(w, out)
	root, config := unpack(w, image)
	checkContent(w, image, root)
	runPod(w, "hopwise", root, config)
	w.AwaitStatus("shop", api.PhaseReady, "3.0.0")
	tookTwoHops(w)
}

func narrowRights(t *testing.T, out string) {
	w, repo := served(t)
	w.Create("{apiVersion: v1, kind: ServiceAccount, metadata: {name: hopwise-deployer}}")
	w.Kubectl("create", "rolebinding", "deployer", "--clusterrole=admin", "--serviceaccount=$NS:hopwise-deployer")
	w.Want("shop: {version: 1.0.0, serviceAccount: $NS/hopwise-deployer}")
	w.Commit()
	deploy(w, repo, `  - target: {kind: Deployment}
    patch: '- {op: add, path: /spec/template/spec/containers/0/args/-, value: --interval=200ms}'
components: [manifests/narrow]
namespace: $NS-state
nameSuffix: -narrow`)
	account := w.Expand("system:serviceaccount:$NS-state:hopwise-narrow")

	for _, right := range [][]string{{"patch", "deployments"}, {"get", "secrets"}, {"impersonate", "serviceaccounts/default"}} {
		w.Exec(w.Sandbox.Bin("kubectl"), "auth", "can-i", right[0], right[1], "-n", w.NS, "--cache-dir", t.TempDir(), "--as", account).Want(1, "no\n")
	}
	_, image := open(w, out)
	root, config := unpack(w, image)
	runPod(w, "hopwise-narrow", root, config)
	w.AwaitStatus("shop", api.PhaseReady, "1.0.0")
	w.Edit("clusters/test.yaml", "1.0.0", "3.0.0")
	w.Commit()
	w.AwaitStatus("shop", api.PhaseReady, "3.0.0")
	tookTwoHops(w)

	requests, err := w.Sandbox.Audit(account)
	w.Must(err)
	if len(requests) == 0 {
		t.Error("the audit log has none of the agent's requests")
	}
	for _, r := range requests {
		if r.Code == http.StatusForbidden {
			t.Errorf("the role lacks a right: %s %s", r.Verb, r.URI)
		}
	}
}
