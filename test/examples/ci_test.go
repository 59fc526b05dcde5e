package examples

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"sigs.k8s.io/yaml"

	"hopwise.dev/hopwise/test/gitserver"
	"hopwise.dev/hopwise/test/programs"
)

func readJob(t *testing.T, file string, into any) {
	t.Helper()
	programs.Need(t, "bash", "curl", "jq")
	text, err := os.ReadFile(filepath.Join("..", "..", "examples", "ci", file))
	if err == nil {
		err = yaml.Unmarshal(text, into)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// githubStep returns the script of a workflow's step.
func githubStep(t *testing.T, file, name string) string {
	t.Helper()
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Name, Run string } }
	}
	readJob(t, file, &workflow)
	for _, job := range workflow.Jobs {
		for _, step := range job.Steps {
			if step.Name == name {
				return step.Run
			}
		}
	}
	t.Fatalf("%s has no step %s", file, name)
	return ""
}

// runScript runs one as both forges do, with none of the user's settings, and wants an exit status.
func runScript(t *testing.T, dir, script string, status int, env ...string) string {
	t.Helper()
	cmd := exec.Command("bash", "-eo", "pipefail", "-c", script)
	cmd.Dir = dir
	cmd.Env = append(env, "PATH="+os.Getenv("PATH"), "HOME="+t.TempDir(), "TMPDIR="+t.TempDir(), "GIT_CONFIG_NOSYSTEM=1")
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		t.Fatalf("want the exit status %d, got %v:\n%s", status, err, out)
	}
	return string(out)
}

// forge stands in for the API of merge requests. It knows a fork's request for every branch, which must be passed over.
type forge struct {
	mu               sync.Mutex
	branches, bodies []string
}

func (f *forge) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	var number int
	switch r.Method {
	case http.MethodGet:
		open := []map[string]any{{"iid": 99, "number": 99, "source_project_id": 2, "target_project_id": 1, "isCrossRepository": true}}
		if at := slices.Index(f.branches, r.FormValue("source_branch")); at >= 0 {
			open = append(open, map[string]any{"iid": at + 1, "number": at + 1, "source_project_id": 1, "target_project_id": 1})
		}
		_ = json.NewEncoder(w).Encode(open) // The script fails without it.
	case http.MethodPost:
		f.branches = append(f.branches, r.FormValue("source_branch"))
		f.bodies = append(f.bodies, r.FormValue("description"))
	default:
		if _, err := fmt.Sscan(filepath.Base(r.URL.Path), &number); err != nil || number > len(f.bodies) {
			http.NotFound(w, r)
			return
		}
		f.bodies[number-1] = r.FormValue("description")
	}
}

// has wants a request for each product and no other, whose body starts with the product and its version.
func (f *forge) has(t *testing.T, want ...string) {
	t.Helper()
	f.mu.Lock()
	defer f.mu.Unlock()
	var got []string
	for _, body := range f.bodies {
		title, _, _ := strings.Cut(body, "\n")
		got = append(got, strings.TrimPrefix(title, "## "))
	}
	if !slices.Equal(got, want) {
		t.Fatalf("the open requests are %q, want %q", got, want)
	}
}

// ghForUpdates stands in for the gh program, and passes its calls on to the forge.
const ghForUpdates = `gh() {
  case "$1 $2" in
  "api repos/acme/fleet") echo main ;;
  "pr list") curl -fsS --get --data-urlencode "source_branch=$4" "$FORGE" | jq -r "${@: -1}" ;;
  "pr create") curl -fsS --data-urlencode "source_branch=$4" --data-urlencode "description@${@: -1}" "$FORGE" ;;
  "pr edit") curl -fsS --request PUT --data-urlencode "description@${@: -1}" "$FORGE/$3" ;;
  *) return 1 ;;
  esac
}
`

func TestGitHubUpdateJob(t *testing.T) {
	script := githubStep(t, "github-update.yaml", "Update")
	keepsOneRequestForEachProduct(t, func(fleet, forge string, status int) string {
		return runScript(t, t.TempDir(), "git clone --quiet "+fleet+" .\n"+ghForUpdates+script, status,
			"BUMP=clusters/staging.yaml", "GITHUB_REPOSITORY=acme/fleet", "FORGE="+forge)
	})
}

