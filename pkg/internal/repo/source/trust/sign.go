package trust

import (
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"
)

// Sign adds a signature to a commit, as git commit -S does with an SSH key.
func Sign(commit *object.Commit, key ssh.Signer) error {
	if key == nil {
		return errors.New("there is no key to sign with")
	}
	payload, err := signedPart(commit)
	if err != nil {
		return err
	}
	signature, err := sshsig.Sign(payload, key, sshsig.HashSHA512, namespace)
	if err != nil {
		return err
	}
	commit.PGPSignature = string(sshsig.Armor(signature))
	return nil
}

// Key is an SSH public key.
type Key struct {
	// Line is the key as ssh-keygen -y prints it, with no comment.
	Line        string
	Fingerprint string
}

// KeyOf describes a key.
func KeyOf(key ssh.PublicKey) Key {
	return Key{strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key))), ssh.FingerprintSHA256(key)}
}

// ParseKey reads a line of a .pub file. It returns the zero Key if the line has no key.
func ParseKey(line string) Key {
	key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(line))
	if err != nil {
		return Key{}
	}
	return KeyOf(key)
}

// SignerOf returns the SSH key that has signed a commit. It returns the zero Key if the commit has no such signature, or
// if its signature does not fit its content.
func SignerOf(commit *object.Commit) Key {
	payload, err := signedPart(commit)
	if err != nil {
		return Key{}
	}
	key, err := sshSigner(payload, commit.PGPSignature)
	if err != nil {
		return Key{}
	}
	return KeyOf(key)
}

// NewIdentity returns a new private key, in the form of an SSH key file.
func NewIdentity() ([]byte, error) {
	_, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	block, err := ssh.MarshalPrivateKey(private, "")
	if err != nil {
		return nil, err
	}
	return pem.EncodeToMemory(block), nil
}
