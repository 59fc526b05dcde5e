package sops

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

// Placeholders returns the content with a made-up value of the right type in place of each encrypted value. A made-up
// text or number changes when its ciphertext changes. A manifest whose kind or apiVersion is encrypted is left out, and
// counted in leftOut.
func (f *File) Placeholders() (plain Plain, leftOut int, err error) {
	roots, leaves := copyWithLeaves(f.roots())
	all := len(roots)
	roots = slices.DeleteFunc(roots, func(root *yaml.Node) bool {
		kind := yamlfile.Field(root, "kind")
		apiVersion := yamlfile.Field(root, "apiVersion")
		isManifest := f.format == structured && kind != nil && apiVersion != nil
		return isManifest && strings.Contains(kind.Value+apiVersion.Value, ValueMark)
	})
	for _, l := range leaves {
		if s, isSealed := parseSealed(l.node.Value); isSealed {
			l.set(placeholder(s), s.kind)
			if s.kind != "bool" {
				plain.Secrets = append(plain.Secrets, placeholder(s))
			}
		}
	}
	plain.Content, err = f.write(roots)
	return plain, all - len(roots), err
}

func placeholder(s sealed) string {
	sum := sha256.Sum256(s.data)
	switch s.kind {
	case "int":
		return strconv.Itoa(1 + int(sum[0]))
	case "float":
		return strconv.Itoa(int(sum[0])) + ".5"
	case "bool":
		return strconv.FormatBool(len(s.data)-tagSize == len("True")) // A ciphertext is as long as its text.
	case "time":
		return "2000-01-01T00:00:00Z"
	}
	return "encrypted" + hex.EncodeToString(sum[:])[:7] // Sixteen such characters are valid as a name, and as base64.
}

var placeholderText = regexp.MustCompile(`encrypted[0-9a-f]{7}`)

// HasPlaceholder reports whether a text has one of the made-up texts of Placeholders in it.
func HasPlaceholder(text string) bool { return placeholderText.MatchString(text) }

// Changed returns the keys whose encrypted values differ from the values in an earlier form of the file. The earlier
// file may be nil.
func (f *File) Changed(earlier *File) (keys []string) {
	was := earlier.ciphertexts()
	is := f.ciphertexts()
	for _, key := range slices.Concat(slices.Collect(maps.Keys(was)), slices.Collect(maps.Keys(is))) {
		if !slices.Equal(was[key], is[key]) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Keys returns the keys whose values are encrypted, in order. A key under another is joined to it by a dot.
func (f *File) Keys() []string { return slices.Sorted(maps.Keys(f.ciphertexts())) }

func (f *File) ciphertexts() map[string][]string {
	if f == nil {
		return nil
	}
	byKey := map[string][]string{}
	_, leaves := copyWithLeaves(f.roots())
	for _, l := range leaves {
		if key := strings.Join(l.path, "."); strings.HasPrefix(l.node.Value, ValueMark) {
			byKey[key] = append(byKey[key], l.node.Value)
		}
	}
	return byKey
}
