package manifest

import (
	"bytes"

	"go.yaml.in/yaml/v3"
)

// AppendYAML appends an object's content as one YAML document, with sorted keys, and no line folded.
func AppendYAML(out []byte, content map[string]any) []byte {
	buffer := bytes.NewBuffer(out)
	encoder := yaml.NewEncoder(buffer)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	_ = encoder.Encode(content) // The content is JSON, and a buffer takes all.
	_ = encoder.Close()
	return buffer.Bytes()
}
