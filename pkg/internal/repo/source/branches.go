package source

import (
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"golang.org/x/crypto/ssh"

	"hopwise.dev/hopwise/pkg/internal/repo/source/gitssh"
	"hopwise.dev/hopwise/pkg/internal/repo/source/trust"
)

// Branches is a repository on a server in which each branch is one commit with one file. It is not safe for concurrent use.
type Branches struct {
	remote *remote
	signer ssh.Signer
	// pushed has the commit that was last pushed to each branch from here.
	pushed map[string]plumbing.Hash
}

// OpenBranches prepares access to a repository, and uses no network. The secret has the keys that CredentialsFrom
// reads. Over HTTPS, its identity is used only for signing, and needs no known_hosts. With a nil secret, SSH uses
// ssh-agent and ~/.ssh.
func OpenBranches(url string, secret map[string][]byte) (*Branches, error) {
	open := httpRemote
	switch scheme, _, _ := strings.Cut(strings.ToLower(url), "://"); {
	case gitssh.Is(url):
		open = sshRemote
	case scheme != "http" && scheme != "https":
		return nil, errors.New("reports.repo is not a git server's URL\n  give USER@HOST:PATH, or an https:// or ssh:// URL")
	}
	b := &Branches{pushed: map[string]plumbing.Hash{}}
	options := Options{Repo: url}
	if secret != nil {
		credentials, err := b.readSecret(secret, gitssh.Is(url))
		if err != nil {
			return nil, err
		}
		options.Credentials = func() Credentials { return credentials }
	}
	var err error
	if b.remote, err = open(options); err != nil {
		return nil, err
	}
	return b, nil
}

func (b *Branches) readSecret(data secretKeys, overSSH bool) (_ Credentials, err error) {
	if data.text("identity") == "" {
		return CredentialsFrom(data)
	}
	var encrypted bool
	if b.signer, encrypted, err = gitssh.ParseKey(data.file("identity"), data.text("password")); err != nil {
		return Credentials{}, err
	}
	if !overSSH {
		data = maps.Clone(data)
		delete(data, "identity")
		if encrypted {
			delete(data, "password") // It is the key's passphrase, which no server may see.
		}
		if data.text("username")+data.text("password")+data.text("bearerToken")+data.text("ca.crt") == "" && !data.namesGitHubApp() {
			return Credentials{}, nil
		}
	}
	return CredentialsFrom(data)
}

// Key returns the key that signs what is pushed. It is zero if there is none yet.
func (b *Branches) Key() trust.Key {
	if b.signer == nil {
		return trust.Key{}
	}
	return trust.KeyOf(b.signer.PublicKey())
}

// SignWith has a private key, in the form of an SSH key file, sign what is pushed. It is never used to log in.
func (b *Branches) SignWith(identity []byte) (err error) {
	b.signer, _, err = gitssh.ParseKey(identity, "")
	return err
}

// Close ends the connections that are kept for the next request.
func (b *Branches) Close() {
	if server := b.remote.http; server != nil && server.transport != nil {
		server.transport.CloseIdleConnections()
	}
}

func (b *Branches) withRepoName(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", b.remote.name, err)
}
