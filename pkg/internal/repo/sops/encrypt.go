package sops

import (
	"crypto/rand"
	"crypto/sha512"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"filippo.io/age"
	"filippo.io/age/agessh"
	agearmor "filippo.io/age/armor"
	"go.yaml.in/yaml/v3"
)

// writtenAs is the oldest version of SOPS that reads all that Encrypt writes.
const writtenAs = "3.7.0"

// CheckRecipient refuses text that is not an age or SSH public key. Its error does not quote the text,
// which may be a private key.
func CheckRecipient(text string) error {
	_, err := parseRecipient(text)
	return err
}

func parseRecipient(text string) (age.Recipient, error) {
	if recipient, err := agessh.ParseRecipient(text); err == nil {
		return recipient, nil
	}
	recipients, err := age.ParseRecipients(strings.NewReader(text))
	if err != nil || len(recipients) != 1 {
		return nil, errors.New("it is not an age recipient; give what age-keygen -y prints, which starts with age1")
	}
	return recipients[0], nil
}

// NewKey returns an age identity, as a key file has it, and its recipient.
func NewKey() (identity, recipient string, err error) {
	key, err := age.GenerateX25519Identity()
	if err != nil {
		return "", "", err
	}
	return key.String(), key.Recipient().String(), nil
}

// Encrypt returns values as a YAML file that any of the recipients can open, with every value encrypted.
func Encrypt(values map[string]any, recipients []string, now time.Time) ([]byte, error) {
	if _, taken := values[metadataKey]; taken {
		return nil, errors.New("the values have a key named sops, which SOPS keeps for itself")
	}
	key := make([]byte, 32)
	sum := sha512.New()
	_, _ = rand.Read(key) // It never fails.
	m := metadata{LastModified: now.UTC().Format(time.RFC3339), EncryptedRegex: ".*", Version: writtenAs}
	var errs []error
	for _, recipient := range recipients {
		wrapped, err := wrap(key, recipient)
		m.Age = append(m.Age, WrappedKey{Recipient: recipient, Encrypted: wrapped})
		errs = append(errs, err)
	}
	roots, leaves := copyWithLeaves([]*yaml.Node{nodeOf(values)})
	for _, l := range leaves {
		if plain, kind := l.plain(); plain != "" {
			sum.Write([]byte(plain))
			value, err := seal(plain, kind, key, l.place())
			*l.node = yaml.Node{Kind: yaml.ScalarNode, Value: value}
			errs = append(errs, err)
		}
	}
	mac, macErr := seal(fmt.Sprintf("%X", sum.Sum(nil)), "str", key, m.LastModified)
	m.MAC = mac
	content, contentErr := yaml.Marshal(roots[0])
	trailer, trailerErr := yaml.Marshal(map[string]metadata{metadataKey: m})
	return append(content, trailer...), errors.Join(append(errs, macErr, contentErr, trailerErr)...)
}

// nodeOf converts a JSON value. The encoder's own conversion fails for some texts of several lines.
func nodeOf(value any) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(value)}
	switch value := value.(type) {
	case nil:
		n.Value = "null"
	case string:
		return text(value)
	case []any:
		n = &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range value {
			n.Content = append(n.Content, nodeOf(item))
		}
	case map[string]any:
		n = &yaml.Node{Kind: yaml.MappingNode}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			name := text(key)
			if plainKey.MatchString(key) {
				name.Style = 0
			}
			n.Content = append(n.Content, name, nodeOf(value[key]))
		}
	}
	return n
}

// plainKey matches a key that needs no quotes. YAML 1.1 reads some short words as booleans.
var plainKey = regexp.MustCompile(`^[a-zA-Z][\w./-]{3,}$`)

func wrap(key []byte, text string) (string, error) {
	recipient, err := parseRecipient(text)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	armored := agearmor.NewWriter(&out)
	w, err := age.Encrypt(armored, recipient)
	if err == nil {
		_, err = w.Write(key)
		err = errors.Join(err, w.Close(), armored.Close())
	}
	return out.String(), err
}
