package source

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"hopwise.dev/hopwise/pkg/internal/repo/source/trust"
	"hopwise.dev/hopwise/test/gitserver"
)

func openBranches(t *testing.T, url string, secret map[string][]byte) *Branches {
	t.Helper()
	b, err := OpenBranches(url, secret)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(b.Close)
	if b.signer == nil {
		identity, err := trust.NewIdentity()
		if err := errors.Join(err, b.SignWith(identity)); err != nil {
			t.Fatal(err)
		}
	}
	return b
}

func replace(t *testing.T, b *Branches, branch, content string) error {
	return b.Replace(t.Context(), Replacement{Branch: branch, File: "f", Content: []byte(content), Time: time.Now()})
}

func readTip(t *testing.T, b *Branches, branch string) (string, trust.Key, error) {
	t.Helper()
	tips, err := b.Tips(t.Context(), []string{"a", "b", branch})
	if err != nil {
		t.Fatal(err)
	}
	defer tips.Close()
	content, key, err := tips.Read(branch, "f", 10)
	return string(content), key, err
}

func TestBranchesAreReplacedAndSigned(t *testing.T) {
	for _, protocol := range []string{"https", "ssh"} {
		t.Run(protocol, func(t *testing.T) {
			git := gitserver.ForReports(t)
			url, identity, hosts := git.SSH()
			secret := map[string][]byte{"identity": identity, "known_hosts": hosts}
			if protocol == "https" {
				git.Require("hunter2")
				secret = map[string][]byte{"identity": identity, "password": []byte("hunter2")}
				url, secret["ca.crt"] = git.HTTPS()
			}
			b := openBranches(t, url, secret)
			if _, _, err := readTip(t, b, "a"); !errors.Is(err, ErrNoBranch) || b.CanPush(t.Context()) != nil {
				t.Fatalf("an empty repository gives %v, and %v", err, b.CanPush(t.Context()))
			}
			err := errors.Join(replace(t, b, "a", "1"), replace(t, b, "a", "2"), replace(t, openBranches(t, url, secret), "a", "3"),
				replace(t, b, "a", "4"), replace(t, b, "b", "above the limit"))
			if err != nil {
				t.Fatal(err)
			}
			public := ssh.MarshalAuthorizedKey(b.signer.PublicKey())
			signers := filepath.Join(t.TempDir(), "signers")
			if err := os.WriteFile(signers, append([]byte("* "), public...), 0o600); err != nil {
				t.Fatal(err)
			}
			git.Git("-c", "gpg.ssh.allowedSignersFile="+signers, "verify-commit", "a")
			git.Git("fsck", "--strict")
			if got, key, err := readTip(t, b, "a"); got != "4" || key != trust.ParseKey(string(public)) || key.Line == "" {
				t.Errorf("got %q, %v", got, err)
			}
			if _, _, err := readTip(t, b, "b"); err == nil || !strings.Contains(err.Error(), "too large") {
				t.Errorf("got %v", err)
			}
			git.Git("gc", "--quiet", "--prune=now")
			if got := git.Git("count-objects", "-v"); !strings.Contains(got, "in-pack: 6\n") {
				t.Errorf("two branches are to leave six objects:\n%s", got)
			}
		})
	}
}

func TestALaterPushListsNoBranches(t *testing.T) {
	git := gitserver.ForReports(t)
	b := openBranches(t, git.URL, nil)
	if err := errors.Join(replace(t, b, "a", "1"), replace(t, b, "a", "2")); err != nil {
		t.Fatal(err)
	}
	want := []string{"GET /repo.git/info/refs", "POST /repo.git/git-receive-pack", "POST /repo.git/git-receive-pack"}
	if got := git.Requests(); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

// In a large fleet, some cluster always pushes between a reader's two requests.
func TestTipsAreReadWhileBranchesAreReplaced(t *testing.T) {
	git := gitserver.ForReports(t)
	writer := openBranches(t, git.URL, nil)
	content := "x"
	if err := errors.Join(replace(t, writer, "a", content), replace(t, writer, "b", "still")); err != nil {
		t.Fatal(err)
	}
	git.Intercept(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path, "/git-upload-pack") {
				content += "x"
				if err := replace(t, writer, "a", content); err != nil {
					t.Error(err)
				}
			}
			next.ServeHTTP(w, r)
		})
	})
	if got, _, err := readTip(t, openBranches(t, git.URL, nil), "a"); got != "x" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAFailedPushSaysWhatToDo(t *testing.T) {
	git := gitserver.ForReports(t)
	b := openBranches(t, git.URL, map[string][]byte{"password": []byte("hunter2")})
	says := func(err error, want string) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	git.Git("config", "receive.denyNonFastForwards", "true")
	says(errors.Join(replace(t, b, "a", "1"), replace(t, b, "a", "2")), "force-push to it")
	git.Require("another")
	says(replace(t, b, "a", "3"), "may write to the repository")

	url, identity, hosts := git.SSH()
	b = openBranches(t, url, map[string][]byte{"identity": identity, "known_hosts": hosts})
	says(replace(t, b, "a", "4"), "force-push to it")
	git.RotateKey()
	says(replace(t, b, "a", "5"), "write access")
	_, err := OpenBranches("../status", nil)
	says(err, "not a git server's URL")
}
