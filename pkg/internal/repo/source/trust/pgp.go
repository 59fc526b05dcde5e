package trust

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	pgperrors "github.com/ProtonMail/go-crypto/openpgp/errors"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
)

const (
	pgpKeyStart = "-----BEGIN PGP PUBLIC KEY BLOCK-----"
	pgpKeyEnd   = "-----END PGP PUBLIC KEY BLOCK-----"
	// skew is how far ahead the signer's clock may be.
	skew = 5 * time.Minute
)

// isBinary recognises what gpg --export writes without --armor: every packet starts with its top bit set.
func isBinary(content []byte) bool { return len(content) > 0 && content[0]&0x80 != 0 }

func (k *Keys) addPGP(place string, content []byte, read func(io.Reader) (openpgp.EntityList, error)) error {
	keys, err := read(bytes.NewReader(content))
	if err != nil || len(keys) == 0 {
		return fmt.Errorf("%s: not an OpenPGP public key\n  give all that gpg --export --armor KEY prints", place)
	}
	k.pgp = append(k.pgp, keys...)
	return nil
}

func (k Keys) verifyPGP(payload io.Reader, signature string, now time.Time) error {
	config := &packet.Config{Time: func() time.Time { return now.Add(skew) }}
	switch _, err := openpgp.CheckArmoredDetachedSignature(k.pgp, payload, strings.NewReader(signature), config); {
	case err == nil:
		return nil
	case errors.Is(err, pgperrors.ErrUnknownIssuer):
		return unknownKeyError(issuer(signature))
	case errors.Is(err, pgperrors.ErrKeyExpired), errors.Is(err, pgperrors.ErrKeyRevoked), errors.Is(err, pgperrors.ErrSignatureExpired):
		return keyNotValidError(issuer(signature))
	}
	return errForged
}

// issuer returns the ID of the key that a signature claims.
func issuer(signature string) string {
	if block, err := armor.Decode(strings.NewReader(signature)); err == nil {
		first, _ := packet.Read(block.Body)
		if s, ok := first.(*packet.Signature); ok && s.IssuerKeyId != nil {
			return fmt.Sprintf("%016X", *s.IssuerKeyId)
		}
	}
	return "with no ID"
}
