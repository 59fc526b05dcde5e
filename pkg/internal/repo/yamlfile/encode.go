package yamlfile

import (
	"bytes"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Encode writes documents from Parse as plain block YAML with the same values.
// It drops their comments and changes their styles.
func Encode(roots []*yaml.Node) ([]byte, error) {
	var out bytes.Buffer
	for _, root := range roots {
		simplify(root)
		data, err := yaml.Marshal(root)
		if err != nil {
			return nil, err
		}
		out.WriteString("---\n")
		out.Write(data)
	}
	return out.Bytes(), nil
}

// simplify avoids the styles that the encoder does not always write back faithfully.
func simplify(n *yaml.Node) {
	n.HeadComment = ""
	n.LineComment = ""
	n.FootComment = ""
	n.Style &^= yaml.FlowStyle
	needsDoubleQuotes := n.Style&^yaml.TaggedStyle != 0 || strings.Contains(n.Value, "\n")
	if n.Kind == yaml.ScalarNode && needsDoubleQuotes {
		n.Style = n.Style&yaml.TaggedStyle | yaml.DoubleQuotedStyle
	}
	for _, child := range n.Content {
		simplify(child)
	}
}
