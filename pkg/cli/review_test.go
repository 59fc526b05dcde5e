package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"hopwise.dev/hopwise/test/gitserver"
	"hopwise.dev/hopwise/test/programs"
)

// offlineCommand runs a command that needs no cluster, and holds its error and output against what is wanted.
func offlineCommand(t *testing.T, dir, args string, wantErr error, want string) []byte {
	t.Helper()
	var out bytes.Buffer
	root := newRoot()
	root.SetOut(&out)
	root.SetArgs(append(strings.Fields(args), "--repo", dir))
	if err := root.ExecuteContext(t.Context()); !errors.Is(err, wantErr) || !strings.Contains(out.String(), want) {
		t.Fatalf("%s: want %v and %q, got %v and:\n%s", args, wantErr, want, err, &out)
	}
	return out.Bytes()
}

func TestReviewLintAndGraphInASubfolder(t *testing.T) {
	const manifest = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"
	repo := gitserver.New(t)
	fork := repo.Commit(map[string]string{
		"fleet/releases/shop/1.0.0/a.yaml": manifest, "fleet/releases/shop/2.0.0/a.yaml": manifest,
		"fleet/clusters/a.yaml": "products: {shop: {version: 1.0.0}}",
	})
	repo.Git("checkout", "-b", "trunk")
	repo.Commit(map[string]string{"fleet/clusters/later.yaml": "products: {shop: {version: 1.0.0}}"})
	repo.Git("checkout", "-b", "bump", fork)
	repo.Write(map[string]string{"fleet/clusters/a.yaml": "products: {shop: {version: 2.0.0}}"})

	var got struct{ Groups []map[string]any }
	if err := json.Unmarshal(offlineCommand(t, repo.Dir, "render --path fleet --base trunk -o json", nil, `"reason"`), &got); err != nil || len(got.Groups) != 1 {
		t.Fatalf("want one group, since what trunk did later is not this change: %v, %v", got, err)
	}
	for _, key := range []string{"clusters", "name", "product", "from", "to", "hops", "hazards"} {
		if got.Groups[0][key] == nil {
			t.Errorf("the group has no %s", key)
		}
	}
	offlineCommand(t, repo.Dir, "plan --path fleet --graph", nil, "n0 --> n1")
	offlineCommand(t, repo.Dir, "plan --path fleet --graph dot shop", nil, "n0 -> n1")
	offlineCommand(t, repo.Dir, "lint --path fleet", nil, "0 errors")

	repo.Write(map[string]string{"fleet/releases/shop/2.0.0/release.yaml": "upgradeFrom: '>=1.5'"})
	offlineCommand(t, repo.Dir, "render --path fleet --base trunk -o markdown", exitFailed, "**refused: no-path**")
	offlineCommand(t, repo.Dir, "lint --path fleet -o github", exitFailed, "::error title=path,file=fleet/releases/shop/1.0.0")
}

var workflows = filepath.Join("..", "..", "examples", "ci")

func TestGitHubWorkflowsPassActionlint(t *testing.T) {
	programs.Need(t, "actionlint")
	lint := exec.Command("actionlint", filepath.Join(workflows, "github.yaml"), filepath.Join(workflows, "github-update.yaml"))
	if out, err := lint.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

// TestGitLabJobsAreValidShell also covers the lines that build Hopwise. The tests in test/examples run the update jobs.
func TestGitLabJobsAreValidShell(t *testing.T) {
	for file, name := range map[string]string{"gitlab.yaml": "hopwise", "gitlab-update.yaml": "hopwise-update"} {
		var jobs map[string]struct {
			Before []string `json:"before_script"`
			Script []string
		}
		text, err := os.ReadFile(filepath.Join(workflows, file))
		if err := errors.Join(err, yaml.Unmarshal(text, &jobs)); err != nil || len(jobs[name].Script) == 0 {
			t.Fatalf("%s has no script: %v", file, err)
		}
		script := strings.Join(append(jobs[name].Before, jobs[name].Script...), "\n")
		if out, err := exec.Command("sh", "-n", "-c", script).CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", file, err, out)
		}
	}
}
