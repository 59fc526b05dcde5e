package sops

import (
	"crypto/sha256"
	"crypto/sha512"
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
func (f *File) Decrypt(keys Keys) (Plain, error) {
	key, err := f.dataKey(keys)
	if err != nil {
		return Plain{}, err
	}
	var plain Plain
	roots, leaves := f.leaves()
	sum := sha512.New()
	encrypted := f.metadata.encrypted()
	if f.metadata.MACOnlyEncrypted {
		sum.Write(onlyEncryptedSeed[:])
	}
	for _, l := range leaves {
		switch value, _ := l.plain(); {
		case !encrypted(l) && f.metadata.MACOnlyEncrypted, value == "":
		case !encrypted(l):
			sum.Write([]byte(value))
		default:
			value, kind, ok := open(value, key, l.place())
			if !ok {
				return Plain{}, f.errorf("the value of %s cannot be decrypted, so it was edited without sops; "+
					"%s", strings.Join(l.path, "."), restoreRemedy)
			}
			sum.Write([]byte(value))
			l.set(value, kind)
			if kind != "bool" && !namesObject(roots, l) {
				plain.Secrets = append(plain.Secrets, value)
			}
		}
	}
	modified, _ := time.Parse(time.RFC3339, f.metadata.LastModified) // With another time, the MAC does not open.
	if mac, _, ok := open(f.metadata.MAC, key, modified.Format(time.RFC3339)); !ok || mac != fmt.Sprintf("%X", sum.Sum(nil)) {
		return Plain{}, f.errorf("its MAC does not fit its content, so it was edited without sops; %s", restoreRemedy)
	}
	plain.Content, err = f.write(roots)
	return plain, err
}

const restoreRemedy = "restore it from git, and make the change with sops edit"

// namesObject reports whether a leaf is a field that identifies a manifest. Every message about the object must be able
// to show such a field.
func namesObject(roots []*yaml.Node, l leaf) bool {
	return yamlfile.Field(roots[0], "apiVersion") != nil &&
		slices.Contains([]string{"apiVersion:", "kind:", "type:", "metadata:name:", "metadata:namespace:"}, l.place())
}
