// Package edit changes a cluster or stream file in its text, so that its comments and layout stay as they are.
package edit

import (
	"bytes"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

// File is a cluster or stream file that is being changed in memory. This package never writes it to disk.
type File struct {
	Name string
	Text []byte
}

// Read returns a file of a repository.
func Read(files fs.FS, name string) (*File, error) {
	data, err := yamlfile.Read(files, name)
	if err != nil {
		return nil, err
	}
	if !utf8.Valid(data) {
		data, err = yamlfile.Text(data)
	}
	return &File{name, data}, yamlfile.InFile(name, err)
}

// SetVersion sets the version of an installation. It checks that no other value in the file has changed.
func (f *File) SetVersion(installation, to string) error {
	want, err := parseContent(f.Name, f.Text)
	if err != nil {
		return err
	}
	text := withVersion(f.Name, f.Text, installation, to)
	field := []string{"products", installation, "version"}
	got, err := parseContent(f.Name, text)
	written := object.Text(got, field...)
	setErr := unstructured.SetNestedField(want, written, field...)
	versionIsSet := err == nil && strings.TrimPrefix(written, "v") == to
	restIsUnchanged := setErr == nil && reflect.DeepEqual(got, want)
	if !versionIsSet || !restIsUnchanged {
		return fmt.Errorf("%s: the version of %s cannot be set by itself\n"+
			"  give it an entry in this file with a plain version of its own, not one that an anchor shares", f.Name, installation)
	}
	f.Text = text
	return nil
}

func parseContent(name string, text []byte) (map[string]any, error) {
	roots, err := yamlfile.Parse(name, text)
	if len(roots) != 1 {
		return map[string]any{}, err
	}
	value, err := yamlfile.Value(roots[0])
	content, _ := value.(map[string]any)
	return content, err
}

// withVersion returns the text with an installation's version set. If it cannot find the place for the version, it
// returns the text unchanged.
func withVersion(name string, text []byte, installation, to string) []byte {
	roots, _ := yamlfile.Parse(name, text)
	if len(roots) != 1 {
		return text
	}
	products := yamlfile.Field(roots[0], "products")
	entry := yamlfile.Field(products, installation)
	addition := "version: " + to
	switch {
	case products == nil: // All the file's entries come from the files that it extends.
		return withField(text, roots[0], "products: {"+installation+": {"+addition+"}}")
	case entry == nil:
		return withField(text, products, installation+": {"+addition+"}")
	}
	if old := yamlfile.Field(entry, "version"); old != nil {
		written := old.Value
		if old.Kind == yaml.AliasNode {
			written = "*" + written
		} else if _, err := version.Parse(written); err == nil && strings.HasPrefix(written, "v") {
			to = "v" + to
		}
		at := offset(text, old)
		return slices.Concat(text[:at], bytes.Replace(text[at:], []byte(written), []byte(to), 1))
	}
	return withField(text, entry, addition)
}

// withField puts a field first in a map.
func withField(text []byte, mapping *yaml.Node, field string) []byte {
	if mapping.Kind != yaml.MappingNode {
		return text
	}
	if mapping.Style == yaml.FlowStyle {
		at := offset(text, mapping) + 1
		return slices.Concat(text[:at], []byte(field+strings.Repeat(", ", min(len(mapping.Content), 1))), text[at:])
	}
	at := offset(text, mapping.Content[0])
	ending := "\n"
	if bytes.Contains(text, []byte("\r\n")) {
		ending = "\r\n"
	}
	return slices.Concat(text[:at], []byte(field+ending+strings.Repeat(" ", mapping.Content[0].Column-1)), text[at:])
}

// offset returns the byte offset at which a node starts. A node's column counts characters, and does not count a
// byte-order mark.
func offset(text []byte, n *yaml.Node) int {
	rest := bytes.TrimPrefix(text, []byte("\ufeff"))
	for range n.Line - 1 {
		_, rest, _ = bytes.Cut(rest, []byte("\n"))
	}
	for range n.Column - 1 {
		_, size := utf8.DecodeRune(rest)
		rest = rest[size:]
	}
	return len(text) - len(rest)
}
