package trust

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"time"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"
)

// namespace keeps a signature that was made for another purpose from being accepted as a commit's signature.
const namespace = "git"

// signer is an SSH key, with the limits of its allowed-signers line.
type signer struct {
	key         ssh.PublicKey
	from, until time.Time
	notForGit   bool
}

// addSSH reads [PRINCIPALS [OPTIONS]] TYPE KEY [COMMENT]. Principals are names for people, and limit nothing.
func (k *Keys) addSSH(place, line string) error {
	key, _, options, _, err := ssh.ParseAuthorizedKey([]byte(line))
	if err != nil {
		key, _, options, _, err = ssh.ParseAuthorizedKey([]byte(line[max(strings.IndexAny(line, " \t"), 0):]))
	} else if first := strings.Join(options, ","); !strings.Contains(first, "=") && !strings.Contains(first, "cert-authority") {
		options = nil // What was parsed as options is the list of principals.
	}
	if err != nil {
		return fmt.Errorf("%s: not a public key\n"+
			"  give a line of a .pub or allowed-signers file, or what gpg --export --armor KEY prints", place)
	}
	s := signer{key: key}
	for _, option := range options {
		if err := s.limit(option); err != nil {
			return fmt.Errorf("%s: %w", place, err)
		}
	}
	if !s.notForGit {
		k.ssh = append(k.ssh, s)
	}
	return nil
}

func (s *signer) limit(option string) (err error) {
	name, value, _ := strings.Cut(option, "=")
	value = strings.Trim(value, `"`)
	switch strings.ToLower(name) {
	case "namespaces":
		s.notForGit = !matchesGit(value)
	case "valid-after":
		s.from, err = parseTime(value)
	case "valid-before":
		s.until, err = parseTime(value)
	default:
		err = errors.New("it has an option other than namespaces, valid-after and valid-before\n" +
			"  take that out; in place of a cert-authority, list the signers' own keys")
	}
	return err
}

func matchesGit(patterns string) (matches bool) {
	for pattern := range strings.SplitSeq(patterns, ",") {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if hit, _ := path.Match(pattern, namespace); hit && negated {
			return false
		} else if hit {
			matches = true
		}
	}
	return matches
}

func parseTime(text string) (time.Time, error) {
	for _, layout := range []string{"20060102", "200601021504", "20060102150405"} {
		if t, err := time.Parse(layout, strings.TrimSuffix(text, "Z")); err == nil {
			return t, nil
		}
	}
	return time.Time{}, errors.New("its time is malformed\n  write YYYYMMDD or YYYYMMDDHHMM[SS], in UTC")
}

// sshSigner returns the key that has made a signature of a payload.
func sshSigner(payload io.Reader, armored string) (ssh.PublicKey, error) {
	signature, err := sshsig.Unarmor([]byte(armored))
	if err != nil || sshsig.Verify(payload, signature, signature.PublicKey, signature.HashAlgorithm, namespace) != nil {
		return nil, errForged
	}
	return signature.PublicKey, nil
}

func (k Keys) verifySSH(payload io.Reader, armored string, now time.Time) error {
	key, err := sshSigner(payload, armored)
	if err != nil {
		return err
	}
	refusal := unknownKeyError
	for _, s := range k.ssh {
		if !bytes.Equal(s.key.Marshal(), key.Marshal()) {
			continue
		}
		expired := !s.until.IsZero() && now.After(s.until)
		if !now.Before(s.from) && !expired {
			return nil
		}
		refusal = keyNotValidError
	}
	return refusal(ssh.FingerprintSHA256(key))
}
