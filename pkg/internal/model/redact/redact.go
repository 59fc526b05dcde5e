// Package redact keeps secret values out of text that comes from elsewhere,
// such as a server's refusal or a Job's log. It is pure.
package redact

import (
	"cmp"
	"encoding/base64"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

const (
	mask = "[redacted]"
	// A value with fewer bytes than shortest is not hidden, as it would be found in any text. A value with fewer bytes
	// than wholeWord is hidden only where it is a word of its own.
	shortest, wholeWord = 3, 8
)

// Secrets is a set of values to hide. The zero value is empty.
type Secrets struct {
	values map[string]bool
	public map[string]bool
	// lengths has the lengths of the values, by the values' first few bytes, so that Hide is no slower with more
	// values.
	lengths map[[shortest]byte][]int
}

// AddObjects adds the data of each Secret. The names of all the objects are taken to be public.
func (s *Secrets) AddObjects(objects []*object.Object) {
	for _, o := range objects {
		s.AddPublic(o.ID.Name, o.ID.Namespace)
		if o.ID.GroupKind() != object.Secret {
			continue
		}
		data, _ := o.Content().Object["data"].(map[string]any)
		for _, value := range data {
			encoded, _ := value.(string)
			plain, _ := base64.StdEncoding.DecodeString(encoded)
			s.add(encoded)
			s.AddValues(string(plain))
		}
	}
}

// AddPublic adds names that are not hidden even if a secret value equals one of them.
func (s *Secrets) AddPublic(names ...string) {
	if s.public == nil {
		s.public = map[string]bool{}
	}
	for _, name := range names {
		s.public[name] = true
	}
}

// AddValues adds each string in a tree of values, as it is and as servers quote it.
func (s *Secrets) AddValues(value any) {
	switch value := value.(type) {
	case map[string]any:
		for _, inner := range value {
			s.AddValues(inner)
		}
	case []any:
		for _, inner := range value {
			s.AddValues(inner)
		}
	case int64:
		if text := strconv.FormatInt(value, 10); len(text) >= 6 {
			s.add(text)
		}
	case string:
		s.add(strings.TrimSpace(value))
		quoted := strconv.Quote(value)
		s.add(quoted[1 : len(quoted)-1])
		s.add(base64.StdEncoding.EncodeToString([]byte(value)))
		for line := range strings.Lines(value) {
			line = strings.TrimSpace(line)
			if len(line) >= 2*wholeWord {
				s.add(line)
			}
		}
	}
}

// AddDerived adds texts that a release has made from secret values. It skips a short text, such as a port, as hiding
// that would garble messages.
func (s *Secrets) AddDerived(texts []string) {
	for _, text := range texts {
		if len(text) >= wholeWord {
			s.add(text)
		}
	}
}

func (s *Secrets) add(value string) {
	if s.values == nil {
		s.values = map[string]bool{}
		s.lengths = map[[shortest]byte][]int{}
	}
	if len(value) < shortest {
		return
	}
	s.values[value] = true
	if start := startOf(value); !slices.Contains(s.lengths[start], len(value)) {
		s.lengths[start] = append(s.lengths[start], len(value))
	}
}

func startOf(text string) [shortest]byte { return [shortest]byte{text[0], text[1], text[2]} }

// within returns the secret values that a text contains, except for public names.
func (s *Secrets) within(text string) []string {
	found := map[string]bool{}
	for rest := text; len(rest) >= shortest && len(s.values) > 0; rest = rest[1:] {
		for _, n := range s.lengths[startOf(rest)] {
			if n <= len(rest) && s.values[rest[:n]] && !s.public[rest[:n]] {
				found[rest[:n]] = true
			}
		}
	}
	return slices.Collect(maps.Keys(found))
}

// Hide returns text with the secret values masked.
func (s *Secrets) Hide(text string) string {
	found := s.within(text)
	slices.SortFunc(found, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	for _, value := range found {
		parts := strings.Split(text, value)
		var hidden strings.Builder
		for i, part := range parts[:len(parts)-1] {
			hidden.WriteString(part)
			if len(value) < wholeWord && touchesWord(part, parts[i+1]) {
				hidden.WriteString(value)
			} else {
				hidden.WriteString(mask)
			}
		}
		text = hidden.String() + parts[len(parts)-1]
	}
	return text
}

// touchesWord reports whether a letter or a digit comes directly before or after the place between two texts.
func touchesWord(before, after string) bool {
	return strings.TrimRightFunc(before, isLetterOrDigit) != before || strings.TrimLeftFunc(after, isLetterOrDigit) != after
}

func isLetterOrDigit(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
