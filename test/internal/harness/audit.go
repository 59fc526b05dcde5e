package harness

import (
	"slices"
	"strings"

	"hopwise.dev/hopwise/test/sandbox"
)

// Mark makes Requests and Writes start from now.
func (w *World) Mark() {
	w.T.Helper()
	w.marked += len(w.Requests())
}

// Requests returns hopwise's, from the audit log, since Mark.
func (w *World) Requests() []sandbox.Request {
	w.T.Helper()
	all, err := w.Sandbox.Audit(w.NS)
	w.Must(err)
	return all[w.marked:]
}

// Writes returns those that succeeded, but for the writes of Hopwise's own state, as in "patch deployments/web".
func (w *World) Writes() []string {
	w.T.Helper()
	var writes []string
	for _, r := range w.Requests() {
		own := r.Namespace == w.State || r.Name == w.State || r.Name == "installations.hopwise.dev"
		if r.IsWrite() && !own && r.Code < 300 {
			writes = append(writes, r.Verb+" "+strings.TrimRight(r.Resource+"/"+r.Name+"/"+r.Subresource, "/"))
		}
	}
	return writes
}

// IsPull reports whether a write is of the pod that pulls a hop's images.
func IsPull(write string) bool {
	return strings.Contains(write, "pods") && strings.Contains(write, "/hopwise-pull-")
}

// WroteNothing fails the test if there has been a write since Mark.
func (w *World) WroteNothing() {
	w.T.Helper()
	if writes := w.Writes(); len(writes) > 0 {
		w.T.Fatalf("there were writes: %q", writes)
	}
}

// WroteInOrder fails the test unless writes that start with these texts came in this order, among any others.
func (w *World) WroteInOrder(want ...string) {
	w.T.Helper()
	all := w.Writes()
	rest := all
	for _, text := range want {
		at := slices.IndexFunc(rest, func(write string) bool { return strings.HasPrefix(write, w.Expand(text)) })
		if at < 0 {
			w.T.Fatalf("no %q in its place among %q\nthe writes were:\n%s", text, want, strings.Join(all, "\n"))
		}
		rest = rest[at+1:]
	}
}

// Wrote counts the writes that start with a text.
func (w *World) Wrote(text string) int {
	w.T.Helper()
	return len(slices.DeleteFunc(w.Writes(), func(write string) bool { return !strings.HasPrefix(write, w.Expand(text)) }))
}
