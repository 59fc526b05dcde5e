package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/tools/fleet"
)

// printFleet prints a row for each installation, problems first, and below that why some clusters have no fresh report.
func printFleet(w io.Writer, clusters []fleet.Cluster, now time.Time, colors palette) {
	if len(clusters) == 0 {
		fmt.Fprintln(w, "no cluster matches; check the products' names, and the labels in the cluster files")
		return
	}
	var byUrgency [fleet.NotReporting + 1][][]string
	var faults grouped
	for _, c := range clusters {
		name := terminal.Line(c.Name)
		age := string(c.State)
		if !c.ReportedAt.IsZero() {
			age = strings.TrimPrefix(age+", "+fleet.Age(c.ReportedAt, now)+" ago", "fresh, ")
		}
		if c.Stale {
			faults.add(name, c.Error)
		}
		if len(c.Products) == 0 {
			byUrgency[c.Urgency()] = append(byUrgency[c.Urgency()], []string{name, "-", "-", "-", "-", age, ""})
		}
		for _, r := range c.Products {
			urgency := fleet.UrgencyOf(r)
			if c.Stale {
				urgency = fleet.Silent
			}
			row := []string{
				name,
				r.Name,
				cmp.Or(r.Version, "-"),
				cmp.Or(terminal.Line(r.Target), "-"),
				colors.phase(r.Phase),
				age,
				terminal.Line(r.Message),
			}
			byUrgency[urgency] = append(byUrgency[urgency], row)
		}
	}
	heading := [][]string{{"CLUSTER", "NAME", "VERSION", "TARGET", "PHASE", "REPORT", "MESSAGE"}}
	terminal.Table(w, append(heading, slices.Concat(byUrgency[:]...)...))
	for _, line := range faults.lines() {
		fmt.Fprintln(w, "\n"+line)
	}
}

// grouped collects clusters by message, so that a message that is true of many clusters is printed once.
type grouped struct {
	texts []string
	names map[string][]string
}

func (g *grouped) add(cluster, text string) {
	if g.names == nil {
		g.names = map[string][]string{}
	}
	if g.names[text] == nil {
		g.texts = append(g.texts, text)
	}
	g.names[text] = append(g.names[text], cluster)
}

func (g *grouped) lines() (lines []string) {
	const most = 10
	for _, text := range g.texts {
		lines = append(lines, terminal.Line(terminal.Some(g.names[text], most))+": "+terminal.Text(text))
	}
	return lines
}
