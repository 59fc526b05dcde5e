package textdiff

import (
	"hash/fnv"
	"slices"
	"strings"
)

// placeDepth is how many of the innermost fields a hunk's header names.
const placeDepth = 6

// A document is YAML whose lines know what they are nested in.
type document struct {
	text  string
	lines []line
}

type line struct {
	start, indent int
	// parent is -1 at the top.
	parent int
	// key is a hash of the line's text and the text of all its parents.
	key uint64
}

func parse(text string) *document {
	d := &document{text: text}
	start := 0
	for content := range strings.Lines(text) {
		l := line{start: start, indent: len(content) - len(strings.TrimLeft(content, " -")), parent: len(d.lines) - 1}
		if content == "\n" && l.parent >= 0 {
			l.indent = d.lines[l.parent].indent
		}
		for l.parent >= 0 && d.lines[l.parent].indent >= l.indent {
			l.parent = d.lines[l.parent].parent
		}
		sum := fnv.New64a()
		_, _ = sum.Write([]byte(content))
		l.key = sum.Sum64()
		if l.parent >= 0 {
			l.key += 31 * d.lines[l.parent].key
		}
		d.lines = append(d.lines, l)
		start = start + len(content)
	}
	return d
}

func (d *document) offset(i int) int {
	if i == len(d.lines) {
		return len(d.text)
	}
	return d.lines[i].start
}

func (d *document) between(from, to int) string { return d.text[d.offset(from):d.offset(to)] }

// place names the fields that hold a line, as in spec.template.spec.containers.
func (d *document) place(i int) string {
	var names []string
	for i = d.lines[i].parent; i >= 0; i = d.lines[i].parent {
		name, _, isField := strings.Cut(strings.TrimLeft(d.between(i, i+1), " -"), ":")
		if isField && name != "properties" {
			names = append(names, strings.Trim(name, `"`))
		}
	}
	if len(names) > placeDepth {
		names = append(names[:placeDepth], "..")
	}
	slices.Reverse(names)
	return strings.Join(names, ".")
}
