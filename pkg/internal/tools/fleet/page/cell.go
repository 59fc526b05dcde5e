package page

import (
	"cmp"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/status"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/plan/approval"
	"hopwise.dev/hopwise/pkg/internal/tools/fleet"
)

// mark shows a state in three ways: by a word, by a sign, and by a CSS class that has a colour.
type mark struct{ Word, Sign, Class string }

var (
	needsApproval = mark{"Approval", "!", "ask"}
	unknown       = mark{"Unknown", "?", "unknown"}
	uninstalled   = mark{"Uninstalled", "–", "well"}
	silence       = mark{"Silent", "?", "unknown"}
	marks         = []mark{
		{"Failed", "✕", "bad"}, {"Degraded", "▼", "bad"}, {"Blocked", "⊘", "bad"}, needsApproval, unknown,
		{"Waiting", "◔", "wait"}, {"Upgrading", "↑", "move"}, {"Ready", "✓", "well"},
	}
)

// cell is one installation, in the matrix and in its own panel.
type cell struct {
	status.Report
	mark
	ID, Text string
	Problem  bool
	// Began is set if the first hop of Path is under way.
	Began    bool
	Commands []string
}

func newCell(content Content, r *row, installation status.Report) *cell {
	c := &cell{Report: installation, mark: unknown, ID: r.Name + ":" + installation.Name, Text: terminal.Text(installation.Message)}
	if at := slices.IndexFunc(marks, func(m mark) bool { return m.Word == string(c.Phase) }); at >= 0 {
		c.mark = marks[at]
	}
	if c.Phase == api.PhaseUninstalled {
		c.mark = uninstalled
	}
	urgency := fleet.UrgencyOf(installation)
	if urgency == fleet.NeedsApproval {
		c.mark = needsApproval
	}
	c.Problem = urgency.IsProblem() || r.Stale
	underWay := c.InHop || len(c.Steps) > 0 || c.Phase == api.PhaseUpgrading
	c.Began = len(c.Path) > 0 && underWay
	c.Warnings = slices.DeleteFunc(slices.Clone(c.Warnings), func(w string) bool { return strings.Contains(c.Message, w) })
	for _, command := range remedies(installation, slices.Contains(r.Retry, c.Name)) {
		if content.Live {
			command = command.WithFlag("--context", r.Name)
		}
		command = command.WithFlag("--kubeconfig", content.Kubeconfig).WithFlag("--state-namespace", content.Namespace)
		c.Commands = append(c.Commands, command.String())
	}
	return c
}

// Shown is the version for the matrix.
func (c *cell) Shown() string {
	if c.Target != "" && c.Target != c.Version && c.mark != unknown {
		return strings.TrimSpace(c.Version + " → " + c.Target)
	}
	return cmp.Or(c.Version, "none")
}

// remedies returns the commands that end a wait. They are built here, and never taken from a report's text.
func remedies(r status.Report, retry bool) (commands []terminal.Command) {
	ids := r.Approvals
	if r.WaitingFor == string(step.AwaitsWindow) && r.Target != "" {
		ids = []string{r.Target + "/" + approval.OutsideWindow}
	}
	for _, id := range ids {
		if !strings.HasPrefix(id, "-") { // No real ID starts with "-", and it would be read as a flag.
			commands = append(commands, problem.Approve(r.Name, id))
		}
	}
	if r.WaitingFor == string(step.AwaitsResume) {
		commands = append(commands, problem.Resume(r.Name))
	}
	if retry {
		commands = append(commands, problem.Retry(r.Name))
	}
	return commands
}
