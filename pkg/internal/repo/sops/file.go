// Package sops reads the files that SOPS encrypts, and writes them for age. It is pure.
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
	Name     string
	format   format
	isJSON   bool
	sections []section
}

// section is the documents that one run of sops has encrypted. A file that was joined from several files has several.
type section struct {
	// roots are the documents, without their metadata.
	roots []*yaml.Node
	// metadata is nil for documents that are not encrypted.
	metadata *metadata
}

const (
	metadataKey = "sops"
	// ValueMark starts each encrypted value.
	ValueMark = "ENC[AES256_GCM,"
)

var (
	encryptedName = regexp.MustCompile(`[^/]\.(sops|enc)\.\w+$`)
	// Other tools than SOPS also name their files *.enc.*, but write no YAML, JSON or dotenv.
	sopsName  = regexp.MustCompile(`[^/]\.(sops\.\w+|enc\.(ya?ml|json|env))$`)
	dotenvMAC = regexp.MustCompile(`(?m)^sops_mac=`)
	iniMAC    = regexp.MustCompile(`(?ms)^\[sops\]$.*^mac *=`)
)

// Parse returns nil for a file that SOPS has not encrypted, or that is for an operator in the cluster to decrypt.
func Parse(name string, data []byte) (*File, error) {
	text, err := yamlfile.Text(data)
	// If an empty file were accepted, its secrets would vanish, and a chart's default passwords would take their place.
	if err == nil && len(bytes.TrimSpace(text)) == 0 && encryptedName.MatchString(name) {
		return nil, &yamlfile.Error{File: name, Message: "it is empty, as a failed run of sops leaves a file; " +
			"restore it from git, or remove it"}
	}
	if err != nil {
		return nil, nil //nolint:nilerr // What is no text is not encrypted.
	}
	if !bytes.Contains(text, []byte(ValueMark)) {
		if sopsName.MatchString(name) && string(bytes.TrimSpace(text)) != "{}" {
			return nil, LeftDecrypted(name)
		}
		return nil, nil
	}
	return parseText(name, text)
}

// LeftDecrypted returns the error for a file that should be encrypted, and is not.
func LeftDecrypted(name string) error {
	return &yamlfile.Error{File: name, Message: "it is in the clear, though it is meant to be encrypted; " +
		"encrypt it with sops --encrypt --in-place, and change what was committed, or give it another name if it holds no secret"}
}

// ParseValue returns the SOPS file that is a value of a Secret, or nil. As in Flux, the key says which format it has.
func ParseValue(key string, data []byte) (*File, error) {
	if !bytes.Contains(data, []byte(ValueMark)) {
		return nil, nil
	}
	f, err := parseText(key, data)
	if f != nil && f.format == structured && isStructured(key) {
		f.isJSON = strings.HasSuffix(strings.ToLower(key), "json")
	}
	return f, err
}

func parseText(name string, text []byte) (_ *File, err error) {
	var roots []*yaml.Node
	f := &File{Name: name, isJSON: json.Valid(text)}
	switch {
	case iniMAC.Match(text):
		return nil, f.errorf("SOPS' INI format is not supported; encrypt it with --input-type binary")
	case dotenvMAC.Match(text):
		f.format = dotenv
		roots = []*yaml.Node{parseDotenv(string(text))}
	default:
		if roots, err = yamlfile.Parse(name, text); err != nil {
			return nil, nil //nolint:nilerr // Whoever reads it as YAML says what is wrong.
		}
	}
	if err := f.split(roots); err != nil || !slices.ContainsFunc(f.sections, func(s section) bool { return s.metadata != nil }) {
		return nil, err
	}
	root := roots[0]
	hasOnlyDataKey := len(root.Content) == 2 && root.Content[0].Value == "data"
	if f.format == structured && hasOnlyDataKey && !isStructured(name) {
		f.format = binary
	}
	return f, nil
}

func isStructured(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json", ".dockerconfigjson"}, strings.ToLower(path.Ext(name)))
}

// split takes the SOPS metadata out of the documents. Neighbours that have the same MAC were encrypted together.
func (f *File) split(roots []*yaml.Node) error {
	for _, root := range roots {
		node := yamlfile.Field(root, metadataKey)
		kind := yamlfile.Field(root, "kind")
		isForOperator := kind != nil && ForOperator(kind.Value)
		if yamlfile.Field(node, "mac") == nil || isForOperator {
			f.sections = append(f.sections, section{roots: []*yaml.Node{root}})
			continue
		}
		var m metadata
		if node.Decode(&m) != nil {
			return f.errorf("its sops metadata is malformed; restore it from git, and edit it only with sops")
		}
		at := slices.Index(root.Content, node)
		root.Content = slices.Delete(root.Content, at-1, at+1)
		last := len(f.sections) - 1
		if last >= 0 && f.sections[last].metadata != nil && f.sections[last].metadata.MAC == m.MAC {
			f.sections[last].roots = append(f.sections[last].roots, root)
		} else {
			f.sections = append(f.sections, section{roots: []*yaml.Node{root}, metadata: &m})
		}
	}
	return nil
}

// roots returns the documents of all sections.
func (f *File) roots() (all []*yaml.Node) {
	for _, s := range f.sections {
		all = append(all, s.roots...)
	}
	return all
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

// copyWithLeaves returns a copy of documents, without comments or aliases, and the scalars of that copy in order.
func copyWithLeaves(documents []*yaml.Node) (roots []*yaml.Node, leaves []leaf) {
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
	for _, root := range documents {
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
