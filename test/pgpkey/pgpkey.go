// Package pgpkey makes OpenPGP keys that the sops program can encrypt to.
package pgpkey

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
)

// New returns an armored private key, and puts the public one where sops finds it if GNUPGHOME is home.
func New(t testing.TB, home string) (private []byte, fingerprint string) {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	entity, err := openpgp.NewEntity("test", "", "test@example.com", nil)
	check(err)
	var public, armored bytes.Buffer
	encoder, err := armor.Encode(&armored, openpgp.PrivateKeyType, nil)
	check(err)
	check(errors.Join(entity.SerializePrivate(encoder, nil), encoder.Close(), entity.Serialize(&public)))
	check(os.WriteFile(filepath.Join(home, "pubring.gpg"), public.Bytes(), 0o600))
	return armored.Bytes(), fmt.Sprintf("%X", entity.PrimaryKey.Fingerprint)
}
