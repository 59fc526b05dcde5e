package gitserver

import (
	"crypto"
	"encoding/pem"
	"os"
	"path/filepath"

	"golang.org/x/crypto/ssh"

	"hopwise.dev/hopwise/test/programs"
)

// SignWithSSH has git sign the commits that follow with a new key, and returns its public half.
func (r *Repo) SignWithSSH() (public []byte) {
	r.t.Helper()
	programs.Need(r.t, "ssh-keygen")
	key, signer := r.newKey()
	file := filepath.Join(r.t.TempDir(), "key")
	r.must(os.WriteFile(file, r.encode(key), 0o600))
	r.Git("config", "gpg.format", "ssh")
	r.Git("config", "user.signingKey", file)
	r.Git("config", "commit.gpgSign", "true")
	return ssh.MarshalAuthorizedKey(signer.PublicKey())
}

// StopSigning leaves the commits that follow unsigned.
func (r *Repo) StopSigning() { r.Git("config", "commit.gpgSign", "false") }

func (r *Repo) encode(key crypto.PrivateKey) []byte {
	block, err := ssh.MarshalPrivateKey(key, "")
	r.must(err)
	return pem.EncodeToMemory(block)
}
