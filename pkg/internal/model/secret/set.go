// Package secret knows what is secret, and where it goes. It is pure.
//
// A Set takes secrets out of a text, however that text escapes them. What a template makes of a secret is found by running
// the template again with the secret altered: whatever then differs is secret too.
package secret

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

const (
	// Mask stands in a text for a secret.
	Mask = "[redacted]"
	// A value with fewer bytes than shortest is not hidden, as it would be found in any text. A value with fewer bytes
	// than wholeWord is hidden only where it is a word of its own.
	shortest, wholeWord = 3, 8
	// shortestDerived is the length below which a text that was made from a secret, such as a port, says little of it.
	shortestDerived = 6
)

// Set is a set of values to hide. The zero value is empty. It is safe for concurrent use.
type Set struct {
	mu     sync.RWMutex
	public map[string]bool
	// forms maps each form of a value to that value.
	forms map[string]string
	// lengths has the lengths of the forms, by their first few bytes, so that Hide is no slower with more values.
	lengths map[string][]int
	// skeletons has the values that are long enough to be told by their letters and digits alone, by the first of those.
	skeletons map[string][]skeleton
}

type skeleton struct{ letters, value string }

// AddObjects adds the data of each Secret. A valid name of any of the objects is public, as whoever lists them sees it.
func (s *Set) AddObjects(objects []*object.Object) {
	for _, o := range objects {
		for _, name := range []string{o.ID.Name, o.ID.Namespace} {
			if validName.MatchString(name) {
				s.AddPublic(name)
			}
		}
		if o.ID.GroupKind() == object.Secret {
			s.AddValues(DataOf(o.Content().Object))
		}
	}
}

var validName = regexp.MustCompile(`^[a-z0-9]([a-z0-9.:-]*[a-z0-9])?$`)

// DataOf returns the decoded data of a Secret, or of each Secret of a list.
func DataOf(content map[string]any) (texts []any) {
	for _, secret := range append(object.Maps(content, "items"), content) {
		data, _ := secret["data"].(map[string]any)
		for _, value := range data {
			texts = append(texts, Decoded(value))
		}
	}
	return texts
}

// Decoded returns the text in a value of a Secret's data. A value that is not base64 is returned as it is.
func Decoded(value any) string {
	encoded, _ := value.(string)
	if plain, err := base64.StdEncoding.DecodeString(encoded); err == nil {
		return string(plain)
	}
	return encoded
}

// AddPublic adds names that are not hidden even if a secret value equals one of them.
func (s *Set) AddPublic(names ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.public == nil {
		s.public = map[string]bool{}
	}
	for _, name := range names {
		s.public[name] = true
	}
}

// AddValues adds each text and number in a tree of values, and each long line of a text.
func (s *Set) AddValues(value any) {
	for _, text := range Texts(value) {
		s.add(text)
		for line := range strings.Lines(text) {
			if line = strings.TrimSpace(line); len(line) >= 2*wholeWord && line != text {
				s.add(line)
			}
		}
	}
}

// AddDerived adds texts that were made from secret values.
func (s *Set) AddDerived(texts []string) {
	for _, text := range texts {
		if len(text) >= shortestDerived {
			s.add(text)
		}
	}
}

func (s *Set) add(text string) {
	value := strings.TrimSpace(text)
	s.mu.Lock()
	defer s.mu.Unlock()
	encoded := base64.StdEncoding.EncodeToString([]byte(text))
	if len(value) < shortest || s.forms[encoded] == value {
		return
	}
	if s.forms == nil {
		s.forms = map[string]string{}
		s.lengths = map[string][]int{}
		s.skeletons = map[string][]skeleton{}
	}
	inJSON, _ := json.Marshal(value) // Any text has a form in JSON.
	inner := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	forms := []string{
		value, encoded, inner(string(inJSON)), inner(strconv.Quote(value)), inner(strconv.QuoteToASCII(value)), url.QueryEscape(value),
	}
	for _, form := range forms {
		s.forms[form] = value
		if start := form[:shortest]; !slices.Contains(s.lengths[start], len(form)) {
			s.lengths[start] = append(s.lengths[start], len(form))
		}
	}
	for _, form := range []string{value, encoded} {
		letters, _ := lettersOf(form)
		if start := letters[:min(len(letters), wholeWord)]; len(start) == wholeWord {
			s.skeletons[start] = append(s.skeletons[start], skeleton{letters, value})
		}
	}
}
