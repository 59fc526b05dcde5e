package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/cli/internal/screen"
	"hopwise.dev/hopwise/pkg/internal/engine/status"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
)

const noProducts = "the cluster file lists no products"

// palette colours phases, where colour is wanted.
type palette bool

func paletteFor(w io.Writer) palette { return palette(screen.Colorful(w)) }

func (p palette) phase(phase api.Phase) string {
	if !p {
		return string(phase)
	}
	color := map[api.Phase]terminal.Color{
		api.PhaseReady:     terminal.Green,
		api.PhaseUpgrading: terminal.Cyan,
		api.PhaseWaiting:   terminal.Yellow,
	}[phase]
	return cmp.Or(color, terminal.Red).Paint(string(phase))
}

// printOutcomes prints the state of each installation after a run.
func printOutcomes(w io.Writer, reports []status.Report, colors palette) {
	if len(reports) == 0 {
		fmt.Fprintln(w, noProducts)
	}
	for _, r := range reports {
		line := r.Name + ": " + colors.phase(r.Phase)
		if r.Version != "" {
			line += " at " + r.Version
		}
		if r.Target != r.Version && r.Target != "" {
			line += ", target " + terminal.Line(r.Target)
		}
		fmt.Fprintln(w, line)
		printDetails(w, r)
	}
}

// printDetails prints all that a report says beyond its phase and versions.
func printDetails(w io.Writer, r status.Report) {
	if r.Message != "" && r.Message != strings.Join(r.Warnings, "\n") {
		fmt.Fprintln(w, "  "+terminal.Indent(r.Message, "  "))
	}
	if len(r.Path) > 1 {
		fmt.Fprintln(w, "  path: "+strings.Join(r.Path, ", "))
	}
	if len(r.Given) > 0 {
		fmt.Fprintln(w, "  approved, and not yet used up: "+terminal.Line(strings.Join(r.Given, ", ")))
	}
	if len(r.Units) > 0 {
		rows := [][]string{{"  UNIT", "STATE", "VERSION", ""}}
		for _, unit := range r.Units {
			message, _, _ := strings.Cut(strings.TrimPrefix(unit.Message, unit.Name+": "), "\n")
			rows = append(rows, []string{"  " + terminal.Line(unit.Name), unit.State, cmp.Or(unit.Version, "-"), terminal.Line(message)})
		}
		terminal.Table(w, rows)
	}
	for _, warning := range r.Warnings {
		fmt.Fprintln(w, "  warning: "+terminal.Indent(warning, "    "))
	}
}

// printStatus prints a table, and below it what each installation has to say.
func printStatus(w io.Writer, reports []status.Report, colors palette) {
	rows := [][]string{{"NAME", "PRODUCT", "VERSION", "TARGET", "PHASE", "COMMIT"}}
	for _, r := range reports {
		rows = append(rows, []string{
			r.Name, r.Product, cmp.Or(r.Version, "-"), cmp.Or(terminal.Line(r.Target), "-"),
			colors.phase(r.Phase), shortCommit(r.Commit),
		})
	}
	terminal.Table(w, rows)
	for _, r := range reports {
		if r.Message == "" && len(r.Warnings)+len(r.Given) == 0 {
			continue
		}
		fmt.Fprintf(w, "\n%s:\n", r.Name)
		printDetails(w, r)
	}
}

func shortCommit(commit string) string {
	hash, dirty := strings.CutSuffix(commit, "-dirty")
	hash = cmp.Or(hash[:min(len(hash), 8)], "-")
	if dirty {
		return hash + "-dirty"
	}
	return hash
}
