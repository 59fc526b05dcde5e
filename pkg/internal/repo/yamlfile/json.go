package yamlfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"go.yaml.in/yaml/v3"
)

// jsonDocuments reads a run of JSON values. The YAML parser refuses some valid
// JSON: leading tabs, surrogate pairs, long keys, one value after another.
func jsonDocuments(text []byte) (roots []*yaml.Node, ok bool) {
	start := bytes.TrimLeft(text, " \t\r\n")
	startsLikeJSON := len(start) > 0 && (start[0] == '{' || start[0] == '[')
	if !startsLikeJSON {
		return nil, false
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	stream := &yaml.Node{}
	open := []*yaml.Node{stream}
	line := 1
	counted := 0
	for {
		token, err := decoder.Token()
		if err != nil {
			return stream.Content, errors.Is(err, io.EOF) && len(open) == 1
		}
		offset := int(decoder.InputOffset())
		line = line + bytes.Count(text[counted:offset], []byte("\n"))
		counted = offset
		if token == json.Delim('}') || token == json.Delim(']') {
			open = open[:len(open)-1]
			continue
		}
		node := jsonNode(token)
		parent := open[len(open)-1]
		node.Line = line
		parent.Content = append(parent.Content, node)
		if node.Kind != yaml.ScalarNode {
			open = append(open, node)
		}
		if len(open) > maxDepth+1 {
			// The checker refuses what is there so far.
			return stream.Content, true
		}
	}
}

func jsonNode(token json.Token) *yaml.Node {
	switch token {
	case json.Delim('{'):
		return &yaml.Node{Kind: yaml.MappingNode, Tag: "!!map"}
	case json.Delim('['):
		return &yaml.Node{Kind: yaml.SequenceNode, Tag: "!!seq"}
	case nil:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", Value: "null"}
	}
	if s, ok := token.(string); ok {
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.DoubleQuotedStyle, Value: s}
	}
	node := &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(token)}
	node.Tag = node.ShortTag()
	return node
}
