package page

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"hopwise.dev/hopwise/pkg/internal/engine/report"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/tools/fleet"
)

// problemsShown is how many problems stand above the matrix. The others are folded.
const problemsShown = 5

type view struct {
	Time         time.Time
	Live, Served bool
	Summary      string
	Counts       []count
	Columns      []string
	Rows         []row
	// Problems and MoreProblems are one list, cut in two.
	Problems, MoreProblems []problemItem
	ProblemCount           int
}

type count struct {
	mark
	N int
}

type row struct {
	fleet.Cluster
	Title, Age, LabelText string
	Problem               bool
	// Worst is the mark of the most urgent installation. It is shown beside the cluster's name, as that installation's
	// cell may be scrolled out of sight. It is zero if all is well.
	Worst mark
	// Cells has nil for a column that the cluster lacks.
	Cells []*cell
}

type problemItem struct {
	mark
	// ID is the ID of the installation's cell. It is empty for clusters with no fresh report.
	ID, Cluster, Name, Text, Command string
	// Clusters has a line for each cluster that has the problem.
	Clusters string
	urgency  fleet.Urgency
}

func newView(content Content) view {
	v := view{Time: content.Time.UTC(), Live: content.Live, Served: content.served}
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
		r := newRow(content, c, len(columns))
		worst := c.Urgency()
		for _, installation := range c.Products {
			installationCell := newCell(content, &r, installation)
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
	all := problemsOf(v.Rows)
	cut := min(len(all), problemsShown)
	v.Problems = all[:cut]
	v.MoreProblems = all[cut:]
	v.ProblemCount = len(all)
	return v
}

func newRow(content Content, c fleet.Cluster, columns int) row {
	r := row{
		Cluster: c,
		Title:   cmp.Or(terminal.Line(c.Name), "this cluster"),
		Problem: c.Urgency().IsProblem(),
		Cells:   make([]*cell, columns),
	}
	switch {
	case c.State == report.Off:
		r.Age = "no reports"
	case c.ReportedAt.IsZero():
		r.Age = string(c.State)
	case content.Live:
		r.Age = "live"
	case c.Stale:
		r.Age = "stale, " + fleet.Age(c.ReportedAt, content.Time)
	default:
		r.Age = fleet.Age(c.ReportedAt, content.Time) + " ago"
	}
	if c.Stale && r.Problem {
		r.Worst = silence
	}
	for _, key := range slices.Sorted(maps.Keys(c.Labels)) {
		r.LabelText += key + "=" + c.Labels[key] + " "
	}
	return r
}

// problemsOf lists the problems, the most urgent first. Clusters that are silent for the same reason, as when their
// repository is down, count as one problem.
func problemsOf(rows []row) (all []problemItem) {
	silent := map[string][]string{}
	for _, r := range rows {
		if r.Stale && r.Problem {
			silent[r.Error] = append(silent[r.Error], r.Title)
		}
		for _, c := range r.Cells {
			if c != nil && c.Problem && !r.Stale {
				text, _, _ := strings.Cut(c.Text, "\n")
				p := problemItem{
					mark:     c.mark,
					ID:       c.ID,
					Cluster:  r.Title,
					Clusters: r.Title,
					Name:     c.Name,
					Text:     text,
					urgency:  fleet.UrgencyOf(c.Report),
				}
				if len(c.Commands) == 1 {
					p.Command = c.Commands[0]
				}
				all = append(all, p)
			}
		}
	}
	for text, names := range silent {
		who := terminal.Some(names, 3)
		all = append(all, problemItem{
			mark: silence, Cluster: who, Clusters: strings.Join(names, "\n"), Text: terminal.Text(text), urgency: fleet.Silent,
		})
	}
	slices.SortStableFunc(all, func(a, b problemItem) int {
		return cmp.Or(cmp.Compare(a.urgency, b.urgency), cmp.Compare(a.Cluster, b.Cluster))
	})
	return all
}
