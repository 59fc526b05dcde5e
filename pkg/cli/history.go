package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
)

type historyView struct {
	Name    string             `json:"name"`
	Product string             `json:"product"`
	History []api.HistoryEntry `json:"history"`
	Audit   []api.AuditEntry   `json:"audit"`
}

func newHistory() *cobra.Command {
	var connection connectionFlags
	var format outputFlag
	cmd := &cobra.Command{
		Use:   "history [PRODUCT...]",
		Short: "Show the hops that were taken, and who approved, paused or retried",
		RunE: func(cmd *cobra.Command, names []string) error {
			installations, err := connection.installations(cmd.Context(), names)
			if err != nil {
				return err
			}
			var views []historyView
			for _, i := range installations {
				history := append([]api.HistoryEntry{}, i.Status.History...)
				views = append(views, historyView{i.Name, i.Spec.Product, history, record.Audit(i)})
			}
			return format.print(cmd.OutOrStdout(), listOf(views), func(w io.Writer) {
				printHistory(w, views)
				printAudit(w, views)
			})
		},
	}
	connection.register(cmd)
	format.register(cmd)
	return cmd
}

func printHistory(w io.Writer, views []historyView) {
	rows := [][]string{{"NAME", "TIME", "KIND", "FROM", "TO", "RESULT", "TOOK", "COMMIT", "MESSAGE"}}
	for _, view := range views {
		for _, e := range view.History {
			message, _, _ := strings.Cut(e.Message, "\n")
			if len(e.Created) > 0 {
				message += "; created " + strings.Join(e.Created, ", ")
			}
			rows = append(rows, []string{
				view.Name, e.Time.UTC().Format(time.RFC3339), e.Kind, cmp.Or(e.From, "-"), cmp.Or(e.To, "-"), e.Result,
				e.Time.Sub(e.Started.Time).String(), shortCommit(e.Commit), terminal.Line(message),
			})
		}
	}
	if len(rows) == 1 {
		fmt.Fprintln(w, "no hop has been taken")
		return
	}
	terminal.Table(w, rows)
}

func printAudit(w io.Writer, views []historyView) {
	rows := [][]string{{"NAME", "TIME", "ACTION", "BY", "HOW THAT IS KNOWN"}}
	for _, view := range views {
		for _, e := range view.Audit {
			if e.Commit != "" {
				e.How += ", " + shortCommit(e.Commit)
			}
			rows = append(rows, []string{
				view.Name, e.Time.UTC().Format(time.RFC3339), terminal.Line(e.Kind + " " + e.ID), cmp.Or(terminal.Line(e.By),
					"-"), terminal.Line(e.How),
			})
		}
	}
	if len(rows) > 1 {
		fmt.Fprintln(w)
		terminal.Table(w, rows)
	}
}
