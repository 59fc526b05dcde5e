package sops

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"filippo.io/age"
	"filippo.io/age/agessh"
	agearmor "filippo.io/age/armor"
	"github.com/ProtonMail/go-crypto/openpgp"
	pgparmor "github.com/ProtonMail/go-crypto/openpgp/armor"

	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

// Keys are private keys. The zero value has none.
type Keys struct {
	age []age.Identity
	pgp openpgp.EntityList
	// Remedy says where to put a key that is missing.
	Remedy string
}

// String keeps the keys out of anything that prints them by mistake.
func (Keys) String() string { return "keys" }

// The suffixes of the names of key files. They are the same as in Flux.
const (
	AgeSuffix = ".agekey"
	PGPSuffix = ".asc"
)

// Add reads a file of keys, whose type it takes from the suffix of name. It skips a file with any other suffix. Its
// error quotes nothing from the file.
func (k *Keys) Add(name string, data []byte) error {
	if text, err := yamlfile.Text(data); err == nil {
		data = text
	}
	switch {
	case strings.HasSuffix(name, AgeSuffix):
		if identity, err := agessh.ParseIdentity(data); err == nil {
			k.age = append(k.age, identity)
			return nil
		}
		identities, err := age.ParseIdentities(bytes.NewReader(outerSpace.ReplaceAll(data, nil)))
		k.age = append(k.age, identities...)
		if err != nil {
			return errors.New("it is not what age-keygen writes: lines that start with AGE-SECRET-KEY-")
		}
	case strings.HasSuffix(name, PGPSuffix):
		entities, err := openpgp.ReadArmoredKeyRing(bytes.NewReader(data))
		k.pgp = append(k.pgp, entities...)
		if err != nil || len(entities.DecryptionKeys()) == 0 {
			return errors.New("it is not what gpg --export-secret-keys --armor prints for a key that can decrypt")
		}
		if entities.DecryptionKeys()[0].PrivateKey.Encrypted {
			return errors.New("it has a passphrase, and Hopwise cannot ask for one")
		}
	}
	return nil
}

var outerSpace = regexp.MustCompile(`(?m)^[ \t]+|[ \t]+$`)

// maxWrappedKey is far above the size of a data key, or of a share of a data key.
const maxWrappedKey = 1 << 10

func (f *File) dataKey(keys Keys) ([]byte, error) {
	if err := f.Check(); err != nil {
		return nil, err
	}
	groups, needed := f.metadata.groups()
	var shares [][]byte
	var lacking []string
	for _, g := range groups {
		if share := keys.open(g); share != nil {
			shares = append(shares, share)
			continue
		}
		for _, key := range slices.Concat(g.Age, g.PGP) {
			lacking = append(lacking, cmp.Or(key.Recipient, key.Fingerprint))
		}
	}
	switch {
	case len(shares) < needed:
		return nil, f.errorf("it is encrypted for %.400s, and no such key is at hand; %s", strings.Join(lacking, ", "), keys.Remedy)
	case len(groups) == 1:
		return shares[0], nil
	}
	return combine(shares), nil
}

// open decrypts a group's data key, or its share of the data key. It returns nil if none of the keys is in the group.
func (k Keys) open(g group) []byte {
	for _, wrapped := range g.Age {
		if plain, err := age.Decrypt(agearmor.NewReader(strings.NewReader(wrapped.Encrypted)), k.age...); err == nil {
			if share, err := io.ReadAll(io.LimitReader(plain, maxWrappedKey)); err == nil {
				return share
			}
		}
	}
	for _, wrapped := range g.PGP {
		block, err := pgparmor.Decode(strings.NewReader(wrapped.Encrypted))
		if err != nil {
			continue
		}
		if message, err := openpgp.ReadMessage(block.Body, k.pgp, nil, nil); err == nil {
			if share, err := io.ReadAll(io.LimitReader(message.UnverifiedBody, maxWrappedKey)); err == nil {
				return share
			}
		}
	}
	return nil
}