func TestGitLabUpdateJob(t *testing.T) {
	var jobs map[string]struct{ Script []string }
	readJob(t, "gitlab-update.yaml", &jobs)
	keepsOneRequestForEachProduct(t, func(fleet, forge string, status int) string {
		return runScript(t, t.TempDir(), strings.Join(jobs["hopwise-update"].Script, "\n"), status,
			"BUMP=clusters/staging.yaml", "UPDATE_TOKEN=test", "CI_DEFAULT_BRANCH=main", "CI_PROJECT_ID=1", "CI_API_V4_URL="+forge,
			"CI_SERVER_HOST=localhost", "CI_SERVER_URL="+strings.TrimSuffix(fleet, "/repo.git"), "CI_PROJECT_URL="+strings.TrimSuffix(fleet, ".git"))
	})
}

func keepsOneRequestForEachProduct(t *testing.T, job func(fleet, forge string, status int) string) {
	t.Parallel()
	const manifest = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"
	fleet := gitserver.New(t)
	requests := &forge{}
	server := httptest.NewServer(requests)
	t.Cleanup(server.Close)
	fleet.Git("config", "http.receivepack", "true")
	upstreams := map[string]*gitserver.Repo{"cache": gitserver.New(t), "shop": gitserver.New(t)}
	for name, upstream := range upstreams {
		upstream.Commit(map[string]string{"a.yaml": manifest})
		upstream.Git("tag", "v1.1.0")
		fleet.Write(map[string]string{
			"releases/" + name + "/product.yaml": "upstream: {sources: [{url: '" + upstream.URL + "'}]}",
			"releases/" + name + "/1.0.0/a.yaml": manifest,
		})
	}
	fleet.Commit(map[string]string{"clusters/staging.yaml": "products:\n  cache: {version: 1.0.0}\n  shop: {version: 1.0.0}\n"})
	run := func(status int) string { t.Helper(); return job(fleet.URL, server.URL, status) }
	const branch = "hopwise/update-shop"

	run(0)
	requests.has(t, "cache 1.1.0", "shop 1.1.0")
	if got := fleet.Git("show", branch+":clusters/staging.yaml"); !strings.HasSuffix(got, "cache: {version: 1.0.0}\n  shop: {version: 1.1.0}") {
		t.Fatalf("the branch of shop has:\n%s", got)
	}

	first := fleet.Git("rev-parse", branch)
	fleet.Commit(map[string]string{"README.md": "The default branch moves on."})
	run(0)
	if fleet.Git("rev-parse", branch) != first {
		t.Fatal("the same change was pushed again")
	}

	upstreams["shop"].Git("tag", "v1.2.0")
	upstreams["cache"].Intercept(func(http.Handler) http.Handler { return http.NotFoundHandler() })
	run(1)
	requests.has(t, "cache 1.1.0", "shop 1.2.0")
	fleet.Git("cat-file", "-e", branch+":releases/shop/1.2.0/a.yaml")

	upstreams["cache"].Intercept(nil)
	upstreams["shop"].Git("tag", "v1.3.0")
	fleet.Git("checkout", branch)
	edited := fleet.Commit(map[string]string{"README.md": "A person's commit."})
	fleet.Git("checkout", "main")
	if out := run(0); fleet.Git("rev-parse", branch) != edited || !strings.Contains(out, "left alone") {
		t.Fatalf("a person's commit was not kept:\n%s", out)
	}
}

func TestGitHubReviewEditsOnlyItsOwnComment(t *testing.T) {
	t.Parallel()
	const (
		gh     = `gh() { if [ "$2" = --paginate ]; then jq -r "${@: -1}" <<<"$COMMENTS"; else echo "$4 $5"; fi; }; echo Review >review.md` + "\n"
		others = `{"id": 2, "user": {"login": "github-actions[bot]"}, "body": "Coverage"}, {"id": 3, "user": {"login": "ada"}, "body": "<!-- mark -->"}`
		ours   = `{"id": 1, "user": {"login": "github-actions[bot]"}, "body": "<!-- mark -->\nEarlier"}`
	)
	for comments, want := range map[string]string{
		others:              "POST repos/acme/fleet/issues/7/comments\n",
		ours + "," + others: "PATCH repos/acme/fleet/issues/comments/1\n",
	} {
		got := runScript(t, t.TempDir(), gh+githubStep(t, "github.yaml", "Comment"), 0,
			"COMMENTS=["+comments+"]", "MARKER=<!-- mark -->", "RUNNER_TEMP=.", "NUMBER=7", "GITHUB_REPOSITORY=acme/fleet")
		if got != want {
			t.Errorf("want %q, got %q", want, got)
		}
	}
}
