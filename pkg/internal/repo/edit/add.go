package edit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

// HasEntry reports whether the file itself lists an installation. The files that it extends do not count.
func (f *File) HasEntry(installation string) bool {
	content, _ := parseContent(f.Name, f.Text) // A file with faults has no entries.
	products, _ := content["products"].(map[string]any)
	_, has := products[installation]
	return has
}

// AddEntry adds the entry of an installation that the file does not list yet.
func (f *File) AddEntry(installation string, entry any) error {
	return f.add("products", installation, entry)
}

// AddSetting adds a top-level field that the file does not have yet.
func (f *File) AddSetting(name string, value any) error { return f.add("", name, value) }

// add puts a field in the top-level map named within, or at the top level if within is empty. It checks that nothing
// else has changed.
func (f *File) add(within, name string, value any) error {
	want, err := parseContent(f.Name, f.Text)
	if err != nil {
		return err
	}
	field := map[string]any{name: value}
	block, err := YAML(field)
	if err != nil {
		return err
	}
	added, err := parseContent(f.Name, block)
	if err != nil {
		return err
	}
	if want == nil {
		want = map[string]any{}
	}
	if parent, isMap := want[within].(map[string]any); isMap {
		parent[name] = added[name]
	} else if within != "" {
		want[within] = added
	} else {
		want[name] = added[name]
	}
	text := withAdded(f.Text, within, field, block)
	if got, err := parseContent(f.Name, text); err != nil || !reflect.DeepEqual(got, want) {
		return fmt.Errorf("%s: %s cannot be added without changing something else\n"+
			"  write products there as a plain map, with no anchor or tag", f.Name, name)
	}
	f.Text = text
	return nil
}

// withAdded returns the text with a field added. It takes the field twice: as a value, and as a block of YAML lines.
func withAdded(text []byte, within string, field map[string]any, block []byte) []byte {
	root := &yaml.Node{Kind: yaml.MappingNode, Column: 1}
	var document yaml.Node // The nodes of yamlfile have no columns if the file is JSON.
	if yaml.Unmarshal(text, &document) == nil && len(document.Content) == 1 && document.Content[0].Kind == yaml.MappingNode {
		root = document.Content[0]
	}
	parent := yamlfile.Field(root, within)
	margin := root.Column - 1
	if parent == nil && within != "" {
		field = map[string]any{within: field}
		block = append([]byte(within+":\n"), indented(block, 2)...)
	}
	switch {
	case parent == nil && root.Style == yaml.FlowStyle:
		return withField(text, root, inOneLine(field))
	case parent == nil:
		return withLines(text, lastLine(text, -1, -1), indented(block, margin))
	case root.Style == yaml.FlowStyle, parent.Style == yaml.FlowStyle && len(parent.Content) > 0:
		return withField(text, parent, inOneLine(field))
	case len(parent.Content) == 0: // The parent is blank, null or {}.
		at := offset(text, parent)
		written := parent.Value
		if parent.Kind == yaml.MappingNode {
			written = string(text[at : at+bytes.IndexByte(text[at:], '}')+1])
		}
		text = slices.Concat(bytes.TrimRight(text[:at], " "), text[at+len(written):])
		return withLines(text, parent.Line, indented(block, margin+2))
	}
	return withLines(text, lastLine(text, parent.Content[0].Line, margin), indented(block, parent.Content[0].Column-1))
}

// inOneLine returns a field as JSON without the outer braces, which fits in a map that is written in braces.
func inOneLine(field map[string]any) string {
	data, _ := json.Marshal(field) // It cannot fail, as the function YAML has already encoded the field.
	return string(data[1 : len(data)-1])
}

func indented(block []byte, spaces int) (out []byte) {
	for line := range bytes.Lines(block) {
		if len(line) > 1 {
			out = append(out, strings.Repeat(" ", spaces)...)
		}
		out = append(out, line...)
	}
	return out
}

// lastLine returns the number of the last line of a block. The block starts at the line from, and is
// indented by more than margin.
func lastLine(text []byte, from, margin int) (last int) {
	for i, line := range strings.Split(string(text), "\n") {
		content := strings.TrimLeft(strings.TrimRight(line, " \r"), " ")
		switch {
		case i+1 < from, content == "":
		case strings.HasPrefix(line, "..."):
			return last
		case strings.Index(line, content) > margin:
			last = i + 1
		case !strings.HasPrefix(content, "#"):
			return last
		}
	}
	return last
}

// withLines inserts lines after the line with the given number. It uses the file's own line endings.
func withLines(text []byte, after int, added []byte) []byte {
	lines := slices.Collect(bytes.Lines(text))
	before := bytes.Join(lines[:after], nil)
	if len(before) > 0 && !bytes.HasSuffix(before, []byte("\n")) {
		added = append([]byte("\n"), added...)
	}
	if bytes.Contains(text, []byte("\r\n")) {
		added = bytes.ReplaceAll(added, []byte("\n"), []byte("\r\n"))
	}
	return slices.Concat(before, added, bytes.Join(lines[after:], nil))
}
