package sops

import (
	"bytes"
	"encoding/json"

	"go.yaml.in/yaml/v3"
)

// writeJSON keeps the order of keys, and indents as sops does, since the bytes may become a file in a Secret.
func writeJSON(roots []*yaml.Node) ([]byte, error) {
	var out bytes.Buffer
	for _, root := range roots {
		data, err := json.MarshalIndent(jsonNode{root}, "", "\t")
		if err != nil {
			return nil, err
		}
		out.Write(append(data, '\n'))
	}
	return out.Bytes(), nil
}

type jsonNode struct{ *yaml.Node }

func (n jsonNode) MarshalJSON() ([]byte, error) {
	if n.Kind == yaml.ScalarNode {
		var value any
		if err := n.Decode(&value); err != nil {
			return nil, err
		}
		return json.Marshal(value)
	}
	brackets := "[]"
	separators := ",,"
	if n.Kind == yaml.MappingNode {
		brackets = "{}"
		separators = ",:"
	}
	out := []byte{brackets[0]}
	for i, child := range n.Content {
		data, err := jsonNode{child}.MarshalJSON()
		if err != nil {
			return nil, err
		}
		if i > 0 {
			out = append(out, separators[i%2])
		}
		out = append(out, data...)
	}
	return append(out, brackets[1]), nil
}
