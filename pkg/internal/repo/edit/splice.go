package edit

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// with returns the text with a value at a path. It returns nil if the path has no place of its own in the text.
func (d document) with(path Path, value any) []byte {
	s := d.find(path)
	switch {
	case len(path) == 0:
		return d.withOnly(value)
	case s.value != nil:
		return d.replaced(s, value)
	case len(children(s.holder)) > 0:
		return d.appended(s.holder, path.last(), value)
	case len(path) == 1:
		return d.withOnly(map[string]any{path[0]: value})
	}
	return nil
}

// withOnly returns the text with a value in place of its whole map, if it has one.
func (d document) withOnly(value any) []byte {
	if d.root != nil {
		return d.spliced(d.start(d.root), d.end(d.root), d.inline(value))
	}
	lines := block(value, 0) + "\n"
	if len(d.text) == 0 || bytes.HasSuffix(d.text, []byte("\n")) {
		lines = lines[1:]
	}
	return d.spliced(len(d.text), len(d.text), lines)
}

// replaced returns the text with another value in a slot. The slot keeps its anchor, and the comment on its first line.
func (d document) replaced(s slot, value any) []byte {
	old := s.value
	end := d.end(old)
	staysInBrackets := isFlow(s.holder) || (isFlow(old) && len(old.Content) > 0)
	if staysInBrackets || s.key == nil {
		return d.spliced(d.skip(d.start(old), anchor), end, quotedAs(old, d.inline(value)))
	}
	// The key k stands for the slot's own, which is not written again.
	field := strings.TrimLeft(block(map[string]any{"k": value}, d.margin(s)), " \n")
	head, body, hasBody := strings.Cut(strings.TrimPrefix(field, "k:"), "\n")
	if hasBody {
		body = "\n" + body
	}
	from := d.skip(d.end(s.key), colonAndAnchor)
	headEnd := end
	switch {
	case isBlockCollection(old):
		headEnd = from
	case isBlockText(old):
		headEnd = d.skip(d.skip(d.start(old), properties), blockHeader)
	case !hasBody && d.start(old) < end:
		return d.spliced(d.skip(d.start(old), anchor), end, quotedAs(old, strings.TrimSpace(head)))
	}
	comment := d.text[headEnd:d.skip(headEnd, restOfLine)]
	return d.spliced(from, d.skip(end, restOfLine), head+string(comment)+body)
}

// quotedAs gives a plain text the quotes of the text that it replaces.
func quotedAs(old *yaml.Node, plain string) string {
	read, _ := parseContent("", []byte("k: "+plain)) // The encoder has written it.
	switch {
	case read["k"] != plain || strings.ContainsAny(plain, `'"\`):
		return plain
	case old.Style&yaml.DoubleQuotedStyle != 0:
		return `"` + plain + `"`
	case old.Style&yaml.SingleQuotedStyle != 0:
		return "'" + plain + "'"
	}
	return plain
}

// appended returns the text with one more child at the end of a map or a list that is not empty.
func (d document) appended(holder *yaml.Node, key string, value any) []byte {
	var addition any = map[string]any{key: value}
	if holder.Kind == yaml.SequenceNode {
		addition = []any{value}
	}
	at := d.end(holder.Content[len(holder.Content)-1])
	if isFlow(holder) {
		inBrackets := d.inline(addition)
		return d.spliced(at, at, ", "+inBrackets[1:len(inBrackets)-1])
	}
	at = d.skip(at, restOfLine)
	return d.spliced(at, at, block(addition, d.margin(children(holder)[0])))
}

// inserted returns the text with a new item before the item at a path.
func (d document) inserted(path Path, value any) []byte {
	s := d.find(path)
	at := d.opening(s)
	if isFlow(s.holder) {
		return d.spliced(at, at, d.inline(value)+", ")
	}
	if s.index > 0 { // So the comments above an item stay with it.
		at = d.skip(d.end(s.holder.Content[s.index-1]), restOfLine)
		return d.spliced(at, at, block([]any{value}, d.margin(s)))
	}
	lines := strings.TrimLeft(block([]any{value}, d.margin(s)), " \n")
	return d.spliced(at, at, lines+"\n"+strings.Repeat(" ", d.margin(s)))
}

// without returns the text less a path. It returns nil unless the path is written there, beside another child.
func (d document) without(path Path) []byte {
	s := d.find(path)
	siblings := children(s.holder)
	if s.value == nil || len(siblings) == 1 {
		return nil
	}
	from := d.opening(s)
	startsItsLine := len(bytes.TrimSpace(d.text[d.lineStart(from):from])) == 0
	switch {
	case !isFlow(s.holder) && startsItsLine:
		return d.spliced(d.lineStart(from), d.skip(d.end(s.value), lineAndEnding), "")
	case !isFlow(s.holder): // It follows a dash, where the next key will stand.
		return d.spliced(from, d.opening(siblings[min(s.index+1, len(siblings)-1)]), "")
	case s.index+1 == len(siblings) && !startsItsLine:
		return d.spliced(d.end(siblings[s.index-1].value), d.end(s.value), "")
	}
	return d.spliced(from, d.skip(d.end(s.value), comma), "")
}

// spliced returns the text with a part of it replaced. It uses the file's own line endings.
func (d document) spliced(from, to int, part string) []byte {
	if bytes.Contains(d.text, []byte("\r\n")) {
		part = strings.ReplaceAll(part, "\n", "\r\n")
	}
	return slices.Concat(d.text[:from], []byte(part), d.text[to:])
}

// inline returns a value on one line. A file that is JSON stays JSON.
func (d document) inline(value any) string {
	data, _ := json.Marshal(value) // Set has encoded it before.
	if json.Valid(d.text) {
		return string(data)
	}
	text, err := encode([]any{value}, inBrackets)
	if line := strings.TrimSpace(string(text)); err == nil && !strings.Contains(line, "\n") {
		return line[1 : len(line)-1]
	}
	return string(data)
}

// block returns a value as indented lines. Each line starts with a newline, and the last one does not end in one.
func block(value any, margin int) string {
	text, _ := YAML(value) // Set has encoded it before.
	var lines strings.Builder
	for line := range strings.Lines(string(text)) {
		lines.WriteString("\n")
		if line != "\n" {
			lines.WriteString(strings.Repeat(" ", margin) + strings.TrimSuffix(line, "\n"))
		}
	}
	return lines.String()
}
