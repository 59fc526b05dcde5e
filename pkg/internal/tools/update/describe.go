package update

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/tools/review/output"
)

// Summary says in a line what was done.
func (c Change) Summary() string {
	var added []string
	for _, result := range c.Added {
		added = append(added, path.Base(result.Dir))
	}
	var done []string
	if len(c.Rules.Taken) > 0 {
		done = append(done, "took newer rules")
	}
	if len(added) > 0 {
		done = append(done, "added "+strings.Join(added, ", "))
	}
	if len(c.Bumped) > 0 {
		done = append(done, fmt.Sprintf("set %s to %s in %s", strings.Join(c.Bumped, " and "), c.Version, c.File))
	}
	if len(c.Pruned) > 0 {
		done = append(done, "removed "+strings.Join(c.Pruned, ", "))
	}
	if c.Version == "" {
		return cmp.Or(strings.Join(done, "; "), "nothing to do")
	}
	return cmp.Or(strings.Join(done, "; "), "up to date at "+c.Version)
}

// Remarks returns what has changed in the rules, the warnings, and each release's notes.
func (c Change) Remarks() []string {
	remarks := slices.Concat(c.Rules.Remarks(), c.Warnings)
	for _, result := range c.Added {
		for _, note := range result.Notes {
			remarks = append(remarks, path.Base(result.Dir)+": "+note)
		}
		if len(result.Dropped) > 0 {
			remarks = append(
				remarks,
				fmt.Sprintf("%s: left behind from %s: %s", path.Base(result.Dir), result.Previous, strings.Join(result.Dropped, ", ")),
			)
		}
	}
	return remarks
}

// String gives the versions in order.
func (p Path) String() string {
	text := p.From
	for _, hop := range p.Hops {
		text += " -> " + hop.Version
	}
	return text
}

// Markdown writes a pull request's body. It starts with the withdrawn releases that are in use.
func Markdown(w io.Writer, changes []Change) {
	for _, c := range changes {
		for _, withdrawal := range c.Withdrawn {
			fmt.Fprintf(w, "**%s** %s\n\n", output.Prose(c.Name), output.Prose(withdrawal.String()))
		}
	}
	for _, c := range changes {
		fmt.Fprintf(w, "## %s %s\n\n%s.\n\n", output.Prose(c.Name), output.Prose(c.Version), output.Prose(c.Summary()))
		for _, p := range c.Paths {
			fmt.Fprintf(w, "From %s:\n\n", output.Prose(p.From))
			for i, hop := range p.Hops {
				fmt.Fprintf(w, "%d. **%s**: %s\n",
					i+1, output.Prose(hop.Version), output.Prose(strings.TrimSpace(hop.Reason+". "+terminal.Line(hop.Notes))))
			}
			fmt.Fprintln(w)
		}
		for _, result := range c.Added {
			origin := strings.TrimSpace(result.Origin.Source + " " + result.Origin.Chart + " " + result.Origin.Ref)
			fmt.Fprintf(w, "- %s is from %s\n", output.Code(result.Dir), output.Code(origin))
		}
		for _, remark := range c.Remarks() {
			fmt.Fprintf(w, "- %s\n", output.Prose(terminal.Line(remark)))
		}
		fmt.Fprintln(w)
	}
}
