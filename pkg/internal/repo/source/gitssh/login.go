package gitssh

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"

	"github.com/skeema/knownhosts"
	"golang.org/x/crypto/ssh"
)

// Identity is a private key, and the hosts that it may be shown to.
type Identity struct {
	signer ssh.Signer
	hosts  *knownhosts.HostKeyDB
}

// NewIdentity reads a private key and a known_hosts. The passphrase is used only if the key needs one.
func NewIdentity(key []byte, passphrase string, knownHosts []byte) (*Identity, error) {
	signer, _, err := ParseKey(key, passphrase)
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(knownHosts)) == 0 {
		return nil, errors.New("identity needs known_hosts, or any server could pass for the git server\n" +
			"  add what ssh-keyscan HOST prints, once you have checked its fingerprint")
	}
	hosts, err := parseKnownHosts(knownHosts)
	if err != nil {
		return nil, err
	}
	return &Identity{signer, hosts}, nil
}

// ParseKey reads a private key, and reports whether the passphrase was needed to open it.
func ParseKey(key []byte, passphrase string) (signer ssh.Signer, encrypted bool, err error) {
	signer, err = ssh.ParsePrivateKey(key)
	_, encrypted = errors.AsType[*ssh.PassphraseMissingError](err)
	if encrypted {
		if signer, err = ssh.ParsePrivateKeyWithPassphrase(key, []byte(passphrase)); err != nil {
			return nil, true, errors.New("identity is encrypted, and password does not open it\n" +
				"  put the key's passphrase in password")
		}
	}
	if err != nil {
		return nil, false, errors.New("identity is not an SSH private key\n" +
			"  give the key file that has no .pub, in OpenSSH or PEM form")
	}
	return signer, encrypted, nil
}

// parseKnownHosts writes the content to a temporary file, because the library reads only files.
func parseKnownHosts(content []byte) (*knownhosts.HostKeyDB, error) {
	file, err := os.CreateTemp("", "hopwise-hosts-")
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(content)
	if err = errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	hosts, err := knownhosts.NewDB(file.Name())
	if err != nil { // The error's text may quote a private key that was put here by mistake.
		return nil, errors.New("known_hosts has no host's key\n  write lines of HOST TYPE KEY, as ssh-keyscan prints them")
	}
	return hosts, nil
}

// login has all that is needed to log in to one server.
type login struct {
	user, server string
	// knownAs is the server's name in known_hosts.
	knownAs string
	signers []ssh.Signer
	hosts   *knownhosts.HostKeyDB
	// noAccess is the remedy if no key is accepted.
	noAccess string
	// release ends the use of ssh-agent.
	release func()
}

func (i *Identity) login(a Address) *login {
	server := net.JoinHostPort(a.host, cmp.Or(a.port, "22"))
	return &login{
		user: cmp.Or(a.user, "git"), server: server, knownAs: server, signers: []ssh.Signer{i.signer}, hosts: i.hosts, release: func() {},
		noAccess: "give the key " + ssh.FingerprintSHA256(i.signer.PublicKey()) + " read access to the repository",
	}
}

// config asks only for the types of host key that known_hosts lists. Otherwise the server could pick another type.
func (l *login) config() *ssh.ClientConfig {
	return &ssh.ClientConfig{
		User: l.user, Auth: []ssh.AuthMethod{ssh.PublicKeys(l.signers...)},
		HostKeyCallback: l.checkHost, HostKeyAlgorithms: l.hosts.HostKeyAlgorithms(l.knownAs),
	}
}

func (l *login) checkHost(_ string, remote net.Addr, key ssh.PublicKey) error {
	err := l.hosts.HostKeyCallback()(l.knownAs, remote, key)
	name := knownhosts.Normalize(l.knownAs)
	fingerprint := ssh.FingerprintSHA256(key)
	switch {
	case knownhosts.IsHostUnknown(err):
		host, port, _ := net.SplitHostPort(l.server)
		return fmt.Errorf("known_hosts has no key for %s\n"+
			"  if %s is the server's, add what ssh-keyscan -p %s %s prints", name, fingerprint, port, host)
	case knownhosts.IsHostKeyChanged(err):
		return fmt.Errorf("the key of %s is %s, not the one in known_hosts\n"+
			"  someone may be posing as the server; if its key was replaced, update known_hosts", name, fingerprint)
	}
	return err
}

// explain rewords a failed handshake, whose errors have no types.
func (l *login) explain(err error) error {
	switch text := err.Error(); {
	case strings.Contains(text, "unable to authenticate"):
		return fmt.Errorf("the git server accepted no key for the user %s\n  %s", l.user, l.noAccess)
	case strings.Contains(text, "no common algorithm for host key"):
		return fmt.Errorf("%s has no key of a type that known_hosts lists for it\n"+
			"  if its keys were replaced, update known_hosts", knownhosts.Normalize(l.knownAs))
	case strings.Contains(text, "known_hosts"):
		return cmp.Or(errors.Unwrap(err), err)
	}
	return err
}
