package rulemerge

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"hopwise.dev/hopwise/pkg/internal/repo/edit"
	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

// followersOwn are the fields of another catalog's product.yaml that are not taken. Its upstream is not the follower's,
// and a channel that moved would upgrade clusters that nobody has bumped.
var followersOwn = []string{"upstream", "channels"}

// mergeRules merges a product.yaml or a release.yaml. The fields decide what the result says. The lines only decide how
// it is written, so that it has both sides' comments.
func (m *merger) mergeRules(t texts) ([]byte, error) {
	file := m.file
	var dropped []string
	if m.Source.Recipe == "" {
		dropped = followersOwn
	}
	base, baseErr := readRules(file+", as its makers wrote it before", t.base, dropped)
	mine, mineErr := readRules(file, t.mine, nil)
	theirs, theirsErr := readRules(file+", as its makers write it now", t.theirs, dropped)
	if err := errors.Join(baseErr, mineErr, theirsErr); err != nil {
		return nil, err
	}
	merged := m.fields(nil, base.fields, mine.fields, theirs.fields)
	m.reconcileLayers(base.fields, mine.fields, theirs.fields, merged)
	if len(merged) == 0 && t.theirs == nil {
		return nil, nil
	}
	text, _ := mergeLines(texts{base.text, mine.text, theirs.text})
	written, err := readRules(file, text, nil)
	if err != nil { // Such as when both have added the same field.
		written = mine
		if !bytes.Contains(mine.text, []byte("#")) {
			written = theirs
		}
	}
	if equal(written.fields, merged) {
		return append([]byte{}, written.text...), nil
	}
	edited := edit.File{Name: file, Text: written.text}
	if err := edited.Set(nil, merged); err != nil {
		return nil, err
	}
	if result, err := readRules(file, edited.Text, nil); err != nil || !equal(result.fields, merged) {
		return nil, fmt.Errorf("%s: the newer rules cannot be merged into it as it is written\n"+
			"  write it with no anchor or << in it", file)
	}
	return edited.Text, nil
}

// rules is a file, and what it says.
type rules struct {
	text   []byte
	fields map[string]any
}

// readRules reads a file without some of its fields. A file that is missing has no fields.
func readRules(name string, content []byte, dropped []string) (rules, error) {
	text, err := yamlfile.Text(content)
	if err != nil {
		return rules{}, yamlfile.InFile(name, err)
	}
	if !bytes.Contains(text, []byte("\n")) {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	file := edit.File{Name: name, Text: text}
	for _, field := range dropped {
		err = errors.Join(err, file.Remove(edit.Path{field}))
	}
	roots, parseErr := yamlfile.Parse(name, file.Text)
	if err := errors.Join(err, parseErr); err != nil || len(roots) == 0 {
		return rules{file.Text, map[string]any{}}, err
	}
	keepAsText(roots[0])
	value, err := yamlfile.Value(roots[0])
	fields, isMap := value.(map[string]any)
	if err == nil && (!isMap || len(roots) > 1) {
		return rules{}, fmt.Errorf("%s: it is not one map of fields\n  write it as NAME: VALUE pairs, in one document", name)
	}
	return rules{file.Text, fields}, yamlfile.InFile(name, err)
}

// freeForm are the fields that hold the product's own data, and not Hopwise's fields.
var freeForm = []string{"values", "merge", "json"}

// keepAsText makes a number such as 1.10 a text, as it is in Hopwise's own fields.
func keepAsText(n *yaml.Node) {
	if n.Tag == "!!float" {
		n.SetString(n.Value)
		n.Style = yaml.DoubleQuotedStyle
	}
	for i, child := range n.Content {
		isData := n.Kind == yaml.MappingNode && i%2 == 1 && slices.Contains(freeForm, n.Content[i-1].Value)
		if !isData {
			keepAsText(child)
		}
	}
}
