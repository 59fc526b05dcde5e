package page

import (
	"cmp"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/status"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/tools/fleet"
)

// mark shows a state in three ways: by a word, by a sign, and by a CSS class that has a colour.
type mark struct{ Word, Sign, Class string }

var (
	needsApproval = mark{"Approval", "!", "ask"}
	unknown       = mark{"Unknown", "?", "unknown"}
	uninstalled   = mark{"Uninstalled", "–", "well"}
	agentTrouble  = mark{"Agent", "!", "bad"}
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
	Commands []command
	// Was is the last known phase, where the present one is unknown.
	Was api.Phase
}

// command is a remedy, as it is pasted into a shell.
type command struct{ Purpose, Line string }

func newCell(r *row, installation status.Report) *cell {
	c := &cell{Report: installation, mark: unknown, ID: r.Name + ":" + installation.Name, Text: terminal.Text(installation.Message)}
	if at := slices.IndexFunc(marks, func(m mark) bool { return m.Word == string(fleet.ShownPhase(installation)) }); at >= 0 {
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
	for _, remedy := range installation.Remedies {
		c.Commands = append(c.Commands, command{remedy.Purpose, terminal.Command(remedy.Command).String()})
	}
	c.Was = r.LastKnown[c.Name]
	return c
}

// Shown is the version for the matrix.
func (c *cell) Shown() string {
	if c.Target != "" && c.Target != c.Version && c.mark != unknown {
		return strings.TrimSpace(c.Version + " → " + c.Target)
	}
	return cmp.Or(c.Version, "none")
}

// Caption is the word under the version. Trouble that was last reported stays in sight.
func (c *cell) Caption() string {
	if c.Was != "" && !c.Was.AtRest() && c.Was != fleet.PhaseUnknown {
		return "Unknown, was " + string(c.Was)
	}
	return c.Word
}
