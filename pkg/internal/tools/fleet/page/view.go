package page

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"hopwise.dev/hopwise/pkg/internal/engine/report"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/tools/fleet"
)

type view struct {
	Time         time.Time
	Live, Served bool
	Summary      string
	// LeftOut says what the command line has narrowed the page to, or is empty.
	LeftOut             string
	Fault, StreamsFault string
	Streams             []stream
	Counts              []count
	Columns             []string
	Rows                []row
	Problems            []problemItem
}

type count struct {
	mark
	N int
}

type row struct {
	fleet.Cluster
	Title, LabelText string
	// ReportState stands before the age of the report. It is empty for a report that counts.
	ReportState string
	Problem     bool
	// Worst is the mark of the most urgent installation. It is shown beside the cluster's name, as that installation's
	// cell may be scrolled out of sight. It is zero if all is well.
	Worst mark
	// Cells has nil for a column that the cluster lacks.
	Cells []*cell
}

type problemItem struct {
	mark
	// ID is the ID of the installation's cell. It is empty for a problem of whole clusters.
	ID, Cluster, Name, Text string
	Commands                []command
	// Clusters has a line for each cluster that has the problem.
	Clusters string
	urgency  fleet.Urgency
}

func newView(content Content) view {
	v := view{Time: content.Time.UTC(), Live: content.Live, Served: content.served, Fault: content.fault, StreamsFault: terminal.Text(content.StreamsFault)}
	clusters := slices.Clone(content.Clusters)
	columns := map[string]int{}
	fleet.Sort(clusters)
	for _, c := range clusters {
		for _, r := range c.Products {
			columns[r.Name] = 0
		}
	}
	v.Columns = slices.Sorted(maps.Keys(columns))
	for i, name := range v.Columns {
		columns[name] = i
	}
	counts := map[mark]int{}
	installations := 0
	for _, c := range clusters {
		r := newRow(c, len(columns))
		worst := c.Urgency()
		for _, installation := range c.Products {
			installationCell := newCell(&r, installation)
			r.Cells[columns[installation.Name]] = installationCell
			counts[installationCell.mark]++
			installations++
			if urgency := fleet.UrgencyOf(installation); urgency < fleet.Well && urgency == worst {
				r.Worst = installationCell.mark
			}
		}
		v.Rows = append(v.Rows, r)
	}
	for _, m := range marks {
		if counts[m] > 0 {
			v.Counts = append(v.Counts, count{m, counts[m]})
		}
	}
	v.Summary = terminal.Count(len(clusters), "cluster") + ", " + terminal.Count(installations, "installation")
	if content.Narrowing != "" {
		v.LeftOut = fmt.Sprintf("This page is narrowed by %s, which leaves out %s.", content.Narrowing, terminal.Count(content.LeftOut, "cluster"))
		if content.LeftOut == 0 {
			v.LeftOut = fmt.Sprintf("This page is narrowed by %s.", content.Narrowing)
		}
	}
	v.Problems = problemsOf(v.Rows)
	for _, s := range content.Streams {
		v.Streams = append(v.Streams, newStream(s))
	}
	return v
}

// Age returns how old something was when the page was made. The script keeps that current.
func (v view) Age(at time.Time) string { return fleet.Age(at, v.Time) }

func newRow(c fleet.Cluster, columns int) row {
	r := row{
		Cluster: c,
		Title:   cmp.Or(terminal.Line(c.Name), "this cluster"),
		Problem: c.Urgency().IsProblem(),
		Cells:   make([]*cell, columns),
	}
	switch c.State {
	case report.Fresh:
	case report.Off:
		r.ReportState = "no reports"
	default:
		r.ReportState = string(c.State)
	}
	if len(c.Problems) > 0 {
		r.Worst = agentTrouble
	}
	if c.Stale && r.Problem {
		r.Worst = silence
	}
	for _, key := range slices.Sorted(maps.Keys(c.Labels)) {
		r.LabelText += key + "=" + c.Labels[key] + " "
	}
	r.LabelText = strings.TrimSpace(r.LabelText)
	return r
}

// problemsOf lists the problems, the most urgent first. Clusters that have the same problem, as when their repository is
// down, count as one.
func problemsOf(rows []row) (all []problemItem) {
	type sharedProblem struct {
		mark
		text string
	}
	shared := map[sharedProblem][]string{}
	for _, r := range rows {
		if r.Stale && r.Problem {
			key := sharedProblem{silence, r.Error}
			shared[key] = append(shared[key], r.Title)
		}
		for _, text := range r.Problems {
			key := sharedProblem{agentTrouble, text}
			shared[key] = append(shared[key], r.Title)
		}
		for _, c := range r.Cells {
			if c != nil && c.Problem && !r.Stale {
				text, _, _ := strings.Cut(c.Text, "\n")
				all = append(all, problemItem{
					mark: c.mark, ID: c.ID, Cluster: r.Title, Clusters: r.Title, Name: c.Name, Text: text, Commands: c.Commands,
					urgency: fleet.UrgencyOf(c.Report),
				})
			}
		}
	}
	for key, names := range shared {
		all = append(all, problemItem{
			mark: key.mark, Cluster: terminal.Some(names, 3), Clusters: strings.Join(names, "\n"), Text: terminal.Text(key.text), urgency: fleet.Silent,
		})
	}
	slices.SortStableFunc(all, func(a, b problemItem) int {
		return cmp.Or(cmp.Compare(a.urgency, b.urgency), cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Text, b.Text))
	})
	return all
}
