package source

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"

	"hopwise.dev/hopwise/test/gitserver"
)

func refused(t *testing.T, options Options, part string) {
	t.Helper()
	snapshot, err := open(t, options).Pull(t.Context())
	if err == nil {
		_, err = fs.ReadFile(snapshot.Files, "v")
	}
	wantError(t, err, part)
}

func TestShortHashesAreAsInGit(t *testing.T) {
	repo := gitserver.New(t)
	first := repo.Commit(content{"v": "1"})
	second := repo.Commit(content{"v": "2"})
	repo.Commit(content{"v": "3"})
	refused(t, Options{Repo: repo.Dir, Ref: first[:1]}, "no branch, tag or commit")
	refused(t, Options{Repo: repo.Dir, Ref: first[:3]}, "no branch, tag or commit")
	repo.Git("branch", second[:6])
	wantFile(t, pull(t, open(t, Options{Repo: repo.Dir, Ref: second[:6] + "~1"})), "v", "2")

	tree := repo.Git("rev-parse", "HEAD^{tree}")
	file := filepath.Join(t.TempDir(), "commit")
	byPrefix := map[string]string{}
	for i := 0; ; i++ {
		commit := fmt.Sprintf("tree %s\nauthor A <a@example.com> 0 +0000\ncommitter A <a@example.com> 0 +0000\n\n%d\n", tree, i)
		hash := plumbing.ComputeHash(plumbing.CommitObject, []byte(commit)).String()
		twin, found := byPrefix[hash[:4]]
		byPrefix[hash[:4]] = commit
		if !found {
			continue
		}
		for _, text := range []string{commit, twin} {
			check(t, os.WriteFile(file, []byte(text), 0o600))
			repo.Git("hash-object", "-w", "-t", "commit", file)
		}
		refused(t, Options{Repo: repo.Dir, Ref: hash[:4]}, "more than one commit")
		wantFile(t, pull(t, open(t, Options{Repo: repo.Dir, Ref: hash[:15]})), "v", "3")
		return
	}
}

func TestPacksOfGitMaintenance(t *testing.T) {
	repo := gitserver.New(t)
	repo.Commit(content{"v": "1"})
	for range 2 { // The first run packs the objects, and the second removes them.
		repo.Git("maintenance", "run", "--task=loose-objects")
	}
	refused(t, Options{Repo: repo.Dir, Commits: true}, "git repack -a -d")
	refused(t, Options{Repo: repo.Dir, Ref: "mian"}, "no branch, tag or commit")
	repo.Git("repack", "-a", "-d")
	wantFile(t, pull(t, open(t, Options{Repo: repo.Dir, Commits: true})), "v", "1")
}

func TestPartialClone(t *testing.T) {
	repo := gitserver.New(t)
	clone := t.TempDir()
	repo.Commit(content{"v": "1"})
	repo.Commit(content{"v": "2"})
	repo.Git("config", "uploadpack.allowFilter", "true")
	repo.Git("clone", "--filter=blob:none", "file://"+repo.Dir, clone)
	wantFile(t, pull(t, open(t, Options{Repo: clone, Commits: true})), "v", "2")
	refused(t, Options{Repo: clone, Ref: "HEAD~1"}, "partial clone")
}

func TestSHA256Repository(t *testing.T) {
	repo := gitserver.New(t)
	check(t, os.RemoveAll(filepath.Join(repo.Dir, ".git")))
	repo.Git("init", "--object-format=sha256")
	repo.Commit(content{"v": "1"})
	for _, where := range []string{repo.Dir, repo.URL} {
		refused(t, Options{Repo: where, Commits: true}, "uses SHA-256")
	}
	wantFile(t, pull(t, open(t, Options{Repo: repo.Dir})), "v", "1")
}

// Only git 2.45 and later can make one, so this is what such a git leaves for older readers to see.
func TestReftableRepository(t *testing.T) {
	repo := gitserver.New(t)
	repo.Commit(content{"v": "1"})
	repo.Write(content{".git/HEAD": "ref: refs/heads/.invalid\n", ".git/config": "[core]\nrepositoryformatversion = 1\n[extensions]\nrefstorage = reftable\n"})
	refused(t, Options{Repo: repo.Dir, Commits: true}, "git refs migrate")
}

func TestSignInPage(t *testing.T) {
	repo := gitserver.New(t)
	for _, redirect := range []bool{false, true} {
		repo.Intercept(func(http.Handler) http.Handler {
			return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if redirect && r.URL.Path != "/signin" {
					http.Redirect(w, r, "/signin", http.StatusFound)
					return
				}
				_, _ = fmt.Fprint(w, "<!DOCTYPE html>\n<p>Sign in")
			})
		})
		refused(t, Options{Repo: repo.URL}, "a user and token")
	}
}
