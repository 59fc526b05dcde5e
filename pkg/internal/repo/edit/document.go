package edit

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

// document tells where the values of a text are written. Its offsets are in bytes.
type document struct {
	text []byte
	// root is nil if the text has no map.
	root *yaml.Node
}

// slot is one child of a map or a list, as it is written.
type slot struct {
	holder *yaml.Node
	// key is nil in a list. value is nil if the holder lacks the child.
	key, value *yaml.Node
	// index counts the holder's children before this one.
	index int
}

func parse(text []byte) document {
	var top yaml.Node // The nodes of yamlfile have no columns if the file is JSON.
	if yaml.Unmarshal(text, &top) == nil && len(top.Content) == 1 && top.Content[0].Kind == yaml.MappingNode {
		return document{text, top.Content[0]}
	}
	return document{text: text}
}

// children returns the slots of a map or a list. The node may be nil, or of another kind.
func children(holder *yaml.Node) (slots []slot) {
	if holder == nil {
		return nil
	}
	for i, n := range holder.Content {
		if holder.Kind == yaml.SequenceNode {
			slots = append(slots, slot{holder: holder, value: n, index: i})
		} else if i%2 == 1 {
			slots = append(slots, slot{holder: holder, key: holder.Content[i-1], value: n, index: i / 2})
		}
	}
	return slots
}

// find returns the slot of a path. It follows no alias.
func (d document) find(path Path) slot {
	found := slot{value: d.root}
	for _, step := range path {
		found = slot{holder: found.value}
		for _, child := range children(found.holder) {
			if child.name() == step {
				found = child
			}
		}
	}
	return found
}

func (s slot) name() string {
	if s.key == nil {
		return strconv.Itoa(s.index)
	}
	key, _ := yamlfile.Value(s.key) // A key such as y is read as true.
	return fmt.Sprint(key)
}

func (d document) hasChildrenAt(path Path) bool { return len(children(d.find(path).value)) > 0 }

func isFlow(n *yaml.Node) bool { return n.Style&yaml.FlowStyle != 0 }

func isBlockCollection(n *yaml.Node) bool { return len(n.Content) > 0 && !isFlow(n) }

func isBlockText(n *yaml.Node) bool { return n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }

// start returns where a node starts, with its anchor. A column counts characters, but no byte-order mark.
func (d document) start(n *yaml.Node) int {
	rest := bytes.TrimPrefix(d.text, []byte("\ufeff"))
	for range n.Line - 1 {
		at := bytes.IndexAny(rest, "\r\n\u0085\u2028\u2029") // YAML ends a line at each of these.
		_, size := utf8.DecodeRune(rest[max(at, 0):])
		if bytes.HasPrefix(rest[max(at, 0):], []byte("\r\n")) {
			size = 2
		}
		rest = rest[max(at, 0)+size:]
	}
	for range n.Column - 1 {
		_, size := utf8.DecodeRune(rest)
		rest = rest[size:]
	}
	return len(d.text) - len(rest)
}

// Each of these matches at the start of a text.
var (
	anchor         = regexp.MustCompile(`^&[^\s,\[\]{}]+[ \t]*`)
	properties     = regexp.MustCompile(`^([&!][^\s,\[\]{}]*\s*)*`)
	quotedText     = regexp.MustCompile(`^(?s:"(\\.|[^"\\])*"|'(''|[^'])*')`)
	blockHeader    = regexp.MustCompile(`^[|>][-+\d]*`)
	closingBracket = regexp.MustCompile(`^([\s,:]|#.*)*[\]}]`)
	colonAndAnchor = regexp.MustCompile(`^\s*:([ \t]+&\S+)?`)
	comma          = regexp.MustCompile(`^[ \t]*,[ \t]*`)
	restOfLine     = regexp.MustCompile(`^[^\r\n]*`)
	lineAndEnding  = regexp.MustCompile(`^[^\n]*\n?`)
)

// skip returns the offset after what a pattern matches at an offset.
func (d document) skip(at int, pattern *regexp.Regexp) int {
	return at + len(pattern.Find(d.text[at:]))
}

// end returns where a node ends, before any comment.
func (d document) end(n *yaml.Node) int {
	if n.Kind == yaml.AliasNode {
		return d.start(n) + len("*"+n.Value)
	}
	if len(n.Content) > 0 {
		at := d.end(n.Content[len(n.Content)-1])
		if isFlow(n) {
			at = d.skip(at, closingBracket)
		}
		return at
	}
	at := d.skip(d.start(n), properties)
	switch {
	case isFlow(n):
		return d.skip(at+1, closingBracket)
	case n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		return d.skip(at, quotedText)
	case isBlockText(n):
		at = d.skip(at, restOfLine)
	case n.Value == "":
		return d.skip(d.start(n), anchor)
	}
	for word := range strings.FieldsSeq(n.Value) { // Only the white space between them is written otherwise.
		if i := bytes.Index(d.text[at:], []byte(word)); i >= 0 {
			at += i + len(word)
		}
	}
	return at
}

// opening returns where a slot starts: at its key, its item, or the dash before its item.
func (d document) opening(s slot) int {
	if s.key != nil {
		return d.start(s.key)
	}
	at := d.start(s.value)
	if isFlow(s.holder) {
		return at
	}
	return max(bytes.LastIndexByte(d.text[:at], '-'), 0)
}

// lineStart returns the start of the line that has an offset.
func (d document) lineStart(at int) int {
	if newline := bytes.LastIndexByte(d.text[:at], '\n'); newline >= 0 {
		return newline + 1
	}
	return len(d.text) - len(bytes.TrimPrefix(d.text, []byte("\ufeff")))
}

// margin returns by how many characters a slot of a block is indented.
func (d document) margin(s slot) int { return d.opening(s) - d.lineStart(d.opening(s)) }

// pathOf returns the path at which a node is written, below a holder that is at another path. It may return nil.
func pathOf(n, holder *yaml.Node, at Path) Path {
	for _, child := range children(holder) {
		if child.value == n {
			return at.with(child.name())
		}
		if found := pathOf(n, child.value, at.with(child.name())); found != nil {
			return found
		}
	}
	return nil
}
