package sops

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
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
	// Service, unless nil, asks a key service to decrypt any one of a group's keys.
	Service func([]WrappedKey) ([]byte, error)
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

// dataKey tries its own keys on every group before it asks the key service about any.
func (k Keys) dataKey(m metadata) ([]byte, error) {
	groups, needed := m.groups()
	var shares [][]byte
	var closed []group
	for _, g := range groups {
		if share := k.open(g); share != nil {
			shares = append(shares, share)
		} else {
			closed = append(closed, g)
		}
	}
	var lacking []string
	var failure error
	for _, g := range closed {
		if k.Service != nil && len(shares) < needed {
			share, err := k.Service(g.keys())
			if err == nil {
				shares = append(shares, share)
				continue
			}
			failure = err
		}
		for _, key := range g.keys() {
			lacking = append(lacking, key.String())
		}
	}
	switch names := strings.Join(lacking, ", "); {
	case len(shares) >= needed && len(groups) == 1:
		return shares[0], nil
	case len(shares) >= needed:
		return combine(shares), nil
	case failure != nil:
		return nil, fmt.Errorf("it is encrypted for %.400s, and %w", names, failure)
	case m.needsKeyService():
		return nil, fmt.Errorf("it is encrypted for %.400s, and only a cloud KMS or Vault can open it; "+
			"name a key service in SOPS_KEYSERVICE, as the value sopsImage does for the agent, or add an age recipient", names)
	default:
		return nil, fmt.Errorf("it is encrypted for %.400s, and no such key is at hand; %s", names, k.Remedy)
	}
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
