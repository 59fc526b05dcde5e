package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"hopwise.dev/hopwise/pkg/internal/engine"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

type planCommand struct {
	repository repositoryFlags
	connection connectionFlags
	format     outputFlag
	graph      outputFlag
	from, to   string
	kubernetes string
}

func newPlan() *cobra.Command {
	var c planCommand
	cmd := &cobra.Command{
		Use:   "plan [PRODUCT...]",
		Short: "Show the hops, their reasons and their steps",
		Example: `  hopwise plan                                # from what the cluster runs
  hopwise plan shop --from 1.0.0 --to 3.0.0   # with no cluster, and no cluster file
  hopwise plan shop --graph=dot               # every release's way to the newest
  hopwise plan --kubernetes 1.36              # what to upgrade before Kubernetes 1.36, in order`,
		RunE: func(cmd *cobra.Command, names []string) error {
			return c.repository.read(cmd.Context(), func(repository checkout) error { return c.run(cmd, repository, names) })
		},
	}
	cmd.Flags().StringVar(&c.from, "from", "", "take this as the installed version, and reach no cluster")
	cmd.Flags().StringVar(&c.to, "to", "", "take this version, channel or range as the target")
	c.repository.register(cmd)
	c.connection.register(cmd)
	c.format.register(cmd, "text", "json", "yaml", "markdown")
	c.registerGraph(cmd)
	c.registerKubernetes(cmd)
	exclude(cmd, "from", "context", "kubeconfig")
	return cmd
}

func (c *planCommand) run(cmd *cobra.Command, repository checkout, names []string) error {
	switch {
	case c.kubernetes != "":
		return c.planKubernetes(cmd, repository, names)
	case c.format.value == "markdown":
		return usagef("-o markdown is for --kubernetes; use text, json or yaml")
	case c.graph.value != "":
		return c.draw(cmd, repository, names)
	}
	cluster, entries, err := c.repository.at(repository, names, c.to)
	if err != nil {
		return err
	}
	var previews []engine.Preview
	if c.from != "" {
		previews, err = c.offline(cmd.Context(), repository, cluster, entries, len(names))
	} else {
		previews, err = c.connection.preview(cmd.Context(),
			engine.Wanted{Repository: repository.Repository, Cluster: cluster, Only: names})
	}
	if err != nil {
		return err
	}
	return c.show(cmd.Context(), cmd, previews)
}

func (c *planCommand) offline(
	ctx context.Context,
	repository checkout,
	cluster *catalog.Cluster,
	entries []*catalog.Entry,
	named int,
) ([]engine.Preview, error) {
	from, err := parseFrom(c.from)
	if err != nil {
		return nil, err
	}
	if named == 0 && len(entries) != 1 {
		return nil, usagef("name the product that the version %s is of", c.from)
	}
	previews := make([]engine.Preview, len(entries))
	for i, entry := range entries {
		planner := plan.Planner{Context: ctx, Repository: repository.Repository, Cluster: cluster, Entry: entry, From: from}
		previews[i].Name = entry.Name
		previews[i].Plan, previews[i].Err = planner.Plan()
	}
	return previews, nil
}

func (c *planCommand) show(ctx context.Context, cmd *cobra.Command, previews []engine.Preview) error {
	var views []planView
	var status error
	for _, p := range previews {
		if p.Err == nil {
			views = append(views, viewPlan(ctx, p.Plan))
			if c.from == "" { // Offline, a release may need what only a cluster has.
				p.Err = p.Plan.Err()
			}
		}
		if p.Err != nil {
			cmd.PrintErrln(about(p.Name, p.Err.Error()))
			status = exitFailed
		}
	}
	err := c.format.print(cmd.OutOrStdout(), listOf(views), func(w io.Writer) {
		if len(previews) == 0 {
			fmt.Fprintln(w, noProducts)
		}
		for _, view := range views {
			view.print(w)
		}
	})
	return cmp.Or(err, status)
}
