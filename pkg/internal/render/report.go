package render

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/catalog"
)

// minSecret is the length below which hiding a text would only garble a message.
const minSecret = 4

// secretTexts returns the longest first, so that one within another does not leave the rest showing.
func secretTexts(layers []api.Values) []string {
	var texts []string
	for _, layer := range layers {
		texts = appendLeaves(texts, map[string]any(layer))
	}
	texts = slices.DeleteFunc(texts, func(text string) bool { return len(text) < minSecret })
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
	for _, text := range r.Secrets {
		quoted := strconv.Quote(text)
		for _, form := range []string{base64.StdEncoding.EncodeToString([]byte(text)), quoted[1 : len(quoted)-1], text, strings.Join(strings.Fields(text), " ")} {
			if form != "" {
				pairs = append(pairs, form, "(hidden)")
			}
		}
	}
	return strings.NewReplacer(pairs...)
}

// fault matches how the packages below write an error: "FILE:LINE: cause; remedy".
var fault = regexp.MustCompile(`(?s)^(?:([^:\s]+/[^:]*?)(?::(\d+))?: )?(.*?)(?:(?:; |\n  )([^;\n]*))?$`)

// report gives errors the form of the catalog's, each once, with no secret in them.
func (r *Release) report(err error) error {
	hider := r.hider()
	var list catalog.Errors
	seen := map[catalog.Error]bool{}
	for _, e := range flatten(err) {
		e.Message, e.Remedy = shorten(hider.Replace(e.Message)), hider.Replace(e.Remedy)
		if e.Place.File == "" && e.Remedy == "" {
			parts := fault.FindStringSubmatch(e.Message)
			line, _ := strconv.Atoi(parts[2])
			e = catalog.Error{Place: catalog.Place{File: parts[1], Line: line}, Message: parts[3], Remedy: parts[4]}
		}
		if !seen[e] {
			list, seen[e] = append(list, e), true
		}
	}
	return list
}

const maxMessage = 2000

// shorten keeps both ends of a long chain of calls: where it began, and its cause.
func shorten(message string) string {
	if len(message) <= maxMessage {
		return message
	}
	return strings.ToValidUTF8(message[:maxMessage/2]+" ... "+message[len(message)-maxMessage/2:], "")
}

func flatten(err error) catalog.Errors {
	switch err := err.(type) { //nolint:errorlint // It walks the tree itself, to keep every branch.
	case catalog.Errors:
		return err
	case interface{ Unwrap() []error }:
		var all catalog.Errors
		for _, e := range err.Unwrap() {
			all = append(all, flatten(e)...)
		}
		return all
	}
	return catalog.Errors{{Message: err.Error()}}
}
