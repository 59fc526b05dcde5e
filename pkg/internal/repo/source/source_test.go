package source

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hopwise.dev/hopwise/test/gitserver"
)

type content = map[string]string

func TestRefs(t *testing.T) {
	repo := gitserver.New(t)
	first := repo.Commit(content{"v": "1"})
	repo.Git("tag", "light")
	repo.Git("tag", "-a", "-m", "A release", "v1.0.0+k3s1")
	repo.Commit(content{"v": "2"})
	repo.Git("branch", "team/next")
	repo.Git("branch", first[:6]) // a name that is also a short hash
	repo.Commit(content{"v": "3"})
	repo.Git("tag", "main", first) // The branch of that name comes first.
	bare := filepath.Join(t.TempDir(), "bare")
	repo.Git("clone", "--bare", "--shared", repo.Dir, bare)
	repo.Write(content{"v": "uncommitted"})
	for _, where := range []string{repo.URL, repo.Dir, "file://" + repo.Dir, bare} {
		for ref, want := range (content{
			"": "3", "main": "3", "refs/heads/main": "3", "team/next": "2", first[:6]: "2", "light": "1", "v1.0.0+k3s1": "1", first: "1",
		}) {
			wantFile(t, pull(t, open(t, Options{Repo: where, Ref: ref, Commits: true})), "v", want)
		}
		_, err := open(t, Options{Repo: where, Ref: "mian"}).Pull(t.Context())
		wantError(t, err, `"mian"`)
	}
	wantFile(t, pull(t, open(t, Options{Repo: repo.Dir})), "v", "uncommitted")
	wantFile(t, pull(t, open(t, Options{Repo: repo.Dir, Ref: "HEAD~2"})), "v", "1")
	wantFile(t, pull(t, open(t, Options{Repo: repo.Dir, Ref: first[:10]})), "v", "1")
	_, err := open(t, Options{Repo: repo.Dir, Ref: "main@{1}"}).Pull(t.Context())
	wantError(t, err, "git rev-parse")
}

