package cli

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/agent"
	"hopwise.dev/hopwise/pkg/internal/engine"
	"hopwise.dev/hopwise/pkg/internal/engine/status"
)

type applyCommand struct {
	repository repositoryFlags
	connection connectionFlags
	format     outputFlag
	dryRun     bool
}

func newApply() *cobra.Command {
	var c applyCommand
	cmd := &cobra.Command{
		Use:   "apply [PRODUCT...]",
		Short: "Bring the cluster to what the repository wants, once",
		Long: `Bring the cluster to what the repository wants, hop by hop, and repair drift.

It is safe to stop at any moment: the next run resumes. It exits 3 when it
meets an approval, a closed window, a hold, or a wait that outlasts its timeout.`,
		RunE: func(cmd *cobra.Command, names []string) error {
			return c.repository.wanted(cmd.Context(), names, func(wanted engine.Wanted) error { return c.run(cmd, wanted) })
		},
	}
	cmd.Flags().BoolVar(&c.dryRun, "dry-run", false, "run the preflight alone, and write nothing")
	c.repository.register(cmd)
	c.connection.register(cmd)
	c.connection.registerConcurrency(cmd)
	c.format.register(cmd)
	return cmd
}

func (c *applyCommand) run(cmd *cobra.Command, wanted engine.Wanted) (err error) {
	var reports []status.Report
	if c.dryRun {
		reports, err = c.check(cmd.Context(), wanted)
	} else {
		progress := newProgress(cmd.ErrOrStderr())
		reports, err = c.connection.apply(cmd.Context(), wanted, progress)
		progress.close()
	}
	if err != nil {
		return err
	}
	reports = slices.DeleteFunc(reports, func(r status.Report) bool { return r.Phase == "" })
	err = c.format.print(cmd.OutOrStdout(), listOf(reports),
		func(w io.Writer) { printOutcomes(w, reports, paletteFor(cmd.OutOrStdout())) })
	return cmp.Or(err, statusOf(reports))
}

func (c *applyCommand) check(ctx context.Context, wanted engine.Wanted) ([]status.Report, error) {
	previews, err := c.connection.preview(ctx, wanted)
	reports := make([]status.Report, len(previews))
	for i, preview := range previews {
		reports[i] = preview.Check(ctx)
	}
	return reports, err
}

// apply reconciles once, under the lease.
func (f *connectionFlags) apply(ctx context.Context, wanted engine.Wanted, progress *progress) ([]status.Report, error) {
	client, err := f.connect(ctx)
	if err != nil {
		return nil, err
	}
	return agent.Once{
		Client: client, Engine: f.engineOptions(progress.observe), ReportsLogin: reportsLogin,
		Say: progress.say, Warn: func(text string) { progress.say(about("warning", text)) },
	}.Run(ctx, wanted)
}

// statusOf returns the exit status for the phases of the installations.
func statusOf(reports []status.Report) error {
	var status error
	for _, r := range reports {
		switch r.Phase {
		case api.PhaseReady, api.PhaseUninstalled, api.PhasePending:
		case api.PhaseWaiting:
			status = exitWaiting
		default:
			return exitFailed
		}
	}
	return status
}
