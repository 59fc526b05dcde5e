package edit

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"

	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

// layout is how a value is written.
type layout int

const (
	readable layout = iota
	allQuoted
	inBrackets
)

// YAML writes a map or a struct as a person would, with a struct's fields in their order.
func YAML(value any) ([]byte, error) {
	plain, err := encode(value, readable)
	quoted, quotedErr := encode(value, allQuoted)
	// The encoder does not write every text of several lines faithfully, unless it is quoted.
	if err != nil || quotedErr != nil || !sameContent(plain, quoted) {
		return quoted, quotedErr
	}
	return plain, nil
}

func sameContent(a, b []byte) bool {
	var first, second any
	return yaml.Unmarshal(a, &first) == nil && yaml.Unmarshal(b, &second) == nil && reflect.DeepEqual(first, second)
}

func encode(value any, as layout) ([]byte, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err = errors.Join(encoder.Encode(nextNode(decoder, as)), encoder.Close())
	return out.Bytes(), err
}

// nextNode reads the next JSON value as a YAML node. It ignores errors, because the input comes from json.Marshal.
func nextNode(decoder *json.Decoder, as layout) *yaml.Node {
	token, _ := decoder.Token()
	switch token := token.(type) {
	case json.Delim:
		n := &yaml.Node{Kind: yaml.MappingNode}
		if token == '[' {
			n.Kind = yaml.SequenceNode
		}
		if as == inBrackets {
			n.Style = yaml.FlowStyle
		}
		for decoder.More() {
			n.Content = append(n.Content, nextNode(decoder, as))
		}
		_, _ = decoder.Token()
		return n
	case string:
		n := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: token}
		if as == allQuoted || needsQuotes(token) {
			n.Style = yaml.DoubleQuotedStyle
		}
		return n
	}
	text, _ := json.Marshal(token)
	return &yaml.Node{Kind: yaml.ScalarNode, Value: string(text)}
}

// needsQuotes reports whether YAML would misread the text without quotes: as another type, as a merge key, or as
// several lines.
func needsQuotes(text string) bool {
	return !yamlfile.IsText(text) || text == "<<" || strings.ContainsAny(text, "\u0085\u2028\u2029")
}
