package install

import (
	"context"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"hopwise.dev/hopwise/pkg/api"
	h "hopwise.dev/hopwise/test/internal/harness"
)

// pods names the agent's that are running.
func pods(w *h.World) (names []string) {
	list, err := w.Resource(h.Pods, w.State).List(context.Background(), metav1.ListOptions{FieldSelector: "status.phase=Running"})
	w.Must(err)
	for _, pod := range list.Items {
		if pod.GetDeletionTimestamp() == nil {
			names = append(names, pod.GetName())
		}
	}
	return names
}

func samePods(w *h.World, before []string) {
	w.T.Helper()
	if now := pods(w); len(now) != 2 || !slices.Equal(now, before) {
		w.T.Fatalf("the running pods were %q, and are %q", before, now)
	}
}

// No container runs in the sandbox, so a process does the work of the pods.
func TestAgentUpgradesItself(t *testing.T) {
	t.Parallel()
	w, repo := served(t)
	version := ownVersion(w)
	deployment := w.State + "/hopwise"
	pinned := image + ":build-7@sha256:" + strings.Repeat("a", 64)
	_, entry, _ := strings.Cut(bootstrap(w, repo.URL, "--image", pinned).Want(0, "add this to clusters/test.yaml").Out, "\n\n")
	before := pods(w)

	w.Copy(top+"/releases/hopwise", "releases/hopwise")
	w.Copy(top+"/releases/hopwise/"+version, "releases/hopwise/98.0.0-never-starts")
	w.Copy(top+"/releases/hopwise/"+version, "releases/hopwise/99.0.0")
	w.Write("clusters/test.yaml", entry)
	w.Agent()
	w.AwaitStatus("hopwise", api.PhaseReady, version)
	w.Has(h.Deployments, deployment, h.Image, pinned)
	samePods(w, before)

	w.Edit("clusters/test.yaml", "version: "+version, "version: 98.0.0-never-starts")
	w.Commit()
	w.AwaitStatus("hopwise", api.PhaseUpgrading, version, "ImagePullBackOff")
	samePods(w, before)

	w.Edit("clusters/test.yaml", "98.0.0-never-starts", "99.0.0")
	w.Commit()
	w.AwaitStatus("hopwise", api.PhaseReady, "99.0.0")
	w.Took("hopwise", "adopt "+version, "upgrade 99.0.0")
	w.Has(h.Deployments, deployment, h.Image, image+":99.0.0")

	// An older bootstrap does not take it back.
	w.Mark()
	bootstrap(w, repo.URL).Want(0, "it manages itself")
	for _, r := range w.Requests() {
		if r.IsWrite() && r.Resource == "deployments" {
			t.Errorf("there was a write: %s", r.URI)
		}
	}
}

func TestBootstrapDoesNotCutOffAnAgentThatManagesItself(t *testing.T) {
	t.Parallel()
	w, repo := served(t)
	wantPassword(repo, "first")
	login := func(password string) []string {
		return []string{"--username=deploy", "--password-file", file(w, []byte(password))}
	}
	_, entry, _ := strings.Cut(bootstrap(w, repo.URL, login("first")...).Want(0).Out, "\n\n")
	w.Copy(top+"/releases/hopwise", "releases/hopwise")
	w.Write("clusters/test.yaml", entry)
	w.Commit()
	w.Apply(0)

	url, identity, knownHosts := repo.SSH()
	bootstrap(w, url, "--identity-file", file(w, identity), "--known-hosts-file", file(w, knownHosts)).
		Want(1, "needs the password in the Secret hopwise-git", "commit the values repo and gitSecret together")
	hasSecret(w, "hopwise-git", "password", "first")
	hasSecret(w, "hopwise-git", "identity", "")

	wantPassword(repo, "second")
	bootstrap(w, repo.URL, login("second")...).Want(0, "it manages itself")
	hasSecret(w, "hopwise-git", "password", "second")
}
