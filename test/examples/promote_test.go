package examples

import (
	"strings"
	"testing"

	"hopwise.dev/hopwise/test/gitserver"
	h "hopwise.dev/hopwise/test/internal/harness"
	"hopwise.dev/hopwise/test/internal/rig"
)

func TestPromoteJobs(t *testing.T) {
	var gitlab map[string]struct{ Script []string }
	readJob(t, "gitlab-promote.yaml", &gitlab)
	for name, script := range map[string]string{
		"GitHub": `git clone --quiet "$CI_PROJECT_URL.git" .` + "\n" + githubStep(t, "github-promote.yaml", "Promote"),
		"GitLab": strings.Join(gitlab["hopwise-promote"].Script, "\n"),
	} {
		t.Run(name, func(t *testing.T) { commitsWhatHasSoaked(t, script) })
	}
}

func commitsWhatHasSoaked(t *testing.T, script string) {
	t.Parallel()
	r := rig.New(h.New(t))
	status := gitserver.ForReports(t)
	r.Git.Git("config", "http.receivepack", "true")
	r.Git.Git("config", "receive.denyCurrentBranch", "updateInstead")
	url, identity, hosts := status.SSH()
	r.Kubectl("create", "namespace", r.State)
	r.Kubectl("create", "secret", "generic", "status", "-n", r.State, "--from-literal=identity="+string(identity), "--from-literal=known_hosts="+string(hosts))
	r.Release("shop/1.0.0", "", h.ConfigMap("a", "1"))
	r.Release("shop/2.0.0", "", h.ConfigMap("a", "2"))
	r.Release("shop/3.0.0", "", h.With(h.ConfigMap("a", "3"), "labels: {k: not a label}"))
	r.Write("clusters/test.yaml", "reports: {repo: '"+url+"', secret: status}\nproducts: {shop: {version: 2.0.0, valuesFiles: [../values.yaml]}}")
	r.Write("values.yaml", "color: red")
	r.Write("streams/stable.yaml", "promotion: {from: ../clusters/test.yaml, carry: true}\nproducts: {shop: {version: 1.0.0}}")
	r.Push()
	job := func(status int, subject string) {
		t.Helper()
		out := runScript(t, t.TempDir(), script, status, "REPORTS_SSH_KEY="+string(identity), "REPORTS_KNOWN_HOSTS="+string(hosts),
			"PROMOTE_TOKEN=test", "CI_SERVER_HOST=localhost", "CI_SERVER_URL="+strings.TrimSuffix(r.Git.URL, "/repo.git"),
			"CI_PROJECT_URL="+strings.TrimSuffix(r.Git.URL, ".git"))
		if got := r.Git.Git("log", "-1", "--format=%B"); !strings.Contains(got, subject) {
			t.Fatalf("the last commit is %q, want %q:\n%s", got, subject, out)
		}
	}
	job(0, "Change")
	r.Apply(0)
	r.Exec("sh", "-c", `mkdir "$0/.ssh" && echo "$1" >"$0/.ssh/id_ed25519" && echo "$2" >"$0/.ssh/known_hosts" && HOME=$0 hopwise trust test`,
		t.TempDir(), string(identity), string(hosts)).Want(0)
	r.Push()
	job(0, "Promote shop 2.0.0\n\n- **shop** in streams/stable.yaml: promoted from 1.0.0 to 2.0.0")
	if got := r.Git.Git("show", "HEAD:streams/_carried/stable/shop/values.yaml"); got != "color: red" {
		t.Errorf("the copy has %q", got)
	}
	r.Edit("clusters/test.yaml", "2.0.0", "3.0.0")
	r.Push()
	r.Apply(1)
	job(1, "Change")
}
