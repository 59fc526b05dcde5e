package secret

import (
	"regexp"
	"slices"
	"strings"
)

// Hide returns text with the set's values masked.
func (s *Set) Hide(text string) string { return Hide(text, s) }

// Hide returns text with the values of all the sets masked. A name that is public in any set stays.
func Hide(text string, sets ...*Set) string {
	var spans []span
	for _, s := range sets {
		spans = append(spans, s.find(text)...)
	}
	spans = slices.DeleteFunc(spans, func(found span) bool {
		return slices.ContainsFunc(sets, func(s *Set) bool { return s.isPublic(found.value) || s.isPublic(text[found.start:found.end]) })
	})
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	var hidden strings.Builder
	end := 0
	for i, found := range spans {
		if i == 0 || found.start > end {
			hidden.WriteString(text[end:found.start] + Mask)
		}
		end = max(end, found.end)
	}
	return hidden.String() + text[end:]
}

// span is a part of a text that shows a value.
type span struct {
	start, end int
	value      string
}

func (s *Set) isPublic(name string) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.public[name]
}

func (s *Set) find(text string) []span {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if len(s.forms) == 0 {
		return nil
	}
	return append(s.findForms(text), s.findSkeletons(text)...)
}

func (s *Set) findForms(text string) (spans []span) {
	for start := 0; start+shortest <= len(text); start++ {
		for _, length := range s.lengths[text[start:start+shortest]] {
			end := start + length
			if end > len(text) {
				continue
			}
			value, found := s.forms[text[start:end]]
			if found && (length >= wholeWord || standsAlone(text, start, end)) {
				spans = append(spans, span{start, end, value})
			}
		}
	}
	return spans
}

// findSkeletons finds a value by its letters and digits. So it finds one that is escaped any number of times, is folded
// over lines, or was cut short.
func (s *Set) findSkeletons(text string) (spans []span) {
	letters, places := lettersOf(text)
	for start := 0; start+wholeWord <= len(letters); start++ {
		for _, known := range s.skeletons[letters[start:start+wholeWord]] {
			length := commonPrefix(letters[start:], known.letters)
			end := places[start+length-1] + 1
			if length == len(known.letters) || cutShort.MatchString(text[end:]) {
				spans = append(spans, span{places[start], end, known.value})
			}
		}
	}
	return spans
}

var cutShort = regexp.MustCompile(`^[^\w\s]{0,4} ?(\.\.\.|…)`)

// The marks of an escape may be escaped in turn.
const (
	percent   = `%(25)*`
	backslash = `(\\|` + percent + `5C)+`
	ampersand = `(&|` + percent + `26|` + backslash + `u0026)(amp` + semicolon + `)*`
	semicolon = `(;|` + percent + `3B)`
)

// escape matches how Go, JSON, CEL, YAML, HTML and URLs write a character that is no letter or digit.
var escape = regexp.MustCompile(`^(` +
	ampersand + `((#|` + percent + `23)\d+|amp|lt|gt|quot|apos)` + semicolon + `|` +
	backslash + `([abfnrtv]|x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8})|` +
	percent + `[[:xdigit:]]{2})`)

// lettersOf returns a text's ASCII letters and digits, but for those of its escapes, and the place of each.
func lettersOf(text string) (string, []int) {
	letters := make([]byte, 0, len(text))
	places := make([]int, 0, len(text))
	for i := 0; i < len(text); i++ {
		if c := text[i]; isLetterOrDigit(c) {
			letters = append(letters, c)
			places = append(places, i)
		} else if c == '\\' || c == '%' || c == '&' {
			i += max(len(escape.FindString(text[i:]))-1, 0)
		}
	}
	return string(letters), places
}

func commonPrefix(a, b string) (length int) {
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return length
}

// standsAlone reports whether no letter or digit comes directly before or after a part of a text.
func standsAlone(text string, start, end int) bool {
	return (start == 0 || !isLetterOrDigit(text[start-1])) && (end == len(text) || !isLetterOrDigit(text[end]))
}

func isLetterOrDigit(c byte) bool {
	return ('0' <= c && c <= '9') || ('a' <= c && c <= 'z') || ('A' <= c && c <= 'Z')
}

// Mentions reports whether a text holds a part, and not only within a longer word.
func Mentions(text, part string) bool {
	for from := 0; part != ""; {
		at := strings.Index(text[from:], part)
		if at < 0 {
			return false
		}
		if standsAlone(text, from+at, from+at+len(part)) {
			return true
		}
		from += at + 1
	}
	return false
}
