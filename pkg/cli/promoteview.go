package cli

import (
	"fmt"
	"io"
	"strings"
	"time"

	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/tools/promote"
)

// mostReasons bounds the lines about clusters under one decision. JSON has them all.
const mostReasons = 10

func printDecisions(w io.Writer, decisions []promote.Decision, dryRun bool) {
	if len(decisions) == 0 {
		fmt.Fprintln(w, "nothing is pending: no file has both promotion and products")
	}
	edited := false
	for _, d := range decisions {
		edited = edited || d.State == promote.Promoted
		lines := append([]string{d.Message}, detailsOf(d)...)
		if d.Hold != "" {
			lines = append(lines, "to hold the rest, merge this into "+d.File+":",
				"  "+terminal.Indent(strings.TrimSpace(d.Hold), "  "))
		}
		fmt.Fprintln(w, about(terminal.Line(d.File+": "+d.Name), strings.Join(lines, "\n")))
	}
	if edited && dryRun {
		fmt.Fprintln(w, "no file was edited, as this is a dry run")
	}
}

// detailsOf returns the lines that follow a decision's message.
func detailsOf(d promote.Decision) []string {
	lines := describeClusters(d.Clusters)
	for _, hop := range d.Untested {
		lines = append(lines, "note: no early cluster took the hop from "+hop)
	}
	for _, warning := range d.Warnings {
		lines = append(lines, "warning: "+warning)
	}
	return lines
}

// describeClusters returns one line for each reason, with the clusters that have that reason and the latest of their
// times.
func describeClusters(holdups []promote.Holdup) []string {
	latest := map[string]time.Time{}
	for _, h := range holdups {
		if h.Until.After(latest[h.Reason]) {
			latest[h.Reason] = h.Until
		}
	}
	var reasons grouped
	for _, h := range holdups {
		text := h.Reason
		if until := latest[h.Reason]; !until.IsZero() {
			text += " until " + until.Format(time.RFC3339)
		}
		reasons.add(h.Name, text)
	}
	lines := reasons.lines()
	if len(lines) > mostReasons {
		return append(lines[:mostReasons], terminal.More(len(lines)-mostReasons)+", which -o json lists")
	}
	return lines
}
