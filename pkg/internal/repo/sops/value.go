package sops

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// sealed is one encrypted value.
type sealed struct {
	data, nonce []byte
	// kind is str, int, float, bool, bytes or time.
	kind string
}

var sealedForm = regexp.MustCompile(`^ENC\[AES256_GCM,data:([^,]+),iv:([^,]+),tag:([^,]+),type:(str|int|float|bool|bytes|time)\]$`)

// tagSize is how many bytes of a sealed value's data are its tag.
const tagSize = 16

var anySealed = regexp.MustCompile(`ENC\[AES256_GCM,data:[\w+/=]+,iv:[\w+/=]{16,},tag:[\w+/=]{16,},type:\w+\]`)

// HasCiphertext reports whether a text holds a value that SOPS has encrypted.
func HasCiphertext(text []byte) bool {
	return bytes.Contains(text, []byte(ValueMark)) && anySealed.Match(text)
}

func parseSealed(value string) (s sealed, ok bool) {
	match := sealedForm.FindStringSubmatch(value)
	if match == nil {
		return s, false
	}
	var parts [3][]byte
	for i := range parts {
		var err error
		if parts[i], err = base64.StdEncoding.DecodeString(match[i+1]); err != nil {
			return s, false
		}
	}
	return sealed{data: append(parts[0], parts[2]...), nonce: parts[1], kind: match[4]}, true
}

func newGCM(key []byte, nonceSize int) (cipher.AEAD, error) {
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithNonceSize(block, nonceSize)
}

// open decrypts a value. The place is authenticated with the value, so that no value can be moved to another key.
func open(value string, key []byte, place string) (plain, kind string, ok bool) {
	s, ok := parseSealed(value)
	gcm, err := newGCM(key, len(s.nonce))
	if !ok || err != nil {
		return "", "", false
	}
	data, err := gcm.Open(nil, s.nonce, s.data, []byte(place))
	return string(data), s.kind, err == nil
}

func seal(plain, kind string, key []byte, place string) (string, error) {
	nonce := make([]byte, 32)
	_, _ = rand.Read(nonce) // It never fails.
	gcm, err := newGCM(key, len(nonce))
	if err != nil {
		return "", err
	}
	data := gcm.Seal(nil, nonce, []byte(plain), []byte(place))
	encode := base64.StdEncoding.EncodeToString
	return fmt.Sprintf("%sdata:%s,iv:%s,tag:%s,type:%s]",
		ValueMark, encode(data[:len(plain)]), encode(nonce), encode(data[len(plain):]), kind), nil
}

func (l leaf) place() string { return strings.Join(l.path, ":") + ":" }

// set gives the leaf a value, in the form in which SOPS writes a value of that kind.
func (l leaf) set(plain, kind string) {
	switch kind {
	case "str", "bytes":
		*l.node = *text(plain)
	case "bool":
		*l.node = yaml.Node{Kind: yaml.ScalarNode, Value: strings.ToLower(plain)}
	default:
		*l.node = yaml.Node{Kind: yaml.ScalarNode, Value: plain}
	}
}

// plain returns a value that is not encrypted, in the form that SOPS hashes and encrypts.
func (l leaf) plain() (plain, kind string) {
	var value any
	if l.node.Decode(&value) != nil {
		return l.node.Value, "str"
	}
	switch value := value.(type) {
	case bool:
		return map[bool]string{true: "True", false: "False"}[value], "bool"
	case int, int64, uint64:
		return fmt.Sprint(value), "int"
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64), "float"
	case time.Time:
		return value.Format(time.RFC3339Nano), "time"
	}
	return fmt.Sprint(value), "str"
}
