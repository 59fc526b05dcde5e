package install

import (
	"encoding/base64"
	"errors"
	"net/http"
	"strings"
	"testing"

	"hopwise.dev/hopwise/test/gitserver"
	h "hopwise.dev/hopwise/test/internal/harness"
)

const image = "registry.example.com/hopwise"

// bootstrap takes more flags, which win.
func bootstrap(w *h.World, url string, more ...string) h.Result {
	w.T.Helper()
	return w.Run(append([]string{"bootstrap", "--state-namespace", w.State, "--repo", url, "--cluster", "test", "--image", image}, more...)...)
}

func wantPassword(repo *gitserver.Repo, want string) {
	repo.Intercept(func(git http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if user, password, _ := r.BasicAuth(); user != "deploy" || password != want {
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			git.ServeHTTP(w, r)
		})
	})
}

func hasSecret(w *h.World, name, key, want string) {
	w.T.Helper()
	w.Has(h.Secrets, w.State+"/"+name, "data."+key, base64.StdEncoding.EncodeToString([]byte(want)))
}

func TestBootstrapLogsInAsAGitHubApp(t *testing.T) {
	t.Parallel()
	w, repo := served(t)
	app := repo.ServeGitHubApp()
	login := func(id string) []string {
		return []string{
			"--github-app-id", id, "--github-app-installation-id=7", "--github-app-base-url", app.Secret["githubAppBaseURL"],
			"--github-app-key-file", file(w, []byte(app.Secret["githubAppPrivateKey"])),
		}
	}
	bootstrap(w, repo.URL, login("41")...).Want(1, "GitHub answered 401")
	w.Gone(h.Namespaces, "/"+w.State)
	bootstrap(w, repo.URL, login("42")...).Want(0)
	hasSecret(w, "hopwise-git", "githubAppID", "42")
	hasSecret(w, "hopwise-git", "githubAppPrivateKey", app.Secret["githubAppPrivateKey"])
}

func TestBootstrapRefusesBeforeWriting(t *testing.T) {
	t.Parallel()
	w, repo := served(t)
	wantPassword(repo, "s3cret")
	_, _, knownHosts := repo.SSH()
	_, someKey, _ := strings.Cut(string(knownHosts), " ")
	login := func(password string, more ...string) []string {
		return append([]string{"--username=deploy", "--password-file", file(w, []byte(password))}, more...)
	}
	for _, c := range []struct {
		flags []string
		code  int
		want  string
	}{
		{nil, 1, "--identity-file"},
		{login("s3cret-no-more"), 1, repo.URL},
		{login("s3cret", "--cluster=tset"), 1, "tset"},
		{login("s3cret", "--ref=absent"), 1, "absent"},
		{login("s3cret", "--path=elsewhere"), 1, "elsewhere"},
		{login("s3cret", "--trusted-keys-file", file(w, []byte(someKey))), 1, "is not trusted"},
		{login("\n"), 1, "--password-file: the file is empty"},
		{login(strings.Repeat("x", 1<<20+1)), 1, "limit of 1 MiB"},
		{[]string{"--password-file=s3cret"}, 1, "--password-file: no such file"},
		{[]string{"--password-file=-", "--ca-file=-"}, 2, "cannot both read standard input"},
		{[]string{"--repo", strings.Replace(repo.URL, "//", "//deploy:s3cret@", 1)}, 2, "--password-file"},
		{[]string{"--repo", strings.Replace(repo.URL, "//", "//s3cret@", 1), "--print"}, 2, "--password-file"},
		{[]string{"--repo", w.Dir}, 2, "URL"},
		{[]string{"--image", "https://" + image}, 2, "not an image"},
		{[]string{"--state-namespace=Bad", "--print"}, 2, "--state-namespace"},
	} {
		if r := bootstrap(w, repo.URL, c.flags...).Want(c.code, c.want); strings.Contains(r.Out+r.Err, "s3cret") {
			t.Errorf("the password is in: %s%s", r.Out, r.Err)
		}
	}
	w.Gone(h.Namespaces, "/"+w.State)
}

func TestBootstrapCanBeRunAgain(t *testing.T) {
	t.Parallel()
	w, repo := served(t)
	wantPassword(repo, "first")
	bootstrap(w, repo.URL, "--image=never-starts", "--timeout=1s", "--username=deploy", "--password-file", file(w, []byte("\uFEFFfirst\r\n")),
		"--webhook-token-file", file(w, []byte("hook\n"))).Want(1, "is not ready after 1s")
	w.Eventually(func() error {
		said := bootstrap(w, repo.URL, "--image=never-starts", "--timeout=1s").Want(1).Err
		if _, reason, _ := strings.Cut(said, "is not ready after"); !strings.Contains(reason, "ImagePullBackOff") {
			return errors.New(said)
		}
		return nil
	})
	bootstrap(w, repo.URL).Want(0, "the agent is ready", "webhookSecret: hopwise-webhook")
	hasSecret(w, "hopwise-git", "password", "\uFEFFfirst") // The agent passes over the mark.
	before := pods(w)

	wantPassword(repo, "second")
	bootstrap(w, repo.URL).Want(1)
	w.Exec("sh", "-c", `echo second | hopwise bootstrap --password-file - --state-namespace "$1" --repo "$2" --image "$3"`, "sh", w.State, repo.URL, image).Want(0)
	hasSecret(w, "hopwise-git", "password", "second")
	hasSecret(w, "hopwise-webhook", "token", "hook")
	samePods(w, before)

	url, identity, knownHosts := repo.SSH()
	bootstrap(w, url, "--identity-file", file(w, identity)).Want(1, "known_hosts")
	bootstrap(w, url, "--identity-file", file(w, identity), "--known-hosts-file", file(w, knownHosts)).Want(0)
	hasSecret(w, "hopwise-git", "identity", string(identity))
	hasSecret(w, "hopwise-git", "password", "")
}

func TestBootstrapDoesNotWidenANarrowRole(t *testing.T) {
	t.Parallel()
	w, repo := served(t)
	role := "hopwise-agent-" + w.State
	w.Kubectl("create", "clusterrole", role, "--verb=get", "--resource=configmaps")
	bootstrap(w, repo.URL).Want(1, "would give it every right", "kubectl delete clusterrole "+role)
	w.WroteNothing()

	w.Kubectl("delete", "clusterrole", role)
	bootstrap(w, repo.URL).Want(0, "the agent is ready")
}
