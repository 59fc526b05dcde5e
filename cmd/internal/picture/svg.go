package main

import (
	"fmt"
	"html"
	"strings"
	"unicode/utf8"
)

// In pixels. Monospace fonts are about 0.6 as wide as they are high.
const (
	fontSize   = 13
	cellWidth  = 8
	lineHeight = 18
	margin     = 16
)

const plain = "#c9d1d9"

// colors are by how a line starts. The first that fits counts.
var colors = []struct{ start, color string }{
	{"# ", "#e3b341"},
	{"$ ", "#79c0ff"},
	{"--- ", plain},
	{"+++ ", plain},
	{"-", "#ff7b72"},
	{"+", "#7ee787"},
	{"agent: finished", "#7ee787"},
}

func draw(lines []string) string {
	var text strings.Builder
	var columns int
	for i, line := range lines {
		columns = max(columns, utf8.RuneCountInString(line))
		if line != "" {
			fmt.Fprintf(&text, "<text x=\"%d\" y=\"%d\" fill=%q xml:space=\"preserve\">%s</text>\n",
				margin, margin+fontSize+i*lineHeight, colorOf(line), html.EscapeString(line))
		}
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" `+
		`font-family="ui-monospace, Menlo, Consolas, monospace" font-size="%d">
<rect width="100%%" height="100%%" rx="8" fill="#161b22"/>
%s</svg>
`, 2*margin+columns*cellWidth, 2*margin+len(lines)*lineHeight, fontSize, text.String())
}

func colorOf(line string) string {
	for _, c := range colors {
		if strings.HasPrefix(line, c.start) {
			return c.color
		}
	}
	return plain
}
