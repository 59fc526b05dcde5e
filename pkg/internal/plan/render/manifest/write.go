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
	_ = encoder.Encode(quoteAmbiguous(content)) // The content is JSON, and writing to a buffer cannot fail.
	_ = encoder.Close()
	return buffer.Bytes()
}

// quoted is a text that is written in double quotes.
type quoted string

func (q quoted) MarshalYAML() (any, error) {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.DoubleQuotedStyle, Value: string(q)}, nil
}

// quoteAmbiguous returns a copy of a value, with quotes on the texts that the library would not read back unchanged:
// the merge key, and texts of several lines that begin with white space.
func quoteAmbiguous(value any) any {
	switch value := value.(type) {
	case string:
		if value == "<<" || (strings.Contains(value, "\n") && strings.TrimLeftFunc(value, unicode.IsSpace) != value) {
			return quoted(value)
		}
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = quoteAmbiguous(item)
		}
		return items
	case map[string]any:
		fields := make(map[any]any, len(value))
		for key, field := range value {
			fields[quoteAmbiguous(key)] = quoteAmbiguous(field)
		}
		return fields
	}
	return value
}
