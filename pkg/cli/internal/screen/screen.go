// Package screen writes to a terminal, with lines that stay live.
package screen

import (
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/term"

	"hopwise.dev/hopwise/pkg/internal/model/terminal"
)

// IsTerminal reports whether w is a terminal that can move its cursor.
func IsTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// Colorful reports whether w is a terminal whose user has not set NO_COLOR.
func Colorful(w io.Writer) bool { return IsTerminal(w) && os.Getenv("NO_COLOR") == "" }

// Screen prints lines that stay, and on a terminal keeps live lines below them.
// It never hides the cursor, so a kill leaves the terminal as it was. It is safe for concurrent use.
type Screen struct {
	w    io.Writer
	live bool

	mu    sync.Mutex
	lines map[string]string
	drawn int
}

// New returns a screen on w.
func New(w io.Writer) *Screen {
	return &Screen{w: w, live: IsTerminal(w), lines: map[string]string{}}
}

// Live reports whether Set shows anything.
func (s *Screen) Live() bool { return s.live }

// Print prints text that stays on the screen.
func (s *Screen) Print(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.redraw(terminal.Text(text) + "\n")
}

// Set shows the live line of a key, or removes it if line is empty.
func (s *Screen) Set(key, line string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	line = terminal.Line(line)
	if !s.live || s.lines[key] == line {
		return
	}
	s.lines[key] = line
	if line == "" {
		delete(s.lines, key)
	}
	s.redraw("")
}

// Close removes the live lines.
func (s *Screen) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.lines)
	s.redraw("")
}

func (s *Screen) redraw(above string) {
	var out strings.Builder
	if s.drawn > 0 {
		fmt.Fprintf(&out, "\r\x1b[%dA\x1b[J", s.drawn)
	}
	out.WriteString(above)
	columns, rows := s.size()
	s.drawn = 0
	for _, key := range slices.Sorted(maps.Keys(s.lines)) {
		// A line that would take more than three rows is cut. The terminal never has to wrap a line, so that all rows
		// can be erased.
		for row := range slices.Chunk(clip([]rune(s.lines[key]), 3*(columns-1)), columns-1) {
			if s.drawn < rows-1 {
				out.WriteString(string(row) + "\n")
				s.drawn++
			}
		}
	}
	_, _ = io.WriteString(s.w, out.String()) // Progress that cannot be shown must not stop the work.
}

func clip(line []rune, limit int) []rune {
	if len(line) <= limit {
		return line
	}
	return append(line[:limit-1], '…')
}

func (s *Screen) size() (columns, rows int) {
	if s.live {
		columns, rows, _ = term.GetSize(int(s.w.(*os.File).Fd()))
	}
	if columns < 10 || rows < 2 {
		return 80, 24
	}
	return columns, rows
}
