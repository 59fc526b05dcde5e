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

// group has the data key, or one share of it, encrypted once for each key of the group.
type group struct {
	Age    []WrappedKey `yaml:"age,omitempty"`
	PGP    []WrappedKey `yaml:"pgp,omitempty"`
	AWS    []WrappedKey `yaml:"kms,omitempty"`
	GCP    []WrappedKey `yaml:"gcp_kms,omitempty"`
	Azure  []WrappedKey `yaml:"azure_kv,omitempty"`
	Vault  []WrappedKey `yaml:"hc_vault,omitempty"`
	Huawei []WrappedKey `yaml:"hckms,omitempty"`
}

func (g group) keys() []WrappedKey {
	return slices.Concat(g.Age, g.PGP, g.AWS, g.GCP, g.Azure, g.Vault, g.Huawei)
}

// WrappedKey is a data key, encrypted for one master key. Only the fields for that master key's provider are set.
type WrappedKey struct {
	Recipient   string `yaml:"recipient,omitempty"`
	Fingerprint string `yaml:"fp,omitempty"`

	AWSARN     string            `yaml:"arn,omitempty"`
	AWSRole    string            `yaml:"role,omitempty"`
	AWSContext map[string]string `yaml:"context,omitempty"`
	AWSProfile string            `yaml:"aws_profile,omitempty"`

	GCPResource string `yaml:"resource_id,omitempty"`

	AzureVault   string `yaml:"vault_url,omitempty"`
	AzureName    string `yaml:"name,omitempty"`
	AzureVersion string `yaml:"version,omitempty"`

	VaultAddress string `yaml:"vault_address,omitempty"`
	VaultEngine  string `yaml:"engine_path,omitempty"`
	VaultKey     string `yaml:"key_name,omitempty"`

	HuaweiKey string `yaml:"key_id,omitempty"`

	Encrypted string `yaml:"enc"`
}

// String names the master key.
func (k WrappedKey) String() string {
	switch {
	case k.AzureVault != "":
		return k.AzureVault + "/keys/" + k.AzureName
	case k.VaultAddress != "":
		return k.VaultAddress + "/v1/" + k.VaultEngine + "/keys/" + k.VaultKey
	}
	return cmp.Or(k.Recipient, k.Fingerprint, k.AWSARN, k.GCPResource, k.HuaweiKey)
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

// NeedsKeyService reports whether no age or OpenPGP key can open the file.
func (f *File) NeedsKeyService() bool {
	return slices.ContainsFunc(f.sections, func(s section) bool { return s.metadata != nil && s.metadata.needsKeyService() })
}

func (m metadata) needsKeyService() bool {
	groups, needed := m.groups()
	for _, g := range groups {
		if len(g.Age)+len(g.PGP) > 0 {
			needed--
		}
	}
	return needed > 0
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
