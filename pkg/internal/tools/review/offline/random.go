package offline

import (
	"encoding/base64"
	"reflect"
	"regexp"
	"strings"
)

// Random stands for a value that differs from one rendering to the next.
const Random = "(random)"

// mask returns first with Random wherever second differs from it. It changes first in place where it can.
func mask(first, second any) any {
	switch a := first.(type) {
	case map[string]any:
		if b, ok := second.(map[string]any); ok {
			for key := range a {
				a[key] = mask(a[key], b[key])
			}
			return a
		}
	case []any:
		if b, ok := second.([]any); ok && len(a) == len(b) {
			for i := range a {
				a[i] = mask(a[i], b[i])
			}
			return a
		}
	case string:
		if b, ok := second.(string); ok {
			return maskText(a, b)
		}
	}
	if reflect.DeepEqual(first, second) {
		return first
	}
	return Random
}

// maskEncoded masks within a Secret's values, so that a change beside a random password still shows.
func maskEncoded(first, second map[string]any) {
	data, _ := first["data"].(map[string]any)
	other, _ := second["data"].(map[string]any)
	for key := range data {
		if other[key] != nil && other[key] != data[key] {
			data[key] = base64.StdEncoding.EncodeToString([]byte(maskText(decode(data[key]), decode(other[key]))))
			other[key] = data[key]
		}
	}
}

func decode(value any) string {
	text, _ := value.(string)
	if plain, err := base64.StdEncoding.DecodeString(text); err == nil {
		return string(plain)
	}
	return text
}

var (
	// A key or certificate counts as one word, since two of them may have the same line by chance.
	word = regexp.MustCompile(`(?s)-----BEGIN.*?-----END[^-]*-----|[^\s=:,"'@]+=*|.`)
	line = regexp.MustCompile(`(?:(?s:-----BEGIN.*?-----END)|.)*\n?`)
)

func maskText(first, second string) string {
	if first == second {
		return first
	}
	a := line.FindAllString(first, -1)
	b := line.FindAllString(second, -1)
	if len(a) != len(b) {
		return maskMiddle(first, second)
	}
	for i := range a {
		a[i] = maskMiddle(a[i], b[i])
	}
	return strings.Join(a, "")
}

// maskMiddle keeps the words that both texts start and end with, and puts Random between them.
func maskMiddle(first, second string) string {
	if first == second {
		return first
	}
	a := word.FindAllString(first, -1)
	b := word.FindAllString(second, -1)
	start := 0
	end := 0
	most := min(len(a), len(b))
	for start < most && a[start] == b[start] {
		start++
	}
	for start+end < most && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	return strings.Join(a[:start], "") + Random + strings.Join(a[len(a)-end:], "")
}
