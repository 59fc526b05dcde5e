// Package trust checks a commit's signature against a set of SSH and OpenPGP keys. It is pure.
package trust

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// ErrUntrusted is wrapped by the error for a commit that no trusted key has signed.
var ErrUntrusted = errors.New("is not trusted")

// Keys are public keys. The zero value trusts nothing.
type Keys struct {
	ssh []signer
	pgp openpgp.EntityList
}

// Parse reads files of SSH public keys, allowed-signers lines and OpenPGP public keys. Its errors never quote the
// content, which may be a private key.
func Parse(files map[string][]byte) (Keys, error) {
	var k Keys
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := k.add(name, bytes.TrimPrefix(files[name], []byte("\ufeff"))); err != nil {
			return Keys{}, err
		}
	}
	return k, nil
}

func (k *Keys) add(name string, content []byte) error {
	if isBinary(content) {
		return k.addPGP(name, content, openpgp.ReadKeyRing)
	}
	lines := strings.Split(string(content), "\n")
	for i := 0; i < len(lines); i++ {
		var err error
		line := strings.TrimSpace(lines[i])
		place := fmt.Sprintf("%s:%d", name, i+1)
		switch {
		case line == "", line[0] == '#':
		case line == pgpKeyStart:
			end := i + max(slices.IndexFunc(lines[i:], func(l string) bool { return strings.TrimSpace(l) == pgpKeyEnd }), 0)
			err = k.addPGP(place, []byte(strings.Join(lines[i:end+1], "\n")), openpgp.ReadArmoredKeyRing)
			i = end
		default:
			err = k.addSSH(place, line)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Verify returns nil if one of the keys, valid at the time now, has signed the commit.
func (k Keys) Verify(commit *object.Commit, now time.Time) error {
	if err := k.verify(commit, now); err != nil {
		return fmt.Errorf("commit %.12s %w: %w", commit.Hash, ErrUntrusted, err)
	}
	return nil
}

func (k Keys) verify(commit *object.Commit, now time.Time) error {
	payload, err := signedPart(commit)
	switch signature := commit.PGPSignature; {
	case err != nil:
		return err
	case len(k.ssh)+len(k.pgp) == 0:
		return errors.New("there are no trusted keys\n  add the public keys of those who may deploy")
	case signature == "":
		return errors.New("it is not signed\n  push a commit that a trusted key has signed, as with git commit -S")
	case strings.Count(signature, "-----BEGIN ") > 1:
		return errForged
	case strings.HasPrefix(signature, "-----BEGIN SSH SIGNATURE-----"):
		return k.verifySSH(payload, signature, now)
	case strings.HasPrefix(signature, "-----BEGIN PGP SIGNATURE-----"):
		return k.verifyPGP(payload, signature, now)
	}
	return errors.New("its signature is neither SSH nor OpenPGP\n  sign with one of those")
}

var errForged = errors.New("its signature does not fit its content\n" +
	"  find out who changed it, and push a commit that is signed anew")

func unknownKeyError(key string) error {
	return fmt.Errorf("it is signed by the unknown key %s\n  sign with a trusted key, or add this one to them", key)
}

func keyNotValidError(key string) error {
	return fmt.Errorf("it is signed by the key %s, which is expired, revoked or not valid yet\n"+
		"  renew that among the trusted keys, or sign with another", key)
}

func signedPart(commit *object.Commit) (io.Reader, error) {
	payload := &plumbing.MemoryObject{}
	if err := commit.EncodeWithoutSignature(payload); err != nil {
		return nil, err
	}
	return payload.Reader()
}
