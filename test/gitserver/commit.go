package gitserver

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// isolated keeps the user's own git settings out of tests.
var isolated = []string{
	"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
	"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.com",
	"GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.com",
}

// Write puts files, by their slash-separated paths, in the working tree.
func (r *Repo) Write(files map[string]string) {
	r.t.Helper()
	for name, content := range files {
		path := filepath.Join(r.Dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			r.t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			r.t.Fatal(err)
		}
	}
}

// Commit writes files, commits the whole working tree, and returns the hash.
func (r *Repo) Commit(files map[string]string) string {
	r.t.Helper()
	r.Write(files)
	r.Git("add", "--all")
	r.Git("commit", "--allow-empty", "--message=Change")
	return r.Git("rev-parse", "HEAD")
}

// Backdate gives the last commit another time.
func (r *Repo) Backdate(to time.Time) {
	r.t.Helper()
	commit := regexp.MustCompile(`(?m)> \d+ [-+]\d{4}$`).ReplaceAllString(r.Git("cat-file", "commit", "HEAD"), fmt.Sprintf("> %d +0000", to.Unix()))
	file := filepath.Join(r.t.TempDir(), "commit")
	if err := os.WriteFile(file, []byte(commit+"\n"), 0o600); err != nil {
		r.t.Fatal(err)
	}
	r.Git("update-ref", "HEAD", r.Git("hash-object", "-w", "-t", "commit", file))
}

// Git runs git in the working tree and returns its trimmed output.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	return r.run(r.Dir, args...)
}

func (r *Repo) run(dir string, args ...string) string {
	r.t.Helper()
	var stderr strings.Builder
	cmd := exec.Command("git", args...)
	// Not the whole environment: under a git hook, GIT_DIR names the user's repository.
	cmd.Dir = dir
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH")}, isolated...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		r.t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return strings.TrimSpace(string(out))
}
