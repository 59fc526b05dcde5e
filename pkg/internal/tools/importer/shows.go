package importer

import (
	"encoding/base64"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/crypto/bcrypt"
)

// If altering a value tells nothing, the value is searched for in the contents of the Secrets.

// shortest is the length below which a text would be found by chance.
const shortest = 4

func showsIn(l leaf, texts []string) bool {
	text := strings.TrimSpace(l.text())
	forms := []string{text, url.QueryEscape(text), base64.StdEncoding.EncodeToString([]byte(l.text()))}
	if decoded, err := base64.StdEncoding.DecodeString(text); err == nil && len(decoded) >= shortest {
		forms = append(forms, string(decoded))
	}
	return len(text) >= shortest && slices.ContainsFunc(texts, func(other string) bool { return containsAny(other, forms) })
}

// overlaps reports whether a value and the texts share a part. So it also finds a value that is a template or a
// manifest, of which only a part is in a Secret.
func overlaps(l leaf, texts []string) bool {
	for _, text := range texts {
		if len(text) >= shortest && containsAny(l.text(), []string{text, base64.StdEncoding.EncodeToString([]byte(text))}) {
			return true
		}
	}
	for _, part := range templateOrLineEnd.Split(l.text(), -1) {
		if showsIn(leaf{value: part}, texts) {
			return true
		}
	}
	return false
}

var (
	templateOrLineEnd = regexp.MustCompile(`(?s)\{\{.*?\}\}|\n`)
	// bcryptHash leaves out costs that would take seconds for each value.
	bcryptHash = regexp.MustCompile(`\$2[aby]\$(0\d|1[0-2])\$[./A-Za-z0-9]{53}`)
)

// isHashedIn reports whether the texts hold a hash of the value, as a chart makes with htpasswd or bcrypt. The salt of
// such a hash is random.
func isHashedIn(l leaf, texts []string) bool {
	return slices.ContainsFunc(bcryptHash.FindAllString(strings.Join(texts, "\n"), -1), func(hash string) bool {
		return bcrypt.CompareHashAndPassword([]byte(hash), []byte(l.text())) == nil
	})
}
