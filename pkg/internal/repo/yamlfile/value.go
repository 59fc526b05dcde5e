package yamlfile

import (
	"maps"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// Value returns what kubectl would send for a node from Parse: nil, a bool,
// int64, float64, string, []any or map[string]any. Its errors are *Error, with no file.
func Value(n *yaml.Node) (any, error) {
	switch n.Kind {
	case yaml.AliasNode:
		return Value(n.Alias)
	case yaml.MappingNode:
		return mapping(n)
	case yaml.SequenceNode:
		return sequence(n)
	}
	v, err := scalar(n)
	if f, ok := v.(float64); ok {
		return jsonNumber(f, n.Line)
	}
	return v, err
}

func sequence(n *yaml.Node) (_ any, err error) {
	items := make([]any, len(n.Content))
	for i, item := range n.Content {
		if items[i], err = Value(item); err != nil {
			return nil, err
		}
	}
	return items, nil
}

func mapping(n *yaml.Node) (any, error) {
	fields := make(map[string]any, len(n.Content)/2)
	for i := 0; i < len(n.Content); i += 2 {
		if err := set(fields, n.Content[i], n.Content[i+1]); err != nil {
			return nil, err
		}
	}
	return fields, nil
}

func set(fields map[string]any, k, v *yaml.Node) error {
	if isMerge(k) {
		return merge(fields, v)
	}
	name, err := key(k)
	if err != nil {
		return err
	}
	fields[name], err = Value(v)
	return err
}

func isMerge(n *yaml.Node) bool {
	return n.Kind == yaml.ScalarNode && n.Tag == "!!merge" && n.Value == "<<"
}

// merge applies a merge key (<<). As in kubectl, it replaces even the keys written above it. In a list of maps, the
// first map wins.
func merge(fields map[string]any, n *yaml.Node) error {
	sources := []*yaml.Node{n}
	if n.Kind == yaml.SequenceNode {
		sources = n.Content
	}
	for _, source := range slices.Backward(sources) {
		v, err := Value(source)
		if err != nil {
			return err
		}
		more, ok := v.(map[string]any)
		if !ok {
			return errorAt(source.Line, "<< merges only maps; give it a map, or a list of maps")
		}
		maps.Copy(fields, more)
	}
	return nil
}

func key(n *yaml.Node) (string, error) {
	line := n.Line
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	if n.Kind != yaml.ScalarNode {
		return "", errorAt(line, "a map or list is used as a key; "+
			"quote text that starts with {{, or give a template a name that ends in .tmpl")
	}
	v, err := scalar(n)
	if err != nil {
		return "", err
	}
	switch v := v.(type) {
	case string:
		return v, nil
	case bool:
		return strconv.FormatBool(v), nil
	case int64:
		return strconv.FormatInt(v, 10), nil
	case float64:
		return floatKey(v), nil
	}
	return "", errorAt(line, "a key is empty or null; quote it")
}

func floatKey(f float64) string {
	s := strconv.FormatFloat(f, 'g', -1, 32)
	if word, ok := map[string]string{"+Inf": ".inf", "-Inf": "-.inf", "NaN": ".nan"}[s]; ok {
		return word
	}
	return s
}

// Field returns the value of a map's own key, or nil. The node may be nil, or may be something other than a map.
func Field(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; mapping != nil && mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i+1]
		}
	}
	return nil
}
