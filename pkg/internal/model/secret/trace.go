package secret

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/util/sets"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// Texts returns the texts and numbers in a tree of values.
func Texts(value any) (texts []string) {
	switch value := value.(type) {
	case nil, bool:
	case map[string]any:
		for _, item := range value {
			texts = append(texts, Texts(item)...)
		}
	case []any:
		for _, item := range value {
			texts = append(texts, Texts(item)...)
		}
	default:
		texts = []string{fmt.Sprint(value)}
	}
	return texts
}

// Keys returns the keys of the maps in a tree of values.
func Keys(value any) (keys []string) {
	fields, _ := value.(map[string]any)
	for key, item := range fields {
		keys = append(append(keys, key), Keys(item)...)
	}
	items, _ := value.([]any)
	for _, item := range items {
		keys = append(keys, Keys(item)...)
	}
	return keys
}

// Alter returns a copy of a tree of values, in which each key, text and number that is picked is another. A text keeps its
// length and its punctuation, which templates may rely on.
func Alter(value any, pickKey, pick func(text string) bool) any {
	switch value := value.(type) {
	case map[string]any:
		altered := make(map[string]any, len(value))
		for key, item := range value {
			if pickKey(key) {
				key = alterText(key)
			}
			altered[key] = Alter(item, pickKey, pick)
		}
		return altered
	case []any:
		altered := make([]any, len(value))
		for i, item := range value {
			altered[i] = Alter(item, pickKey, pick)
		}
		return altered
	}
	if !pick(fmt.Sprint(value)) {
		return value
	}
	switch value := value.(type) {
	case int64:
		return value + 1
	case float64:
		return value + 1
	case string:
		return alterText(value)
	}
	return value
}

// All picks every text.
func All(string) bool { return true }

// None picks no text.
func None(string) bool { return false }

// AlterData is Alter for the data of a Secret, or of each Secret of a list.
func AlterData(content map[string]any, pick func(text string) bool) map[string]any {
	altered := Alter(content, None, None).(map[string]any)
	for _, secret := range append(object.Maps(altered, "items"), altered) {
		data, _ := secret["data"].(map[string]any)
		for key, value := range data {
			if text := Decoded(value); pick(text) {
				data[key] = base64.StdEncoding.EncodeToString([]byte(alterText(text)))
			}
		}
	}
	return altered
}

func alterText(text string) string {
	if altered := strings.Map(nextOfKind, text); altered != text {
		return altered
	}
	return strings.Repeat("x", len(text))
}

func nextOfKind(r rune) rune {
	for _, kind := range []string{"0123456789", "abcdef", "ghijklmnopqrstuvwxyz", "ABCDEF", "GHIJKLMNOPQRSTUVWXYZ"} {
		if at := strings.IndexRune(kind, r); at >= 0 {
			return rune(kind[(at+1)%len(kind)])
		}
	}
	if unicode.IsLetter(r) {
		return 'x'
	}
	return r
}

// Holds reports whether a text is among some that Derived has returned, in order, or has one of them as a part.
func Holds(text string, derived []string) bool {
	_, found := slices.BinarySearch(derived, text)
	return found || slices.ContainsFunc(derived, func(part string) bool { return len(part) >= shortestDerived && strings.Contains(text, part) })
}

// Derived returns the keys, texts and numbers of a value that its shadow lacks. Of a text, it returns the parts that differ,
// where those are long enough to be told. The shadow is the same value, made from altered secrets.
func Derived(value, shadow any) (texts []string) {
	switch value := value.(type) {
	case nil, bool:
	case map[string]any:
		other, _ := shadow.(map[string]any)
		for key, item := range value {
			if _, found := other[key]; !found && len(other) == len(value) {
				texts = append(texts, key)
			}
			texts = append(texts, Derived(item, other[key])...)
		}
	case []any:
		other, _ := shadow.([]any)
		other = append(slices.Clip(other), make([]any, max(len(value)-len(other), 0))...)
		for i, item := range value {
			texts = append(texts, Derived(item, other[i])...)
		}
	default:
		if value != shadow && value != "" {
			text := fmt.Sprint(value)
			other, _ := shadow.(string)
			texts = differingParts(text, other)
			if len(texts) == 0 || slices.ContainsFunc(texts, func(part string) bool { return len(part) < shortestDerived }) {
				texts = append(texts, text)
			}
		}
	}
	return texts
}

// differingParts returns, of each line, what lies between the words with which it begins and ends as its shadow does. A
// server or a program may quote just that part.
func differingParts(text, shadow string) (parts []string) {
	lines := strings.Split(text, "\n")
	others := strings.Split(shadow, "\n")
	known := sets.New(others...)
	for i, line := range lines {
		if known.Has(line) {
			continue
		}
		start := 0
		end := len(line)
		if len(others) == len(lines) {
			other := others[i]
			start = commonPrefix(line, other)
			for rest := len(other); end > start && rest > start && line[end-1] == other[rest-1]; rest-- {
				end--
			}
		}
		for start > 0 && isInWord(line[start-1]) {
			start--
		}
		for end < len(line) && isInWord(line[end]) {
			end++
		}
		parts = append(parts, strings.ToValidUTF8(line[start:end], ""))
	}
	return parts
}

func isInWord(c byte) bool { return isLetterOrDigit(c) || c >= utf8.RuneSelf }

// DerivedIn is Derived for objects. It returns each text once, in order.
func DerivedIn(objects, shadows []*object.Object) []string {
	others := map[object.ID]*object.Object{}
	for _, shadow := range shadows {
		others[shadow.ID] = shadow
	}
	var texts []string
	for i, o := range objects {
		shadow := others[o.ID]
		if len(objects) == len(shadows) && (shadow == nil || shadows[i].ID == o.ID) { // Its name may be made from a secret, or be missing.
			shadow = shadows[i]
		}
		var other map[string]any
		if shadow != nil && shadow.Hash == o.Hash {
			continue
		} else if shadow != nil {
			other = Readable(shadow)
		}
		texts = append(texts, Derived(Readable(o), other)...)
	}
	return slices.Compact(slices.Sorted(slices.Values(texts)))
}

// Readable returns an object's content without its type, and with a Secret's data decoded.
func Readable(o *object.Object) map[string]any {
	content := o.Content().Object
	delete(content, "apiVersion")
	delete(content, "kind")
	if data, _ := content["data"].(map[string]any); o.ID.GroupKind() == object.Secret {
		for key, value := range data {
			data[key] = Decoded(value)
		}
	}
	return content
}

// HideUnless masks each word of a message that the harmless text lacks. It is for a message that may quote a secret in any
// encoding. The same message, made from altered secrets, is harmless.
func HideUnless(message, harmless string) string {
	var words []string
	for word := range strings.SplitSeq(message, " ") {
		bare := strings.Trim(word, `"'(),.:;`)
		if bare != "" && bare != Mask && !Mentions(harmless, bare) {
			word = Mask
		}
		if word != Mask || len(words) == 0 || words[len(words)-1] != Mask {
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}
