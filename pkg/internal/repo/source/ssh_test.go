package source

import (
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"hopwise.dev/hopwise/test/gitserver"
)

func using(t *testing.T, data content) func() Credentials {
	t.Helper()
	credentials, err := CredentialsFrom(secretData(data))
	check(t, err)
	return func() Credentials { return credentials }
}

func secretData(data content) map[string][]byte {
	converted := map[string][]byte{}
	for key, value := range data {
		converted[key] = []byte(value)
	}
	return converted
}

// overSSH also shows that known_hosts may have a port, and only one of the server's key types.
func overSSH(t *testing.T, repo *gitserver.Repo, ref string) Options {
	address, identity, hosts := repo.SSH()
	return Options{Repo: address, Ref: ref, Credentials: using(t, content{"identity": string(identity), "known_hosts": string(hosts)})}
}

func pullError(t *testing.T, options Options) error {
	_, err := open(t, options).Pull(t.Context())
	return err
}

func TestSSHFollowsForcePushesAndIdlesCheaply(t *testing.T) {
	repo := gitserver.New(t)
	wantError(t, pullError(t, overSSH(t, repo, "")), "is empty")
	first := repo.Commit(content{"v": "1"})
	repo.Commit(content{"v": "2"})
	source := open(t, overSSH(t, repo, ""))
	wantFile(t, pull(t, source), "v", "2")
	repo.Git("reset", "--hard", first)
	repo.Commit(content{"v": "3"})
	wantFile(t, pull(t, source), "v", "3")
	if fetched := len(source.current.objects.(*spool).index); fetched != 3 {
		t.Errorf("fetched %d objects, want a commit, a tree and a file", fetched)
	}
	seen := len(repo.Requests())
	pull(t, source)
	if len(repo.Requests()) != seen+1 {
		t.Errorf("an idle poll made the sessions %q", repo.Requests()[seen:])
	}
}

func TestSSHRefs(t *testing.T) {
	repo := gitserver.New(t)
	pinned := repo.Commit(content{"v": "pinned"})
	repo.Commit(content{"v": "tagged"})
	repo.Git("tag", "--annotate", "--message=Release", "v1")
	passed := repo.Commit(content{"v": "passed"})
	repo.Commit(content{"v": "head"})
	for ref, want := range map[string]string{pinned: "pinned", "v1": "tagged", "main": "head"} {
		wantFile(t, pull(t, open(t, overSSH(t, repo, ref))), "v", want)
	}
	source := open(t, overSSH(t, repo, ""))
	base, err := source.MergeBase(t.Context(), "v1")
	check(t, err)
	wantFile(t, base, "v", "tagged")
	if _, err := source.history.load(t.Context(), plumbing.NewHash(passed), 1); !errors.Is(err, errMoved) {
		t.Errorf("a head that was pushed over: %v", err)
	}
	wantError(t, pullError(t, overSSH(t, repo, strings.Repeat("1", 40))), "111111111111")
}

func TestSSHRefusals(t *testing.T) {
	repo := gitserver.New(t)
	other := gitserver.New(t)
	repo.Commit(content{"v": "1"})
	address, identity, hosts := repo.SSH()
	_, otherIdentity, otherHosts := other.SSH()
	host, _, _ := strings.Cut(string(hosts), " ")
	_, otherKey, _ := strings.Cut(string(otherHosts), " ")
	for _, c := range []struct{ address, identity, hosts, want string }{
		{address, string(otherIdentity), string(hosts), "accepted no key for the user git"},
		{address, string(identity), string(otherHosts), "known_hosts has no key for " + host},
		{address, string(identity), host + " " + otherKey, "posing as the server"},
		{address + "x", string(identity), string(hosts), "does not appear to be a git repository"},
	} {
		wantError(t, pullError(t, Options{Repo: c.address, Credentials: using(t, content{"identity": c.identity, "known_hosts": c.hosts})}), c.want)
	}
	wantError(t, pullError(t, Options{Repo: address, Credentials: using(t, content{"password": "x"})}), "SSH needs a key")
	if _, err := Open(Options{Repo: strings.Replace(address, "git@", "git:hunter2@", 1)}); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("a password in the URL: %v", err)
	}
}

