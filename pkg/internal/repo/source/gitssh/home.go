package gitssh

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kevinburke/ssh_config"
	"github.com/skeema/knownhosts"
	sshagent "github.com/xanzy/ssh-agent"
	"golang.org/x/crypto/ssh"
)

// settings is what ~/.ssh/config says of one host.
type settings struct {
	home, alias string
	config      *ssh_config.Config
}

// homeLogin builds a login from ssh-agent and ~/.ssh, as the ssh program would, but it never asks a question.
func homeLogin(ctx context.Context, a Address) (*login, error) {
	s, err := readSettings(a.host)
	if err != nil {
		return nil, err
	}
	for _, key := range []string{"ProxyJump", "ProxyCommand"} {
		if value := s.get(key); value != "" && value != "none" {
			return nil, fmt.Errorf("~/.ssh/config sets %s for %s, which Hopwise does not follow\n"+
				"  clone the repository, and give its folder", key, a.host)
		}
	}
	l := &login{
		user:   cmp.Or(a.user, s.get("User"), localUser()),
		server: net.JoinHostPort(cmp.Or(s.get("HostName"), a.host), cmp.Or(a.port, s.get("Port"), "22")),
		noAccess: "load a key that may read the repository with ssh-add, or name it as IdentityFile in ~/.ssh/config; " +
			"one with a passphrase needs ssh-add",
	}
	l.knownAs = l.server
	if s.get("HostKeyAlias") != "" {
		l.knownAs = net.JoinHostPort(s.get("HostKeyAlias"), "22")
	}
	if l.hosts, err = knownhosts.NewDB(s.knownHostsFiles()...); err != nil {
		return nil, err
	}
	l.signers, l.release = s.signers(ctx)
	return l, nil
}

func readSettings(alias string) (settings, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return settings{}, err
	}
	name := filepath.Join(home, ".ssh", "config")
	content, err := os.ReadFile(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return settings{}, err
	}
	config, err := ssh_config.DecodeBytes(content)
	if err != nil {
		return settings{}, fmt.Errorf("%s: %w\n  clone the repository, and give its folder", name, err)
	}
	return settings{home, alias, config}, nil
}

func (s settings) get(key string) string {
	value, _ := s.config.Get(s.alias, key) // It fails only on what decoding has refused.
	return s.expand(value)
}

func (s settings) expand(value string) string {
	value = strings.Trim(value, `"`)
	if strings.HasPrefix(value, "~/") {
		value = "%d" + value[1:]
	}
	return strings.NewReplacer("%%", "%", "%d", s.home, "%h", s.alias).Replace(value)
}

func (s settings) knownHostsFiles() (files []string) {
	own, _ := s.config.Get(s.alias, "UserKnownHostsFile")
	global := cmp.Or(s.get("GlobalKnownHostsFile"), "/etc/ssh/ssh_known_hosts")
	for _, name := range strings.Fields(cmp.Or(own, "~/.ssh/known_hosts") + " " + global) {
		if _, err := os.Stat(s.expand(name)); err == nil {
			files = append(files, s.expand(name))
		}
	}
	return files
}

// signers returns the keys to try. The keys that the config names come first, because a server allows only a few tries.
func (s settings) signers(ctx context.Context) ([]ssh.Signer, func()) {
	held, release := agentSigners(ctx)
	named, _ := s.config.GetAll(s.alias, "IdentityFile")
	others := held
	if strings.EqualFold(s.get("IdentitiesOnly"), "yes") {
		others = nil
	}
	if len(named) > 0 {
		return slices.Concat(s.keyFiles(named, held), others), release
	}
	return slices.Concat(others, s.keyFiles([]string{"~/.ssh/id_rsa", "~/.ssh/id_ecdsa", "~/.ssh/id_ed25519"}, held)), release
}

// keyFiles loads the named key files. If a key has a passphrase, or only its public half is named, the key is taken
// from those that ssh-agent holds.
func (s settings) keyFiles(names []string, held []ssh.Signer) (signers []ssh.Signer) {
	for _, name := range names {
		content, _ := os.ReadFile(s.expand(name)) // As in ssh, a key that is not there is skipped.
		signer, err := ssh.ParsePrivateKey(content)
		if err == nil {
			signers = append(signers, signer)
			continue
		}
		public, _, _, _, _ := ssh.ParseAuthorizedKey(content)
		if locked := (*ssh.PassphraseMissingError)(nil); errors.As(err, &locked) {
			public = locked.PublicKey
		}
		if at := slices.IndexFunc(held, func(h ssh.Signer) bool {
			return public != nil && slices.Equal(h.PublicKey().Marshal(), public.Marshal())
		}); at >= 0 {
			signers = append(signers, held[at])
		}
	}
	return signers
}

// agentSigners returns the keys that ssh-agent holds, or no keys if there is no ssh-agent.
func agentSigners(ctx context.Context) (signers []ssh.Signer, release func()) {
	agent, conn, err := sshagent.New()
	if err != nil {
		return nil, func() {}
	}
	release = func() {
		if conn != nil { // Pageant has no connection.
			_ = conn.Close()
		}
	}
	context.AfterFunc(ctx, release)
	signers, _ = agent.Signers()
	return signers, release
}

func localUser() string {
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return "git"
}
