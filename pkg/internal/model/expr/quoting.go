package expr

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// piece is a part of a query: what its author wrote, or a value.
type piece struct {
	text    string
	written bool
}

var (
	// plainWord is a metric's name, a number or a length of time.
	plainWord = regexp.MustCompile(`^[\w:.]*$`)
	// inPattern matches a query that ends within the quotes of a regular expression's matcher.
	inPattern = regexp.MustCompile(`[=!]~\s*$`)
)

// joinQuery joins the pieces of a query so that no value can change the query's structure. Within quotes a value is
// escaped, and elsewhere it must be one word. A value may also be the whole query.
func joinQuery(pieces []piece) (string, error) {
	pieces = slices.DeleteFunc(pieces, func(p piece) bool { return p.written && p.text == "" })
	query := ""
	for _, p := range pieces {
		switch start, quote := openQuote(query, `"`, "'", "`"); {
		case p.written, len(pieces) == 1, quote == "" && plainWord.MatchString(p.text):
			query += p.text
		case quote == "":
			return "", errors.New("a value outside the query's quotes is more than a name or a number")
		default:
			if inPattern.MatchString(query[:start]) {
				p.text = regexp.QuoteMeta(p.text)
			}
			if quote != "`" {
				p.text = escape(p.text, quote)
			} else if strings.Contains(p.text, quote) {
				return "", errors.New("a value has a backquote, and stands between backquotes")
			}
			query += p.text
		}
	}
	return query, nil
}

// escape escapes text for use within a quoted string of CEL or of PromQL.
func escape(text, quote string) string {
	quoted := strconv.Quote(text)
	quoted = quoted[1 : len(quoted)-1]
	if quote[0] == '\'' {
		return strings.NewReplacer(`\\`, `\\`, `\"`, `"`, "'", `\'`).Replace(quoted)
	}
	return quoted
}

// openQuote returns the quote that is still open at the end of a text, and the place where it opens. Quotes must have
// the longest quote first.
func openQuote(text string, quotes ...string) (start int, quote string) {
	for i := 0; i < len(text); i++ {
		switch {
		case quote == "":
			if at := slices.IndexFunc(quotes, func(q string) bool { return strings.HasPrefix(text[i:], q) }); at >= 0 {
				start = i
				quote = quotes[at]
				i += len(quote) - 1
			}
		case text[i] == '\\' && quote != "`" && !isRaw(text[:start]):
			i++
		case strings.HasPrefix(text[i:], quote):
			i = i + len(quote) - 1
			quote = ""
		}
	}
	return start, quote
}

var rawPrefix = regexp.MustCompile(`\b[rR]$`)

func isRaw(before string) bool { return rawPrefix.MatchString(before) }

var (
	celQuotes     = []string{`"""`, "'''", `"`, "'"}
	harmlessValue = regexp.MustCompile(`^[\w-]*$`)
)

// Escape returns what to print for a value in a condition, given the text before the value. Within a string, the value
// is escaped so that it stays text.
func Escape(before, value string) string {
	start, quote := openQuote(before, celQuotes...)
	switch {
	case quote == "" || harmlessValue.MatchString(value):
		return value
	case isRaw(before[:start]):
		return fmt.Sprintf("%s + string(%q) + r%[1]s", quote, value)
	case inQuery(before[:start]): // As an operand of its own, it is escaped for the query too.
		return fmt.Sprintf("%s + string(%q) + %[1]s", quote, value)
	}
	return escape(value, quote)
}

// inQuery reports whether the start of a condition ends within the parentheses of promql.
func inQuery(before string) bool {
	at := strings.LastIndex(before, "promql")
	depth := 0
	for i := at; at >= 0 && i < len(before); i++ {
		if step := map[byte]int{'(': 1, ')': -1}[before[i]]; step != 0 {
			if _, quote := openQuote(before[:i], celQuotes...); quote == "" {
				depth += step
				if depth == 0 {
					return false
				}
			}
		}
	}
	return depth > 0
}
