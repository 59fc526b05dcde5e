package catalog

import (
	"fmt"
	"slices"
	"strings"
)

// A field is a position in a file, at which faults are reported. A field that the file lacks has no node, and has its
// parent's place.
type field struct {
	name   string
	node   *node
	place  Place
	report *report
	// templated says that strings here may still be templates.
	templated bool
	// isItem is set for an item of a list. An item has the list's name.
	isItem bool
	// misspelt is set for a missing field that seems to be written under a wrong name. Only the wrong name is reported.
	misspelt bool
}

func (r *report) root(n *node) field {
	return field{report: r}.at("", n)
}

func (f field) key(name string) field { return f.at(name, f.node.get(name)) }

func (f field) item(i int) field {
	var n *node
	if items := f.node.list(); i < len(items) {
		n = items[i]
	}
	f = f.at(f.name, n)
	f.isItem = true
	return f
}

func (f field) at(name string, n *node) field {
	f.misspelt = n == nil && (f.misspelt || slices.Contains(f.report.misspelt[f.node], name))
	// What lies under an unreadable node is unreadable too.
	if !f.report.unread[f.node] {
		f.node = n
	}
	f.name = name
	f.isItem = false
	if n != nil {
		f.place = n.place
	}
	return f
}

// fail reports a fault at this field. The text has the form "cause; remedy".
func (f field) fail(format string, args ...any) {
	if !f.misspelt && !f.report.unread[f.node] {
		message, remedy := splitRemedy(fmt.Sprintf(format, args...))
		f.report.add(f.place, message, remedy)
	}
}

// unreadable reports a node that could not be decoded, as fail does. No further faults are reported for that node.
func (f field) unreadable(format string, args ...any) {
	f.fail(format, args...)
	if f.report.unread == nil {
		f.report.unread = map[*node]bool{}
	}
	f.report.unread[f.node] = true
}

// check reports err, or each error that err joins. An error that starts with the name of a field under f
// is reported at that field.
func (f field) check(err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, each := range joined.Unwrap() {
			f.check(each)
		}
	} else if err != nil {
		subject, _, _ := strings.Cut(err.Error(), " ")
		f.key(strings.TrimSuffix(subject, ":")).fail("%s: %v", f.name, err)
	}
}
