package chart

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	gotemplate "text/template"
	"time"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/secret"
)

// Chance says what a chart's random functions give.
type Chance struct {
	// Seed decides the random texts, so that a second rendering can draw the same.
	Seed []byte
	// Kept maps a text that is drawn to the text to give in its place.
	Kept map[string]string
	// Steady puts a fixed stand-in in place of each random text, certificate, salted hash and time. The output is then
	// only fit to be compared.
	Steady bool
	// StandIns is Steady for all but the random texts.
	StandIns bool
}

// Draw is a text that a chart has drawn at random, or has made of such a text alone.
type Draw struct {
	Text string
	// Plain is set if Text is base64. It is what Text encodes, and holds other draws.
	Plain string
	// Turn is set for a private key, and stands for it in Chance.Kept.
	Turn string
}

// drawer gives a chart its random functions.
type drawer struct {
	Chance
	stream *rand.Rand
	draws  []Draw
	// keys counts the private keys so far.
	keys int
}

const (
	digits  = "0123456789"
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	ascii   = digits + letters + " !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
)

// install replaces Sprig's random functions, and has those that may reshape a random text report it.
func (d *drawer) install(funcs gotemplate.FuncMap) {
	for name, alphabet := range map[string]string{
		"randAlphaNum": digits + letters, "randAlpha": letters, "randNumeric": digits, "randAscii": ascii,
	} {
		funcs[name] = func(count int) string { return d.give(d.pick(count, alphabet)) }
	}
	funcs["randBytes"] = func(count int) string { return d.give(base64.StdEncoding.EncodeToString(d.bytes(count))) }
	funcs["uuidv4"] = func() string {
		b := d.bytes(16)
		b[6] = b[6]&0x0f | 0x40
		b[8] = b[8]&0x3f | 0x80
		return d.give(fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:]))
	}
	funcs["randInt"] = func(low, high int) int {
		drawn := low + d.source().IntN(high-low)
		if kept, err := strconv.Atoi(d.give(strconv.Itoa(drawn))); err == nil {
			return kept
		}
		return drawn
	}
	funcs["shuffle"] = func(text string) string {
		runes := []rune(text)
		d.source().Shuffle(len(runes), reflect.Swapper(runes))
		return d.give(string(runes))
	}
	newKey := funcs["genPrivateKey"].(func(string) string)
	funcs["genPrivateKey"] = func(kind string) string {
		// Go's keys take no seed. So the key of the first rendering is known again by its turn.
		turn := "key " + strconv.Itoa(d.keys)
		d.keys++
		key, isKept := d.Kept[turn]
		if !isKept {
			key = newKey(kind)
		}
		d.draws = append(d.draws, Draw{Text: key, Turn: turn})
		return key
	}
	for _, name := range reshaping {
		d.follow(funcs, name)
	}
	if d.Steady || d.StandIns {
		standIn(funcs)
	}
}

// source returns a generator that is fit for passwords. A steady one starts again for each text, so that no text depends
// on those before it.
func (d *drawer) source() *rand.Rand {
	if d.stream == nil || d.Steady {
		d.stream = rand.New(rand.NewChaCha8(sha256.Sum256(d.Seed)))
	}
	return d.stream
}

func (d *drawer) pick(count int, alphabet string) string {
	if d.Steady && alphabet == ascii { // A stand-in is one word, so that no part of it matches a real draw by chance.
		alphabet = digits + letters
	}
	source := d.source()
	text := make([]byte, max(count, 0))
	for i := range text {
		text[i] = alphabet[source.IntN(len(alphabet))]
	}
	return string(text)
}

func (d *drawer) bytes(count int) []byte {
	source := d.source()
	data := make([]byte, count)
	for i := range data {
		data[i] = byte(source.Uint32())
	}
	return data
}

func (d *drawer) give(text string) string {
	if text != "" {
		d.draws = append(d.draws, Draw{Text: text})
	}
	if kept, isKept := d.Kept[text]; isKept {
		return kept
	}
	return text
}

// reshaping has the functions with which charts make a password out of a random text.
var reshaping = []string{
	"b64enc", "b32enc", "sha1sum", "sha256sum", "sha512sum", "adler32sum", "derivePassword", "lower", "upper", "title", "nospace",
	"trunc", "substr", "replace", "regexReplaceAll", "regexReplaceAllLiteral", "trimAll", "trimSuffix",
}

// follow makes the result of a function a draw, where it is made of draws.
func (d *drawer) follow(funcs gotemplate.FuncMap, name string) {
	original := reflect.ValueOf(funcs[name])
	funcs[name] = reflect.MakeFunc(original.Type(), func(arguments []reflect.Value) []reflect.Value {
		results := original.Call(arguments)
		for _, argument := range arguments {
			if len(d.draws) == 0 || argument.Kind() != reflect.String || argument.String() == results[0].String() {
				continue
			}
			text := argument.String()
			rest := d.without(text)
			switch {
			case rest == text:
			case name == "b64enc":
				d.draws = append(d.draws, Draw{Text: results[0].String(), Plain: text})
			case !strings.ContainsAny(rest, letters):
				return []reflect.Value{reflect.ValueOf(d.give(results[0].String()))}
			}
		}
		return results
	}).Interface()
}

// ShortestDraw is the length below which a text may hold a draw by chance.
const ShortestDraw = 6

// without returns a text without the draws in it.
func (d *drawer) without(text string) string {
	for _, draw := range slices.Backward(d.draws) {
		if text == draw.Text || len(draw.Text) >= ShortestDraw {
			text = strings.ReplaceAll(text, draw.Text, "")
		}
	}
	return text
}

// standIn replaces the functions that no seed decides. Each result still follows from the function's arguments.
func standIn(funcs gotemplate.FuncMap) {
	type certificate struct{ Cert, Key string }
	pem := func(kind string, arguments []any) string {
		return fmt.Sprintf("-----BEGIN %s-----\n%s\n-----END %[1]s-----\n", kind, object.DigestOf(arguments))
	}
	for _, name := range []string{
		"genCA", "genCAWithKey", "genSelfSignedCert", "genSelfSignedCertWithKey", "genSignedCert", "genSignedCertWithKey",
	} {
		funcs[name] = func(arguments ...any) certificate {
			return certificate{pem("CERTIFICATE", arguments), pem("PRIVATE KEY", arguments)}
		}
	}
	funcs["buildCustomCert"] = func(cert, key string) certificate { return certificate{secret.Decoded(cert), secret.Decoded(key)} }
	funcs["genPrivateKey"] = func(kind string) string { return pem("PRIVATE KEY", []any{kind}) }
	funcs["bcrypt"] = func(password string) string { return "$2a$10$" + object.DigestOf(password) }
	funcs["htpasswd"] = func(user, password string) string { return user + ":$2a$10$" + object.DigestOf(password) }
	funcs["encryptAES"] = func(key, text string) string { return object.DigestOf([]string{key, text}) }
	funcs["now"] = func() time.Time { return time.Date(2001, 2, 3, 4, 5, 6, 7, time.UTC) }
}
