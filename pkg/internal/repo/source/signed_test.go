package source

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"hopwise.dev/hopwise/pkg/internal/repo/source/trust"
	"hopwise.dev/hopwise/test/gitserver"
	"hopwise.dev/hopwise/test/programs"
)

func trusting(t *testing.T, file string) func() trust.Keys {
	t.Helper()
	keys, err := trust.Parse(secretData(content{"keys": file}))
	check(t, err)
	return func() trust.Keys { return keys }
}

// forge changes the head's message, and keeps its signature.
func forge(t *testing.T, repo *gitserver.Repo) {
	file := filepath.Join(t.TempDir(), "commit")
	check(t, os.WriteFile(file, []byte(repo.Git("cat-file", "commit", "HEAD")+" of mind\n"), 0o600))
	repo.Git("update-ref", "HEAD", repo.Git("hash-object", "-w", "-t", "commit", file))
}

func TestUntrustedCommitsLeaveTheLastGoodOne(t *testing.T) {
	repo := gitserver.New(t)
	first := string(repo.SignWithSSH())
	repo.Commit(content{"v": "good"})
	keys := trusting(t, first)
	source := open(t, Options{Repo: repo.URL, Trusted: func() trust.Keys { return keys() }})
	good := pull(t, source)
	refused := func(why string) {
		t.Helper()
		_, err := source.Pull(t.Context())
		wantError(t, err, why)
		if !errors.Is(err, trust.ErrUntrusted) {
			t.Errorf("%v is not ErrUntrusted", err)
		}
		wantFile(t, good, "v", "good")
	}
	forge(t, repo)
	refused("does not fit its content")
	repo.StopSigning()
	repo.Commit(content{"v": "unsigned"})
	refused("is not signed")
	second := string(repo.SignWithSSH())
	repo.Commit(content{"v": "second"})
	refused("unknown key SHA256:")

	seen := len(repo.Requests())
	keys = trusting(t, first+second)
	wantFile(t, pull(t, source), "v", "second")
	if requests := repo.Requests()[seen:]; len(requests) != 1 {
		t.Errorf("the refused commit was fetched again: %q", requests)
	}
	keys = trusting(t, "# nobody\n")
	refused("no trusted keys")
}

func TestAllowedSigners(t *testing.T) {
	repo := gitserver.New(t)
	key := strings.TrimSpace(string(repo.SignWithSSH()))
	repo.Commit(content{"v": "1"})
	for line, refusal := range map[string]string{
		"\ufeff# team\r\n\r\n%s me@laptop\r\n":               "",
		"a@example.com,*@example.org %s":                     "",
		`a@example.com namespaces="file,git" %s`:             "",
		`a@example.com valid-after="20200101Z" %s`:           "",
		`a@example.com namespaces="file" %s`:                 "no trusted keys",
		`a@example.com namespaces="*,!git" %s`:               "no trusted keys",
		`a@example.com valid-before="20200101" %s`:           "expired",
		`valid-before="20200101" %s`:                         "expired",
		`a namespaces="git",valid-after="29990101000000" %s`: "not valid yet",
	} {
		err := pullError(t, Options{Repo: repo.Dir, Trusted: trusting(t, fmt.Sprintf(line, key))})
		if (err == nil) != (refusal == "") || !strings.Contains(fmt.Sprint(err), refusal) {
			t.Errorf("%q: got %v, want %q", line, err, refusal)
		}
	}
	for file, want := range map[string]string{
		key + "\nhunter2":                               "keys:2: not a public key",
		"a cert-authority " + key:                       "keys:1: it has an option",
		`a valid-before="soon" ` + key:                  "YYYYMMDD",
		"-----BEGIN PGP PUBLIC KEY BLOCK-----\nhunter2": "keys:1: not an OpenPGP public key",
	} {
		_, err := trust.Parse(secretData(content{"keys": file}))
		wantError(t, err, want)
		if strings.Contains(err.Error(), "hunter2") {
			t.Error(err)
		}
	}
}

func TestOpenPGP(t *testing.T) {
	repo := gitserver.New(t)
	gpg := newGPG(t)
	for _, name := range []string{"a@example.com", "b@example.com"} {
		gpg.run("--passphrase=", "--quick-generate-key", name, "ed25519", "sign")
	}
	repo.Git("config", "gpg.program", gpg.program)
	repo.Git("commit", "--allow-empty", "--message=Change", "--gpg-sign=b@example.com")
	a := gpg.run("--export", "--armor", "a@example.com")
	b := gpg.run("--export", "--armor", "b@example.com")
	for _, file := range []string{a + b, strings.ReplaceAll(b, "\n", "\r\n"), gpg.run("--export")} {
		check(t, pullError(t, Options{Repo: repo.URL, Trusted: trusting(t, file)}))
	}
	wantError(t, pullError(t, Options{Repo: repo.URL, Trusted: trusting(t, a)}), "unknown key "+repo.Git("log", "-1", "--format=%GF")[24:])
	forge(t, repo)
	wantError(t, pullError(t, Options{Repo: repo.URL, Trusted: trusting(t, b)}), "does not fit its content")
}

// gpg is the program, with a keyring of the test's own.
type gpg struct {
	t       *testing.T
	program string
}

func newGPG(t *testing.T) gpg {
	programs.Need(t, "gpg")
	home := t.TempDir()
	g := gpg{t, filepath.Join(home, "gpg.sh")}
	check(t, os.WriteFile(g.program, fmt.Appendf(nil, "#!/bin/sh\nexec gpg --batch --homedir '%s' \"$@\"\n", home), 0o700))
	t.Cleanup(func() { _ = exec.Command("gpgconf", "--homedir", home, "--kill", "gpg-agent").Run() })
	return g
}

func (g gpg) run(args ...string) string {
	out, err := exec.Command(g.program, args...).Output()
	check(g.t, err)
	return string(out)
}
