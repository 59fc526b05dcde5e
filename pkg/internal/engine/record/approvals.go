package record

import (
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/plan/approval"
)

// Approve reports whether an approval that a release declares has been given, in git or in the spec, and notes that the
// hop under way has used it. When the hop ends the approval is spent, so that it does not approve a later hop.
func (r *Record) Approve(id string, inGit, inSpec []string) bool {
	hop := r.Journal.Hop
	switch {
	case slices.Contains(hop.Approved, id):
	case approval.Listed(inGit, id) || r.Unspent(id, inSpec):
		hop.Approved = append(hop.Approved, id)
	default:
		return false
	}
	return true
}

// Unspent reports whether the spec has an approval that has not been used.
func (r *Record) Unspent(id string, inSpec []string) bool {
	return slices.ContainsFunc(inSpec, func(line string) bool { return approval.Line(line).Is(id) && !r.IsSpent(line) })
}

// IsSpent reports whether a line of the spec is spent.
func (r *Record) IsSpent(line string) bool {
	return slices.Contains(r.Journal.Spent, line) || slices.Contains(r.Journal.Spent, strings.TrimPrefix(line, "v"))
}

// ForgetSpent notes that the spec no longer has the spent approvals.
func (r *Record) ForgetSpent() { r.Journal.Spent = nil }

// NoteListed takes the lines that the cluster file, or else the spec, lists now. It forgets the grants of other lines, and
// returns the lines of Hopwise's own approvals that have no grant yet.
func (r *Record) NoteListed(lines []string, inGit bool) (unknown []approval.Line) {
	r.Journal.Grants = slices.DeleteFunc(slices.Clone(r.Journal.Grants), func(g approval.Grant) bool {
		return g.InGit == inGit && !slices.Contains(lines, string(g.Line))
	})
	for _, text := range lines {
		line := approval.Line(text)
		known := slices.ContainsFunc(r.Journal.Grants, func(g approval.Grant) bool { return g.InGit == inGit && g.Line == line })
		spent := !inGit && r.IsSpent(text)
		if line.Own() && !known && !spent && !slices.Contains(unknown, line) {
			unknown = append(unknown, line)
		}
	}
	return unknown
}

// Grant notes which change an approval is for.
func (r *Record) Grant(g approval.Grant) { r.Journal.Grants = append(slices.Clip(r.Journal.Grants), g) }

// Spend spends the grants that pass a test. The line of a grant in git stays known, so that it is not taken for a new one.
func (r *Record) Spend(test func(approval.Grant) bool) {
	var grants []approval.Grant
	for _, g := range r.Journal.Grants {
		switch {
		case g.Spent() || !test(g):
			grants = append(grants, g)
		case g.InGit:
			grants = append(grants, approval.Grant{Line: g.Line, InGit: true})
		default:
			r.Journal.Spent = append(r.Journal.Spent, string(g.Line))
		}
	}
	r.Journal.Grants = grants
}

// Unused returns the IDs of the approvals that are given, and that a change can still use.
func (r *Record) Unused(inGit, inSpec []string) []string {
	var ids []string
	for _, g := range r.Journal.Grants {
		if !g.Spent() {
			ids = append(ids, g.Line.ID())
		}
	}
	for _, text := range slices.Concat(inGit, inSpec) {
		line := approval.Line(text)
		used := r.IsSpent(text) || (r.Journal.Hop != nil && slices.Contains(r.Journal.Hop.Approved, text))
		ahead := slices.Contains(inSpec, text) || line.Version().Compare(r.Version()) > 0
		if !line.Own() && !used && ahead {
			ids = append(ids, text)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(ids)))
}
