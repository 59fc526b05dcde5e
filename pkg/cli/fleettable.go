package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"hopwise.dev/hopwise/pkg/internal/model/problem"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/tools/fleet"
)

// mostRemedies bounds the commands under the table. JSON has them all.
const mostRemedies = 20

// printFleet prints a row for each installation, problems first. Below that it says what is wrong with some clusters, and
// which commands would help.
func printFleet(w io.Writer, clusters []fleet.Cluster, now time.Time, colors palette) {
	if len(clusters) == 0 {
		fmt.Fprintln(w, "no cluster matches; check the products' names, and the labels in the cluster files")
		return
	}
	var byUrgency [fleet.NotReporting + 1][][]string
	var faults grouped
	var remedies []string
	for _, c := range clusters {
		name := terminal.Line(c.Name)
		age := string(c.State)
		if !c.ReportedAt.IsZero() {
			age = strings.TrimPrefix(age+", "+fleet.Age(c.ReportedAt, now)+" ago", "fresh, ")
		}
		if c.Stale {
			faults.add(name, c.Error)
		}
		for _, text := range c.Problems {
			faults.add(name, text)
		}
		if len(c.Products) == 0 {
			byUrgency[c.Urgency()] = append(byUrgency[c.Urgency()], []string{name, "-", "-", "-", "-", age, ""})
		}
		for _, r := range c.Products {
			urgency := fleet.UrgencyOf(r)
			if c.Stale || len(c.Problems) > 0 {
				urgency = min(urgency, fleet.Silent)
			}
			for _, remedy := range r.Remedies {
				remedies = append(remedies, about(r.Name+" on "+name, problem.Run(remedy.Purpose, remedy.Command).String()))
			}
			row := []string{
				name,
				r.Name,
				cmp.Or(r.Version, "-"),
				cmp.Or(terminal.Line(r.Target), "-"),
				colors.phase(fleet.ShownPhase(r)),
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
	if len(remedies) > 0 {
		fmt.Fprintln(w, "\n"+strings.Join(terminal.Few(remedies, mostRemedies), "\n"))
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
