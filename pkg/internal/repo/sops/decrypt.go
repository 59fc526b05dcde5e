package sops

import (
	"crypto/sha256"
	"crypto/sha512"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

// Plain is the decrypted content of a file.
type Plain struct {
	Content []byte
	// Secrets are the values that were encrypted, except booleans and the values that name an object.
	Secrets []string
}

// onlyEncryptedSeed starts the MAC under mac_only_encrypted, so that the setting cannot be turned on afterwards.
var onlyEncryptedSeed = sha256.Sum256([]byte("sops"))

// Decrypt opens the file, and checks its MAC. Its errors name the file, and quote no value.
func (f *File) Decrypt(keys Keys) (plain Plain, err error) {
	var all []*yaml.Node
	for _, s := range f.sections {
		roots, leaves := copyWithLeaves(s.roots)
		all = append(all, roots...)
		if s.metadata == nil {
			continue
		}
		secrets, err := s.metadata.decrypt(keys, roots[0], leaves)
		if err != nil {
			return Plain{}, f.errorf("%v", err)
		}
		plain.Secrets = append(plain.Secrets, secrets...)
	}
	plain.Content, err = f.write(all)
	return plain, err
}

// decrypt decrypts the leaves of one section in place, and returns those that are secret.
func (m metadata) decrypt(keys Keys, first *yaml.Node, leaves []leaf) (secrets []string, err error) {
	key, err := keys.dataKey(m)
	if err != nil {
		return nil, err
	}
	sum := sha512.New()
	encrypted := m.encrypted()
	if m.MACOnlyEncrypted {
		sum.Write(onlyEncryptedSeed[:])
	}
	for _, l := range leaves {
		switch value, _ := l.plain(); {
		case !encrypted(l) && m.MACOnlyEncrypted, value == "":
		case !encrypted(l):
			sum.Write([]byte(value))
		default:
			value, kind, ok := open(value, key, l.place())
			if !ok {
				return nil, fmt.Errorf("the value of %s cannot be decrypted, so it was edited without sops; "+
					"%s", strings.Join(l.path, "."), restoreRemedy)
			}
			sum.Write([]byte(value))
			l.set(value, kind)
			if kind != "bool" && !namesObject(first, l) {
				secrets = append(secrets, value)
			}
		}
	}
	modified, _ := time.Parse(time.RFC3339, m.LastModified) // With another time, the MAC does not open.
	if mac, _, ok := open(m.MAC, key, modified.Format(time.RFC3339)); !ok || mac != fmt.Sprintf("%X", sum.Sum(nil)) {
		return nil, errors.New("its MAC does not fit its content, so it was edited without sops; " +
			"if that edit is yours, accept it with sops --rotate --in-place --ignore-mac, and otherwise restore it from git")
	}
	return secrets, nil
}

const restoreRemedy = "restore it from git, and make the change with sops edit"

// namesObject reports whether a leaf is a field that identifies a manifest. Every message about the object must be able
// to show such a field.
func namesObject(root *yaml.Node, l leaf) bool {
	return yamlfile.Field(root, "apiVersion") != nil &&
		slices.Contains([]string{"apiVersion:", "kind:", "type:", "metadata:name:", "metadata:namespace:"}, l.place())
}
