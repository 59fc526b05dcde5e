package sops

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// flatStep matches one step of a flattened key, as in sops_age__list_0__map_enc.
var flatStep = regexp.MustCompile(`__(map|list)_`)

// maxFlatDepth is the depth of the deepest metadata, which is a key in a group.
const maxFlatDepth = 8

// parseDotenv returns a file of KEY=VALUE lines as a map, with the metadata nested as YAML has it.
func parseDotenv(content string) *yaml.Node {
	root := &yaml.Node{Kind: yaml.MappingNode}
	nested := &yaml.Node{Kind: yaml.MappingNode}
	for line := range strings.Lines(content) {
		key, value, isPair := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		value = strings.ReplaceAll(value, `\n`, "\n")
		switch flat, isMetadata := strings.CutPrefix(key, metadataKey+"_"); {
		case !isPair || strings.HasPrefix(key, "#"):
		case isMetadata:
			nest(nested, flat, value)
		default:
			root.Content = append(root.Content, text(key), text(value))
		}
	}
	root.Content = append(root.Content, text(metadataKey), nested)
	return root
}

func text(value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.DoubleQuotedStyle, Value: value}
}

// nest sets a flattened key. The items of a list stay in the order in which they first appear, which is all that matters here.
func nest(n *yaml.Node, flat, value string) {
	kinds := flatStep.FindAllString(flat, maxFlatDepth)
	for i, step := range flatStep.Split(flat, maxFlatDepth) {
		at := slices.IndexFunc(n.Content, func(child *yaml.Node) bool { return child.HeadComment == "#"+step })
		if at < 0 {
			child := &yaml.Node{Kind: yaml.ScalarNode, Value: value, HeadComment: "#" + step}
			if i < len(kinds) {
				child.Kind = map[string]yaml.Kind{"__map_": yaml.MappingNode, "__list_": yaml.SequenceNode}[kinds[i]]
				child.Value = ""
			}
			if n.Kind == yaml.MappingNode {
				n.Content = append(n.Content, text(step))
			}
			at = len(n.Content)
			n.Content = append(n.Content, child)
		}
		n = n.Content[at]
	}
}

func writeDotenv(root *yaml.Node) (out []byte) {
	for pair := range slices.Chunk(root.Content, 2) {
		out = fmt.Appendf(out, "%s=%s\n", pair[0].Value, strings.ReplaceAll(pair[1].Value, "\n", `\n`))
	}
	return out
}
