package manifest

import (
	"bytes"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// AppendYAML appends an object's content as one YAML document, with sorted keys, and no line folded.
func AppendYAML(out []byte, content map[string]any) []byte {
	buffer := bytes.NewBuffer(out)
	encoder := yaml.NewEncoder(buffer)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	_ = encoder.Encode(withQuotes(content)) // The content is JSON, and writing to a buffer cannot fail.
	_ = encoder.Close()
	return buffer.Bytes()
}

// quoted is a text that is written in double quotes.
type quoted string

func (q quoted) MarshalYAML() (any, error) {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.DoubleQuotedStyle, Value: string(q)}, nil
}

// needsQuotes reports whether a text gets double quotes. The library would not read back the merge key unchanged, nor
// several lines that begin with white space. It would put a line that looks like YAML's syntax in single quotes, and one
// kind of quotes is easier to read.
func needsQuotes(text string) bool {
	if strings.Contains(text, "\n") {
		return strings.TrimLeftFunc(text, unicode.IsSpace) != text
	}
	beginsLikeSyntax := text != "" && strings.ContainsAny(text[:1], ",[]{}#&*!|>'\"%@` ")
	endsLikeSyntax := strings.HasSuffix(text, ":") || strings.HasSuffix(text, " ")
	return text == "<<" || beginsLikeSyntax || endsLikeSyntax || strings.Contains(text, ": ") || strings.Contains(text, " #")
}

// withQuotes returns a copy of a value, with quotes on each text that needs them.
func withQuotes(value any) any {
	switch value := value.(type) {
	case string:
		if needsQuotes(value) {
			return quoted(value)
		}
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = withQuotes(item)
		}
		return items
	case map[string]any:
		fields := make(map[any]any, len(value))
		for key, field := range value {
			fields[withQuotes(key)] = withQuotes(field)
		}
		return fields
	}
	return value
}
