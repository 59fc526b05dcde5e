package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"hopwise.dev/hopwise/pkg/internal/engine/status"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
)

const (
	// contextPatience is how long one cluster may hold up the table.
	contextPatience = 10 * time.Second
	contextsAtOnce  = 32
)

type fleetView struct {
	Clusters []contextStatus `json:"clusters"`
}

// contextStatus is one row of status --all-contexts.
type contextStatus struct {
	Context  string          `json:"context"`
	Error    string          `json:"error,omitempty"`
	Products []status.Report `json:"products"`
	// warning is for the table, which has no room for each product's.
	warning string
}

func (c *statusCommand) survey(cmd *cobra.Command, names []string) error {
	rows, err := c.askContexts(cmd.Context(), names)
	if err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	return c.format.print(out, fleetView{rows}, func(w io.Writer) { printContexts(w, rows, paletteFor(out)) })
}

func (c *statusCommand) askContexts(ctx context.Context, names []string) ([]contextStatus, error) {
	config, err := c.connection.loader().RawConfig()
	if err != nil {
		return nil, c.connection.explain(err)
	}
	if len(config.Contexts) == 0 {
		return nil, errors.New("the kubeconfig has no contexts\n  set KUBECONFIG, or give --kubeconfig")
	}
	rows, slots := make([]contextStatus, len(config.Contexts)), make(chan struct{}, contextsAtOnce)
	var asking sync.WaitGroup
	for i, name := range slices.Sorted(maps.Keys(config.Contexts)) {
		slots <- struct{}{}
		asking.Go(func() {
			rows[i] = statusOfContext(ctx, c.connection, name, names)
			<-slots
		})
	}
	asking.Wait()
	return rows, ctx.Err()
}

func statusOfContext(ctx context.Context, connection connectionFlags, name string, names []string) contextStatus {
	ctx, cancel := context.WithTimeout(ctx, contextPatience)
	defer cancel()
	connection.context = name
	// The read is left behind if need be, as a credential plugin that waits for a login heeds no context.
	answer := make(chan contextStatus, 1)
	go func() {
		all, err := connection.installations(ctx, nil)
		row := contextStatus{Context: name, Products: []status.Report{}}
		if err != nil {
			row.Error = err.Error()
		} else {
			look := connection.lastLook(ctx)
			row.Products, row.warning = reportsOf(named(all, names), look), look.Warning()
		}
		answer <- row
	}()
	select {
	case row := <-answer:
		return row
	case <-ctx.Done():
		return contextStatus{Context: name, Error: fmt.Sprintf("no answer in %s", contextPatience), Products: []status.Report{}}
	}
}

// printContexts prints a table of clusters by installations, and below it why some could not be read.
func printContexts(w io.Writer, clusters []contextStatus, colors palette) {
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
		} else if cluster.warning != "" {
			fmt.Fprintln(w, "\n"+about(terminal.Line(cluster.Context), "warning: "+cluster.warning))
		}
	}
}

// installationNames has at least one column, for what is said of a whole cluster.
func installationNames(clusters []contextStatus) []string {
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