func TestObjectsComeFromAChainOfAlternates(t *testing.T) {
	repo := gitserver.New(t)
	repo.Commit(content{"v": "1"})
	repo.Git("gc")
	dir := t.TempDir()
	middle := filepath.Join(dir, "middle")
	last := filepath.Join(dir, "last")
	repo.Git("clone", "--bare", "--shared", repo.Dir, middle)
	repo.Git("clone", "--bare", "--shared", middle, last)
	if err := os.WriteFile(filepath.Join(last, "objects/info/alternates"), []byte("# relative\n../../middle/objects\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	repo.Git("--git-dir", last, "fsck")
	wantFile(t, pull(t, open(t, Options{Repo: last, Commits: true})), "v", "1")
}

func TestPullFollowsPushesAndForcePushes(t *testing.T) {
	repo := gitserver.New(t)
	for _, where := range []string{repo.URL, repo.Dir} {
		repo.Commit(content{"v": "0"})
		repo.Commit(content{"v": "1"})
		repo.Git("gc")
		source := open(t, Options{Repo: where, Commits: true})
		before := pull(t, source)
		if pull(t, source) != before {
			t.Error("a new snapshot of the same commit")
		}
		repo.Git("branch", "--force", "kept")
		repo.Git("reset", "--hard", "HEAD~1")
		head := repo.Commit(content{"v": "rewritten"})
		repo.Git("gc")
		after := pull(t, source)
		if after.Commit != head {
			t.Errorf("commit %s, want %s", after.Commit, head)
		}
		wantFile(t, after, "v", "rewritten")
		wantFile(t, before, "v", "1")
	}
}

func TestFindsTheRepositoryAround(t *testing.T) {
	repo := gitserver.New(t)
	repo.Commit(content{"deploy/clusters/a.yaml": "nested", "docs/x": ""})
	t.Chdir(filepath.Join(repo.Dir, "deploy", "clusters"))
	wantFile(t, pull(t, open(t, Options{Ref: "main"})), "clusters/a.yaml", "nested")
	t.Chdir(filepath.Join(repo.Dir, "docs"))
	wantFile(t, pull(t, open(t, Options{Path: "./deploy/"})), "clusters/a.yaml", "nested")

	worktree := filepath.Join(t.TempDir(), "linked")
	repo.Git("worktree", "add", "-b", "side", worktree)
	repo.Commit(content{"deploy/clusters/a.yaml": "moved on"})
	t.Chdir(worktree)
	wantFile(t, pull(t, open(t, Options{Path: "deploy", Commits: true})), "clusters/a.yaml", "nested")

	check(t, os.RemoveAll(filepath.Join(repo.Dir, ".git")))
	t.Chdir(filepath.Join(repo.Dir, "deploy", "clusters"))
	plain := open(t, Options{})
	if snapshot := pull(t, plain); snapshot.Commit != "" || filepath.Base(plain.Dir()) != "deploy" {
		t.Errorf("commit %q in %s", snapshot.Commit, plain.Dir())
	}
	_, err := Open(Options{Commits: true})
	wantError(t, err, "git init")
	t.Chdir(t.TempDir())
	_, err = Open(Options{})
	wantError(t, err, "hopwise init")
}

func TestDirty(t *testing.T) {
	repo := gitserver.New(t)
	source := open(t, Options{Repo: repo.Dir})
	for _, c := range []struct {
		change content
		suffix string
	}{
		{content{"README": "elsewhere"}, ""},
		{content{"clusters/a.yaml": "a"}, ""},
		{content{"clusters/a.yaml": "changed"}, "-dirty"},
		{content{"releases/new/1.0.0/x.yaml": "untracked"}, "-dirty"},
	} {
		head := repo.Commit(content{"clusters/a.yaml": "a"})
		repo.Write(c.change)
		if got := pull(t, source).Commit; got != head+c.suffix {
			t.Errorf("after %v: %s, want %s", c.change, got, head+c.suffix)
		}
	}
}

func TestMergeBase(t *testing.T) {
	repo := gitserver.New(t)
	repo.Commit(content{"v": "older"})
	repo.Commit(content{"v": "base"})
	repo.Git("branch", "change")
	repo.Commit(content{"v": "main"})
	repo.Git("checkout", "change")
	repo.Commit(content{"v": "change", "deploy/new": ""})
	for _, filter := range []string{"false", "true"} {
		repo.Git("config", "uploadpack.allowFilter", filter)
		for _, where := range []string{repo.URL, repo.Dir} {
			base, err := open(t, Options{Repo: where}).MergeBase(t.Context(), "main")
			check(t, err)
			wantFile(t, base, "v", "base")
		}
	}
	base, err := open(t, Options{Repo: repo.Dir, Path: "deploy"}).MergeBase(t.Context(), "main")
	check(t, err)
	if entries, err := fs.ReadDir(base.Files, "."); err != nil || len(entries) > 0 {
		t.Errorf("before the folder was added: %v, %v", entries, err)
	}
	shallow := filepath.Join(t.TempDir(), "shallow")
	repo.Git("clone", "--depth=1", "--no-single-branch", "file://"+repo.Dir, shallow)
	for _, ref := range []string{"origin/main", "never-fetched"} {
		_, err = open(t, Options{Repo: shallow}).MergeBase(t.Context(), ref)
		wantError(t, err, "git fetch --unshallow")
	}
}

func open(t *testing.T, options Options) *Source {
	t.Helper()
	source, err := Open(options)
	check(t, err)
	t.Cleanup(func() { check(t, source.Close()) })
	return source
}

func pull(t *testing.T, source *Source) *Snapshot {
	t.Helper()
	snapshot, err := source.Pull(t.Context())
	check(t, err)
	return snapshot
}

func wantFile(t *testing.T, snapshot *Snapshot, name, want string) {
	t.Helper()
	if got, err := fs.ReadFile(snapshot.Files, name); err != nil || string(got) != want {
		t.Errorf("%s: got %.80q, %v; want %.80q", name, got, err, want)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want an error with %q", err, part)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestOldestFindsTheCommitThatBroughtALine(t *testing.T) {
	repo := gitserver.New(t)
	for n, line := range []string{"yes", "no", "yes", "broken", "yes", "yes", "yes", "yes"} {
		repo.Commit(content{"n": fmt.Sprint(n), "line": line})
	}
	clone := func(depth string) string {
		dir := filepath.Join(t.TempDir(), "shallow")
		repo.Git("clone", "--depth", depth, "file://"+repo.Dir, dir)
		return dir
	}
	hasLine := func(files fs.FS) (has, known bool) {
		line, _ := fs.ReadFile(files, "line")
		return string(line) == "yes", string(line) != "broken"
	}
	for _, where := range []string{repo.URL, repo.Dir, clone("7")} {
		files, release, err := pull(t, open(t, Options{Repo: where})).Oldest(t.Context(), hasLine)
		check(t, err)
		wantFile(t, &Snapshot{Files: files}, "n", "2")
		release()
	}
	_, _, err := pull(t, open(t, Options{Repo: clone("2")})).Oldest(t.Context(), hasLine)
	wantError(t, err, "git fetch --unshallow")
}
