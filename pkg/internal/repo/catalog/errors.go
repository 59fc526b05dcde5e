package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"unicode"

	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

// maxShown keeps a fault that every release inherits from filling a terminal or a status.
const maxShown = 50

// Place is a line of a file, or with Line 0 a whole file or folder.
type Place struct {
	File string
	Line int
}

func (p Place) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Error is a fault in the repository.
type Error struct {
	Place   Place
	Message string
	Remedy  string
}

func (e Error) Error() string {
	text := e.Message
	if e.Place.File != "" {
		text = e.Place.String() + ": " + text
	}
	if e.Remedy == "" {
		return OneLine(text)
	}
	return OneLine(text) + "\n  " + OneLine(e.Remedy)
}

// OneLine replaces control characters with spaces, so that a user's text cannot break a message's layout
// or control a terminal.
func OneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, unicode.IsControl), " ")
}

// Errors are all the faults found, in the order of their places.
type Errors []Error

func (list Errors) Error() string {
	var lines []string
	for _, e := range list[:min(len(list), maxShown)] {
		lines = append(lines, e.Error())
	}
	if len(list) > maxShown {
		lines = append(lines, terminal.More(len(list)-maxShown))
	}
	return strings.Join(lines, "\n")
}

// A report collects faults.
type report struct {
	faults Errors
	// unread holds the nodes that could not be decoded, so that they are not also reported as missing.
	unread map[*node]bool
	// misspelt has, for a map, the names that its unknown fields seem to be typos for.
	misspelt map[*node][]string
}

func (r *report) add(place Place, message, remedy string) {
	r.faults = append(r.faults, Error{place, message, remedy})
}

// addRead adds an error from reading or parsing file to the faults.
func (r *report) addRead(file string, err error) {
	if list, ok := errors.AsType[Errors](err); ok {
		r.faults = append(r.faults, list...)
	} else if e, ok := errors.AsType[*yamlfile.Error](err); ok {
		message, remedy := splitRemedy(e.Message)
		r.add(Place{file, e.Line}, message, remedy)
	} else if e, ok := errors.AsType[*fs.PathError](err); ok {
		r.add(Place{File: file}, "cannot be read: "+e.Err.Error(), "")
	} else {
		r.add(Place{File: file}, err.Error(), "")
	}
}

// splitRemedy splits an error text of the form "cause; remedy", as other packages write it.
func splitRemedy(text string) (message, remedy string) {
	if i := strings.LastIndex(text, "; "); i >= 0 {
		return text[:i], text[i+2:]
	}
	return text, ""
}

// err returns the faults as Errors, each once, or nil.
func (r *report) err() error {
	if len(r.faults) == 0 {
		return nil
	}
	sorted := slices.SortedFunc(slices.Values(r.faults), func(a, b Error) int {
		return cmp.Or(cmp.Compare(a.Place.File, b.Place.File),
			cmp.Compare(a.Place.Line, b.Place.Line), cmp.Compare(a.Message, b.Message))
	})
	return Errors(slices.Compact(sorted))
}
