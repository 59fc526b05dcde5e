package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"hopwise.dev/hopwise/pkg/internal/engine"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
)

// The exit statuses of kubectl diff.
const (
	exitDiffers    exit = 1
	exitDiffFailed exit = 2
)

func newDiff() *cobra.Command {
	var repository repositoryFlags
	var connection connectionFlags
	cmd := &cobra.Command{
		Use:   "diff [PRODUCT...]",
		Short: "Show what the next hop would change in the live cluster",
		Long: `Show what the next hop would change in the live cluster, by server-side dry run.
With no hop to take, it shows drift. It writes nothing, and shows no Secret's values.

Exit status, as kubectl diff: 0 no differences; 1 differences; 2 an error.`,
		RunE: func(cmd *cobra.Command, names []string) error {
			err := repository.wanted(cmd.Context(), names, func(wanted engine.Wanted) error {
				previews, err := connection.preview(cmd.Context(), wanted)
				if err != nil {
					return err
				}
				return printDiffs(cmd, previews)
			})
			if err != nil && !errors.As(err, new(exit)) {
				cmd.PrintErrln(terminal.Text(err.Error()))
				return exitDiffFailed
			}
			return err
		},
	}
	repository.register(cmd)
	connection.register(cmd)
	connection.registerConcurrency(cmd)
	return cmd
}

func printDiffs(cmd *cobra.Command, previews []engine.Preview) error {
	var status exit
	for _, p := range previews {
		if p.AdoptionDiffers() {
			fmt.Fprintln(cmd.OutOrStdout(), about(p.Name, p.Err.Error()))
			status = max(status, exitDiffers)
			continue
		}
		diffs, err := p.Diff(cmd.Context())
		var notes []string
		if err == nil {
			notes, err = p.Notes(cmd.Context())
		}
		if err != nil {
			cmd.PrintErrln(about(p.Name, err.Error()))
			status = exitDiffFailed
			continue
		}
		if hops := p.Plan.Hops; len(hops) > 1 {
			cmd.PrintErrln(about(p.Name, fmt.Sprintf("this is the hop to %s, the first of %d", hops[0].To, len(hops))))
		}
		for _, line := range append(notes, p.AddedByHand(cmd.Context())...) {
			fmt.Fprintln(cmd.OutOrStdout(), "# "+about(p.Name, line))
		}
		for _, diff := range diffs {
			status = max(status, exitDiffers)
			fmt.Fprint(cmd.OutOrStdout(), paletteFor(cmd.OutOrStdout()).diff(terminal.Text(diff)))
		}
	}
	if status == 0 {
		return nil
	}
	return status
}

func (p palette) diff(text string) string {
	if !p {
		return text
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if strings.HasPrefix(line, "+") {
			lines[i] = terminal.Green.Paint(line)
		} else if strings.HasPrefix(line, "-") {
			lines[i] = terminal.Red.Paint(line)
		}
	}
	return strings.Join(lines, "\n")
}
