// Package sops reads the files that SOPS encrypts for age and OpenPGP keys, and writes them for age. It is pure.
// SOPS' own package would bring five cloud SDKs into an agent that may do everything.
package sops

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

// format is how a file's content is written, before it is encrypted.
type format int

const (
	// structured is YAML or JSON.
	structured format = iota
	dotenv
	// binary is any bytes, which SOPS wraps in JSON under the key data.
	binary
)

// File is an encrypted file. It is never changed once made.
type File struct {
	Name   string
	format format
	// roots are the file's documents, without their metadata.
	roots    []*yaml.Node
	isJSON   bool
	metadata metadata
}

const (
	metadataKey = "sops"
	// ValueMark starts each encrypted value.
	ValueMark = "ENC[AES256_GCM,"
)

var (
	encryptedName = regexp.MustCompile(`[^/]\.(sops|enc)\.\w+$`)
	dotenvMAC     = regexp.MustCompile(`(?m)^sops_mac=`)
	iniMAC        = regexp.MustCompile(`(?ms)^\[sops\]$.*^mac *=`)
)

// Parse returns nil for a file that SOPS has not encrypted, or that is for an operator in the cluster to decrypt.
func Parse(name string, data []byte) (*File, error) {
	text, err := yamlfile.Text(data)
	// If an empty file were accepted, its secrets would vanish, and a chart's default passwords would take their place.
	if err == nil && len(bytes.TrimSpace(text)) == 0 && encryptedName.MatchString(name) {
		return nil, &yamlfile.Error{File: name, Message: "it is empty, as a failed run of sops leaves a file; " +
			"restore it from git, or remove it"}
	}
	if err != nil || !bytes.Contains(text, []byte(ValueMark)) {
		return nil, nil //nolint:nilerr // What is no text is not encrypted.
	}
	f := &File{Name: name, isJSON: json.Valid(text)}
	switch {
	case iniMAC.Match(text):
		return nil, f.errorf("SOPS' INI format is not supported; encrypt it with --input-type binary")
	case dotenvMAC.Match(text):
		f.format = dotenv
		f.roots = []*yaml.Node{parseDotenv(string(text))}
	default:
		if f.roots, err = yamlfile.Parse(name, text); err != nil {
			return nil, nil //nolint:nilerr // Whoever reads it as YAML says what is wrong.
		}
	}
	found, err := f.takeMetadata()
	if !found || err != nil {
		return nil, err
	}
	root := f.roots[0]
	hasOnlyDataKey := len(root.Content) == 2 && root.Content[0].Value == "data"
	if f.format == structured && hasOnlyDataKey && !isStructured(name) {
		f.format = binary
	}
	return f, nil
}

func isStructured(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name)))
}

// takeMetadata removes the SOPS metadata from the documents. It decodes the metadata of the first document that has
// any, because all documents have the same metadata.
func (f *File) takeMetadata() (found bool, err error) {
	for _, root := range f.roots {
		node := yamlfile.Field(root, metadataKey)
		kind := yamlfile.Field(root, "kind")
		isForOperator := kind != nil && ForOperator(kind.Value)
		if yamlfile.Field(node, "mac") == nil || isForOperator {
			continue
		}
		if !found && node.Decode(&f.metadata) != nil {
			return true, f.errorf("its sops metadata is malformed; restore it from git, and edit it only with sops")
		}
		at := slices.Index(root.Content, node)
		found = true
		root.Content = slices.Delete(root.Content, at-1, at+1)
	}
	return found, nil
}

// ForOperator reports whether objects of a kind are applied as they are, for an operator to decrypt.
func ForOperator(kind string) bool { return kind == "SopsSecret" }

func (f *File) errorf(format string, args ...any) error {
	return &yamlfile.Error{File: f.Name, Message: fmt.Sprintf(format, args...)}
}

// leaf is a scalar, with the keys that lead to it. A list adds no key to the path.
type leaf struct {
	node *yaml.Node
	path []string
}

// leaves returns a copy of the documents, without comments or aliases, and the scalars of that copy in order.
func (f *File) leaves() (roots []*yaml.Node, leaves []leaf) {
	var walk func(n *yaml.Node, path []string) *yaml.Node
	walk = func(n *yaml.Node, path []string) *yaml.Node {
		if n.Kind == yaml.AliasNode {
			n = n.Alias
		}
		copied := &yaml.Node{Kind: n.Kind, Style: n.Style, Tag: n.Tag, Value: n.Value, Line: n.Line}
		if n.Kind == yaml.ScalarNode && n.ShortTag() != "!!null" {
			leaves = append(leaves, leaf{copied, path})
		}
		for i, child := range n.Content {
			switch {
			case n.Kind == yaml.MappingNode && i%2 == 0:
				copied.Content = append(copied.Content,
					&yaml.Node{Kind: yaml.ScalarNode, Style: child.Style, Tag: child.Tag, Value: child.Value})
			case n.Kind == yaml.MappingNode:
				copied.Content = append(copied.Content, walk(child, append(slices.Clip(path), n.Content[i-1].Value)))
			case !isComment(child):
				copied.Content = append(copied.Content, walk(child, path))
			}
		}
		return copied
	}
	for _, root := range f.roots {
		roots = append(roots, walk(root, nil))
	}
	return roots, leaves
}

// isComment reports whether an item of a list is a comment, which SOPS turns into an encrypted item.
func isComment(n *yaml.Node) bool {
	return strings.HasPrefix(n.Value, ValueMark) && strings.HasSuffix(n.Value, ",type:comment]")
}

// write encodes documents in the file's own format.
func (f *File) write(roots []*yaml.Node) ([]byte, error) {
	switch {
	case f.format == binary:
		return []byte(roots[0].Content[1].Value), nil
	case f.format == dotenv:
		return writeDotenv(roots[0]), nil
	case f.isJSON:
		return writeJSON(roots)
	}
	return yamlfile.Encode(roots)
}
