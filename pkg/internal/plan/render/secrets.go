package render

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// minSecret is the length below which hiding a text would only garble a message.
const minSecret = 4

const hidden = "(hidden)"

func secretTexts(texts []string) []string {
	return longestFirst(slices.DeleteFunc(texts, func(text string) bool { return len(text) < minSecret }))
}

// longestFirst sorts texts into the order in which to hide them. If a text within a longer text were hidden first, the
// rest of the longer text would still show.
func longestFirst(texts []string) []string {
	slices.SortFunc(texts, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	return slices.Compact(texts)
}

func appendLeaves(texts []string, value any) []string {
	switch value := value.(type) {
	case nil, bool:
	case map[string]any:
		for _, child := range value {
			texts = appendLeaves(texts, child)
		}
	case []any:
		for _, child := range value {
			texts = appendLeaves(texts, child)
		}
	default:
		texts = append(texts, fmt.Sprint(value))
	}
	return texts
}

func (r *Release) hider() *strings.Replacer {
	var pairs []string
	for _, text := range secretTexts(slices.Concat(r.Secrets, r.Decrypted)) {
		quoted := strconv.Quote(text)
		encoded := base64.StdEncoding.EncodeToString([]byte(text))
		for _, form := range []string{encoded, quoted[1 : len(quoted)-1], text, strings.Join(strings.Fields(text), " ")} {
			if form != "" {
				pairs = append(pairs, form, hidden)
			}
		}
	}
	return strings.NewReplacer(pairs...)
}

// Hides returns a function that reports whether a text of an object was made from secret values. The release may be
// nil. If the secret values were not traced, every text counts as secret.
func (r *Release) Hides(id object.ID) func(text string) bool {
	if r == nil {
		return func(string) bool { return false }
	}
	var memo Memo
	for _, c := range r.Components {
		if slices.ContainsFunc(c.Objects, func(o *object.Object) bool { return o.ID == id }) {
			memo = c.Memo
			hasUntracedSecrets := !memo.Traced && len(r.Secrets) > 0
			if hasUntracedSecrets && (c.IsChart() || slices.Contains(memo.Sees, "Values")) {
				return func(string) bool { return true }
			}
		}
	}
	return func(text string) bool {
		_, found := slices.BinarySearch(memo.Derived, text)
		return found || (len(memo.Encrypted) > 0 && slices.Contains(r.Decrypted, text))
	}
}
