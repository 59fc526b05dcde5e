package cli

import (
	"cmp"
	"context"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/cluster"
	"hopwise.dev/hopwise/pkg/internal/state"
	"hopwise.dev/hopwise/pkg/internal/upgrade"
)

// leasePatience is long enough for the lease of a process that was killed to run out.
const leasePatience = 30 * time.Second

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
			return c.repository.wanted(cmd.Context(), names, func(wanted upgrade.Wanted) error { return c.run(cmd, wanted) })
		},
	}
	cmd.Flags().BoolVar(&c.dryRun, "dry-run", false, "run the preflight alone, and write nothing")
	c.repository.register(cmd)
	c.connection.register(cmd)
	c.connection.registerConcurrency(cmd)
	c.format.register(cmd)
	return cmd
}

func (c *applyCommand) run(cmd *cobra.Command, wanted upgrade.Wanted) (err error) {
	var reports []upgrade.Report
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
	reports = slices.DeleteFunc(reports, func(r upgrade.Report) bool { return r.Phase == "" })
	err = c.format.print(cmd.OutOrStdout(), listOf(reports), func(w io.Writer) { printOutcomes(w, reports, paletteFor(cmd.OutOrStdout())) })
	return cmp.Or(err, statusOf(reports))
}

func (c *applyCommand) check(ctx context.Context, wanted upgrade.Wanted) ([]upgrade.Report, error) {
	previews, err := c.connection.preview(ctx, wanted)
	reports := make([]upgrade.Report, len(previews))
	for i, preview := range previews {
		reports[i] = preview.Check(ctx)
	}
	return reports, err
}

// apply reconciles once, under the lease.
func (f *connectionFlags) apply(ctx context.Context, wanted upgrade.Wanted, progress *progress) (reports []upgrade.Report, err error) {
	err = f.holdingLease(ctx, "apply", progress, func(ctx context.Context, client *cluster.Client) error {
		engine, err := upgrade.New(ctx, client, f.engineOptions(progress.observe))
		if err == nil {
			reports, err = engine.Apply(ctx, wanted)
		}
		return err
	})
	return reports, err
}

// holdingLease calls work with a client that writes only while the lease is ours.
func (f *connectionFlags) holdingLease(ctx context.Context, role string, progress *progress, work func(context.Context, *cluster.Client) error) error {
	client, err := f.connect(ctx)
	if err != nil {
		return err
	}
	lease, err := state.NewLease(client, f.namespace, role)
	if err != nil {
		return err
	}
	waiting := func(holder string) { progress.say("waiting for the lease, which " + holder + " holds") }
	return lease.Hold(ctx, leasePatience, waiting, func(ctx context.Context) error { return work(ctx, client.Guarded(lease.Check)) })
}

// statusOf returns the exit status for how installations stand.
func statusOf(reports []upgrade.Report) error {
	var status error
	for _, r := range reports {
		switch r.Phase {
		case api.PhaseReady:
		case api.PhaseWaiting:
			status = exitWaiting
		default:
			return exitFailed
		}
	}
	return status
}
