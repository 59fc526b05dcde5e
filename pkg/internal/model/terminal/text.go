// Package terminal writes text for people: safely, and in tables.
package terminal

import (
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Text shows control characters, except for newlines and tabs, as escapes, so that no text can steer a terminal.
func Text(text string) string {
	var safe strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		isControl := unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
		if isControl && r != '\n' && r != '\t' {
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// Line is Text on one line.
func Line(text string) string { return strings.Join(strings.Fields(Text(text)), " ") }

// Indent is Text with a prefix on every line after the first.
func Indent(text, prefix string) string {
	return strings.ReplaceAll(strings.TrimRight(Text(text), "\n"), "\n", "\n"+prefix)
}

// Count gives "1 hop" or "2 hops".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Duration gives a length of time in its two largest units, as in 48h, 2h5m or 1m30s.
func Duration(d time.Duration) string {
	if d >= time.Hour {
		d = d.Truncate(time.Minute)
	}
	return zeroUnits.ReplaceAllString(d.Truncate(time.Second).String(), "$1")
}

var zeroUnits = regexp.MustCompile(`([hm])(0m)?0s$`)

// Color is an ANSI foreground colour.
type Color int

// The colours.
const (
	Red    Color = 31
	Green  Color = 32
	Yellow Color = 33
	Cyan   Color = 36
)

// Paint returns text in the colour.
func (c Color) Paint(text string) string { return fmt.Sprintf("\x1b[%dm%s\x1b[0m", c, text) }

var colorCode = regexp.MustCompile("\x1b\\[\\d+m")

func width(cell string) int { return utf8.RuneCountInString(colorCode.ReplaceAllString(cell, "")) }

// Table lines up rows. Unlike text/tabwriter, it does not count the colour codes of a cell as part of its width.
func Table(w io.Writer, rows [][]string) {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], width(cell))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(cell + strings.Repeat(" ", widths[i]-width(cell)+2))
		}
		fmt.Fprintln(w, strings.TrimRight(line.String(), " "))
	}
}

// Clip takes the middle out of a text that is longer than limit. The start of a message has the place, and its end has
// the cause or the remedy.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit/2]+" … "+text[len(text)-limit/2:], "")
}

// Few returns the first items of a list, and then "and N more" if that leaves some out.
func Few(items []string, limit int) []string {
	if len(items) <= limit {
		return items
	}
	return append(items[:limit:limit], More(len(items)-limit))
}

// More returns the text that stands for the items that a list leaves out.
func More(count int) string { return fmt.Sprintf("and %d more", count) }

// Some joins the first few items of a list with commas, and counts the rest.
func Some(items []string, limit int) string { return strings.Join(Few(items, limit), ", ") }

// Cause returns an error's first line, without the remedies that follow it.
func Cause(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}