func TestSSHServerHangs(t *testing.T) {
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer silent.Close()
	options := overSSH(t, gitserver.New(t), "")
	options.Repo = "ssh://git@" + silent.Addr().String() + "/repo.git"
	source := open(t, options)
	source.history.(*remote).listTimeout = 200 * time.Millisecond
	if _, err := source.Pull(t.Context()); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want a timeout", err)
	}
}

func encrypted(t *testing.T, identity []byte, passphrase string) string {
	key, err := ssh.ParseRawPrivateKey(identity)
	check(t, err)
	block, err := ssh.MarshalPrivateKeyWithPassphrase(key, "", []byte(passphrase))
	check(t, err)
	return string(pem.EncodeToMemory(block))
}

func TestSSHKeyWithPassphraseSavedOnWindows(t *testing.T) {
	repo := gitserver.New(t)
	repo.Commit(content{"v": "1"})
	address, identity, hosts := repo.SSH()
	saved := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
	credentials := using(t, content{"identity": saved(encrypted(t, identity, "open sesame")), "password": saved("open sesame\n"), "known_hosts": saved(string(hosts))})
	wantFile(t, pull(t, open(t, Options{Repo: address, Credentials: credentials})), "v", "1")
	repo.Require("open sesame")
	wantError(t, pullError(t, Options{Repo: repo.URL, Credentials: credentials}), "refused access")
}

func TestSSHOnALaptop(t *testing.T) {
	repo := gitserver.New(t)
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("SSH_AUTH_SOCK", "")
	save := func(name, text string) {
		check(t, os.MkdirAll(filepath.Join(home, ".ssh"), 0o700))
		check(t, os.WriteFile(filepath.Join(home, ".ssh", name), []byte(text), 0o600))
	}
	repo.Commit(content{"v": "1"})
	address, identity, hosts := repo.SSH()
	save("config", "GlobalKnownHostsFile none\n")
	wantError(t, pullError(t, Options{Repo: address}), "ssh-keyscan")
	save("known_hosts", string(hosts))
	wantError(t, pullError(t, Options{Repo: address}), "ssh-add")
	save("id_ed25519", string(identity))
	check(t, pullError(t, Options{Repo: address}))

	parsed, _ := url.Parse(address)
	config := fmt.Sprintf("Host work\n HostName 127.0.0.1\n Port %s\n User git\n IdentityFile ~/.ssh/work\n", parsed.Port())
	save("config", config)
	save("work", string(repo.RotateKey()))
	check(t, pullError(t, Options{Repo: "work:repo.git"}))

	identity = repo.RotateKey()
	serveAgent(t, identity)
	check(t, pullError(t, Options{Repo: "git@work:repo.git"}))
	save("config", config+" IdentitiesOnly yes\n")
	wantError(t, pullError(t, Options{Repo: "work:repo.git"}), "accepted no key")
	save("work", encrypted(t, identity, "open sesame"))
	check(t, pullError(t, Options{Repo: "work:repo.git"}))
	save("config", config+" ProxyJump gate\n")
	wantError(t, pullError(t, Options{Repo: "work:repo.git"}), "ProxyJump")
}

func serveAgent(t *testing.T, identity []byte) {
	key, err := ssh.ParseRawPrivateKey(identity)
	check(t, err)
	keys := agent.NewKeyring()
	socket := filepath.Join(t.TempDir(), "s")
	check(t, keys.Add(agent.AddedKey{PrivateKey: key}))
	listener, err := net.Listen("unix", socket)
	check(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	t.Setenv("SSH_AUTH_SOCK", socket)
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() { _ = agent.ServeAgent(keys, conn) }()
		}
	}()
}
