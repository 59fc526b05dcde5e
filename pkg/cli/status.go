package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/status"
	"hopwise.dev/hopwise/pkg/internal/kube/lease"
	"hopwise.dev/hopwise/pkg/internal/kube/store"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

type statusCommand struct {
	connection         connectionFlags
	format             outputFlag
	watch, allContexts bool
	fleet              fleetFlags
	serve              string
}

func newStatus() *cobra.Command {
	var c statusCommand
	cmd := &cobra.Command{
		Use:   "status [PRODUCT...]",
		Short: "Show what runs, what waits, and why",
		Example: `  hopwise status shop
  hopwise status --fleet -l region=eu
  hopwise status --fleet --serve 127.0.0.1:8080`,
		RunE: c.run,
	}
	c.connection.register(cmd)
	c.format.register(cmd, "text", "json", "yaml", "html")
	c.fleet.register(cmd)
	cmd.Flags().StringVar(&c.serve, "serve", "", "serve the page at this loopback address, and keep it current, until Ctrl-C")
	cmd.Flags().BoolVarP(&c.watch, "watch", "w", false, "show each change, until Ctrl-C")
	cmd.Flags().BoolVar(&c.allContexts, "all-contexts", false, "show every context of the kubeconfig, as one table")
	exclude(cmd, "all-contexts", "watch", "context", "cluster")
	exclude(cmd, "fleet", "watch", "all-contexts", "context")
	exclude(cmd, "serve", "watch", "output")
	return cmd
}

func (c *statusCommand) run(cmd *cobra.Command, names []string) error {
	if err := c.fleet.check(cmd); err != nil {
		return err
	}
	if name := c.fleet.repository.cluster; name != "" && !c.fleet.wanted {
		installations, err := c.connection.installations(cmd.Context(), names)
		if err = cmp.Or(err, c.connection.refuseOtherCluster(cmd.Context(), name, installations)); err != nil {
			return err
		}
	}
	switch {
	case c.serve != "" || c.format.value == "html":
		return c.page(cmd, names)
	case c.fleet.wanted:
		return c.showFleet(cmd, names)
	case c.watch:
		return c.printChanges(cmd, names)
	case c.allContexts:
		return c.survey(cmd, names)
	}
	installations, err := c.connection.installations(cmd.Context(), names)
	if err != nil {
		return err
	}
	return c.print(cmd.OutOrStdout(), reportsOf(installations, c.connection.lastLook(cmd.Context())), paletteFor(cmd.OutOrStdout()))
}

func (c *statusCommand) print(w io.Writer, reports []status.Report, colors palette) error {
	return c.format.print(w, listOf(reports), func(w io.Writer) {
		if len(reports) == 0 {
			fmt.Fprintf(w, "nothing is installed, by the records in the namespace %s\n", c.connection.namespace)
			return
		}
		printStatus(w, reports, colors)
	})
}

// lastLook reads from the lease when an agent was last at work. The result is zero for a user who may read the
// Installations, but not the lease.
func (f *connectionFlags) lastLook(ctx context.Context) lease.Look {
	client, err := f.client()
	if err != nil {
		return lease.Look{}
	}
	look, _ := lease.LastLook(ctx, client, f.namespace, time.Now())
	return look
}

func reportsOf(installations []*api.Installation, look lease.Look) []status.Report {
	reports := make([]status.Report, len(installations))
	for i, installation := range installations {
		reports[i] = status.ReportOf(installation).Looked(look.At, look.Warning())
	}
	return reports
}

// installations returns the Installations whose own name, or whose product's name, is among names. If names is empty,
// it returns all Installations.
func (f *connectionFlags) installations(ctx context.Context, names []string) ([]*api.Installation, error) {
	records, err := f.store()
	if err != nil {
		return nil, err
	}
	all, err := records.List(ctx)
	if err != nil {
		return nil, fmt.Errorf("reading the Installations: %w", err)
	}
	for _, name := range names {
		if len(named(all, []string{name})) == 0 {
			return nil, noInstallation(records, name, all)
		}
	}
	return named(all, names), nil
}

func named(all []*api.Installation, names []string) []*api.Installation {
	return slices.DeleteFunc(slices.Clone(all), func(i *api.Installation) bool {
		return len(names) > 0 && !slices.Contains(names, i.Name) && !slices.Contains(names, i.Spec.Product)
	})
}

func noInstallation(records *store.Store, name string, all []*api.Installation) error {
	if len(all) == 0 {
		return fmt.Errorf("there is no installation %s, nor any other, in %s\n"+
			"  check --context and --state-namespace", name, records.Namespace)
	}
	names := make([]string, len(all))
	for i, installation := range all {
		names[i] = installation.Name
	}
	return fmt.Errorf("there is no installation %s\n  %s", name, catalog.Suggest(name, names))
}
