package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"hopwise.dev/hopwise/pkg/internal/engine/status"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/tools/fleet"
)

type fleetView struct {
	Clusters []fleet.Context `json:"clusters"`
}

func (c *statusCommand) survey(cmd *cobra.Command, names []string) error {
	rows, err := c.askContexts(cmd.Context(), names)
	if err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	return c.format.print(out, fleetView{rows}, func(w io.Writer) { printContexts(w, rows, paletteFor(out)) })
}

func (c *statusCommand) askContexts(ctx context.Context, names []string) ([]fleet.Context, error) {
	config, err := c.connection.loader().RawConfig()
	if err != nil {
		return nil, c.connection.explain(err)
	}
	if len(config.Contexts) == 0 {
		return nil, errors.New("the kubeconfig has no contexts\n  set KUBECONFIG, or give --kubeconfig")
	}
	return fleet.AskContexts(ctx, slices.Sorted(maps.Keys(config.Contexts)), func(ctx context.Context, name string) (fleet.Context, error) {
		connection := c.connection
		connection.context = name
		all, err := connection.installations(ctx, nil)
		if err != nil {
			return fleet.Context{}, err
		}
		look := connection.lastLook(ctx)
		return fleet.Context{Products: reportsOf(named(all, names), look), Warning: look.Warning()}, nil
	})
}

// printContexts prints a table of clusters by installations, and below it why some could not be read.
func printContexts(w io.Writer, clusters []fleet.Context, colors palette) {
	names := installationNames(clusters)
	rows := [][]string{append([]string{"CONTEXT"}, names...)}
	for _, cluster := range clusters {
		row := append([]string{terminal.Line(cluster.Context)}, slices.Repeat([]string{"-"}, len(names))...)
		for _, r := range cluster.Products {
			row[1+slices.Index(names, r.Name)] = cell(r, colors)
		}
		if cluster.Error != "" {
			clear(row[1:])
			row[1] = "unreachable"
		}
		rows = append(rows, row)
	}
	terminal.Table(w, rows)
	for _, cluster := range clusters {
		if cluster.Error != "" {
			fmt.Fprintln(w, "\n"+about(terminal.Line(cluster.Context), cluster.Error))
		} else if cluster.Warning != "" {
			fmt.Fprintln(w, "\n"+about(terminal.Line(cluster.Context), "warning: "+cluster.Warning))
		}
	}
}

// installationNames returns the table's columns. There is always at least one column, for what is said of a whole
// cluster.
func installationNames(clusters []fleet.Context) []string {
	var names []string
	for _, cluster := range clusters {
		for _, r := range cluster.Products {
			names = append(names, r.Name)
		}
	}
	slices.Sort(names)
	if len(names) == 0 {
		return []string{"PRODUCTS"}
	}
	return slices.Compact(names)
}

// cell gives "2.0.0 Ready" or "1.0.0 -> 3.0.0 Upgrading".
func cell(r status.Report, colors palette) string {
	versions := cmp.Or(r.Version, "none")
	if r.Target != "" && r.Target != r.Version {
		versions += " -> " + r.Target
	}
	return terminal.Line(versions) + " " + colors.phase(r.Phase)
}
