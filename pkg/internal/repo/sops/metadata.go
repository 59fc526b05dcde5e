package sops

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// metadata is what SOPS keeps under its own key.
type metadata struct {
	group        `yaml:",inline"`
	Groups       []group `yaml:"key_groups,omitempty"`
	Threshold    int     `yaml:"shamir_threshold,omitempty"`
	LastModified string  `yaml:"lastmodified"`
	MAC          string  `yaml:"mac"`

	// At most one of these says which values are encrypted.
	UnencryptedSuffix       string `yaml:"unencrypted_suffix,omitempty"`
	EncryptedSuffix         string `yaml:"encrypted_suffix,omitempty"`
	UnencryptedRegex        string `yaml:"unencrypted_regex,omitempty"`
	EncryptedRegex          string `yaml:"encrypted_regex,omitempty"`
	UnencryptedCommentRegex string `yaml:"unencrypted_comment_regex,omitempty"`
	EncryptedCommentRegex   string `yaml:"encrypted_comment_regex,omitempty"`

	MACOnlyEncrypted bool   `yaml:"mac_only_encrypted,omitempty"`
	Version          string `yaml:"version"`
}

// group has the data key, or one share of it, encrypted once for each key of the group. The entries for a
// cloud KMS are not read.
type group struct {
	Age []wrappedKey `yaml:"age,omitempty"`
	PGP []wrappedKey `yaml:"pgp,omitempty"`
}

type wrappedKey struct {
	Recipient   string `yaml:"recipient,omitempty"`
	Fingerprint string `yaml:"fp,omitempty"`
	Encrypted   string `yaml:"enc"`
}

// groups returns the key groups, and how many of them must be opened.
func (m metadata) groups() ([]group, int) {
	switch {
	case len(m.Groups) == 0:
		return []group{m.group}, 1
	case len(m.Groups) == 1:
		return m.Groups, 1
	}
	return m.Groups, max(cmp.Or(m.Threshold, len(m.Groups)), 2)
}

// Check refuses a file that no age or OpenPGP key can open.
func (f *File) Check() error {
	groups, needed := f.metadata.groups()
	for _, g := range groups {
		if len(g.Age)+len(g.PGP) > 0 {
			needed--
		}
	}
	if needed > 0 {
		return f.errorf(kmsOnly+", and Hopwise uses age and OpenPGP keys; "+
			"add an age recipient, as with: sops rotate --in-place --add-age RECIPIENT %s", f.Name)
	}
	return nil
}

// encrypted returns a function that reports whether SOPS has encrypted a value. If comments choose which values are
// encrypted, the function looks at the form of the value.
func (m metadata) encrypted() func(leaf) bool {
	anyKey := func(pattern string, want bool) func(leaf) bool {
		matcher, err := regexp.Compile(pattern)
		return func(l leaf) bool { return (err == nil && slices.ContainsFunc(l.path, matcher.MatchString)) == want }
	}
	switch {
	case m.UnencryptedCommentRegex+m.EncryptedCommentRegex != "":
		return func(l leaf) bool { return strings.HasPrefix(l.node.Value, ValueMark) }
	case m.EncryptedRegex != "":
		return anyKey(m.EncryptedRegex, true)
	case m.UnencryptedRegex != "":
		return anyKey(m.UnencryptedRegex, false)
	case m.EncryptedSuffix != "":
		return anyKey(regexp.QuoteMeta(m.EncryptedSuffix)+"$", true)
	}
	return anyKey(regexp.QuoteMeta(cmp.Or(m.UnencryptedSuffix, unencryptedSuffix))+"$", false)
}

// unencryptedSuffix is SOPS' default.
const unencryptedSuffix = "_unencrypted"

const kmsOnly = "only a cloud KMS or Vault can open it"

// NeedsRecipient reports whether an error contains the error of Check. It compares text, because rendering may have
// turned the error into text.
func NeedsRecipient(err error) bool { return strings.Contains(err.Error(), kmsOnly) }
