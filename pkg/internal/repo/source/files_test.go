package source

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"testing/fstest"

	"hopwise.dev/hopwise/test/gitserver"
)

// everyWay reads a folder on disk, in a local commit and in a fetched one.
func everyWay(t *testing.T, repo *gitserver.Repo, path string, test func(*testing.T, *Snapshot)) {
	for name, options := range map[string]Options{
		"disk":   {Repo: repo.Dir, Path: path},
		"local":  {Repo: repo.Dir, Path: path, Commits: true},
		"remote": {Repo: repo.URL, Path: path},
	} {
		t.Run(name, func(t *testing.T) { test(t, pull(t, open(t, options))) })
	}
}

func link(t *testing.T, repo *gitserver.Repo, links content) {
	for name, target := range links {
		check(t, os.Symlink(target, filepath.Join(repo.Dir, name)))
	}
}

func TestFilesAreAFileSystem(t *testing.T) {
	repo := gitserver.New(t)
	repo.Write(content{"deploy/a/b.yaml": "b", "deploy/a.yaml": "", "deploy/a-é x": "c", "shared/deep/s.yaml": "s", "shared/t": "t"})
	link(t, repo, content{"deploy/file": "a/b.yaml", "deploy/folder": "../shared/deep", "deploy/chain": "folder/../t"})
	repo.Commit(nil)
	repo.Git("gc")
	everyWay(t, repo, "deploy", func(t *testing.T, snapshot *Snapshot) {
		var readers sync.WaitGroup
		for range 4 {
			readers.Go(func() {
				if err := fstest.TestFS(snapshot.Files, "a/b.yaml", "a.yaml", "a-é x", "file", "folder/s.yaml", "chain"); err != nil {
					t.Error(err)
				}
			})
		}
		readers.Wait()
		wantFile(t, snapshot, "chain", "t")
	})
}

func TestWhatCannotBeRead(t *testing.T) {
	repo := gitserver.New(t)
	outside := filepath.Join(filepath.Dir(repo.Dir), "outside")
	check(t, os.WriteFile(outside, []byte("private"), 0o600))
	commit := repo.Commit(content{
		"a/ok": "ok", "b/ok": "", "chart.tgz": "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n",
		".gitmodules": "[submodule \"vendor\"]\npath = vendor\nurl = ../vendor\n",
	})
	link(t, repo, content{
		"up": "../outside", "absolute": outside, "broken": "missing", "self": "self", "git": ".git/config", "a/b": "../b", "b/a": "../a",
	})
	check(t, os.Mkdir(filepath.Join(repo.Dir, "vendor"), 0o755))
	repo.Git("update-index", "--add", "--cacheinfo", "160000,"+commit+",vendor")
	repo.Commit(nil)
	everyWay(t, repo, "", func(t *testing.T, snapshot *Snapshot) {
		for name, want := range (content{
			"up": "outside the repository", "absolute": "outside the repository", "broken": "remove the link", "git": "does not exist",
			"self": "loop", "a/b/a": "loop", "chart.tgz": "Git LFS", "vendor": "submodule", "vendor/x": "submodule",
		}) {
			_, err := snapshot.Files.Open(name)
			wantError(t, err, want)
			if errors.Is(err, fs.ErrNotExist) {
				t.Errorf("%s passes for an absent file", name)
			}
		}
		for _, name := range []string{"missing", "a/ok/x", ".git/config"} {
			if _, err := snapshot.Files.Open(name); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("%s: %v", name, err)
			}
		}
		_, err := fs.ReadDir(snapshot.Files, ".")
		check(t, err)
		wantFile(t, snapshot, "a/b/a/ok", "ok")
	})
}

func TestAbsoluteLinkIntoTheFolder(t *testing.T) {
	repo := gitserver.New(t)
	repo.Write(content{"a/b": "b"})
	link(t, repo, content{"a/link": filepath.Join(repo.Dir, "a", "b")})
	wantFile(t, pull(t, open(t, Options{Repo: repo.Dir})), "a/link", "b")
}

func TestContentIDChangesWithWhatIsRead(t *testing.T) {
	repo := gitserver.New(t)
	repo.Write(content{"same/x": "x", "linked/deep/x": "x", "shared/y": "1"})
	link(t, repo, content{"linked/deep/y": "../../shared/y"})
	repo.Commit(nil)
	source := open(t, Options{Repo: repo.URL})
	before := pull(t, source)
	repo.Commit(content{"shared/y": "2"})
	after := pull(t, source)
	id := func(snapshot *Snapshot, name string) string {
		info, err := fs.Stat(snapshot.Files, name)
		check(t, err)
		return info.Sys().(interface{ ContentID() string }).ContentID()
	}
	for name, want := range map[string]bool{"same": false, "linked/deep/x": false, "shared": true, "linked/deep/y": true, "linked": true} {
		if changed := id(before, name) != id(after, name); changed != want {
			t.Errorf("%s changed: %t", name, changed)
		}
	}
	got := id(after, "same")
	want := repo.Git("rev-parse", "HEAD:same")
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
