package cli

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/tools/graph"
)

func (c *planCommand) registerGraph(cmd *cobra.Command) {
	c.graph.choices = []string{"mermaid", "dot"}
	cmd.Flags().VarPF(&c.graph, "graph", "",
		"draw how each release gets to the newest, or to --to, as mermaid or dot").NoOptDefVal = "mermaid"
	exclude(cmd, "graph", "output", "context", "kubeconfig")
}

func (c *planCommand) draw(cmd *cobra.Command, repository checkout, names []string) error {
	products, _ := repository.ProductNames()
	// The flag's value is optional, so the format of "--graph dot" comes as a name.
	if i := slices.IndexFunc(names, func(name string) bool {
		return slices.Contains(c.graph.choices, name) && !slices.Contains(products, name)
	}); i >= 0 {
		c.graph.value = names[i]
		names = slices.Concat(names[:i], names[i+1:])
	}
	if len(names) == 0 {
		names = products
	}
	if len(names) != 1 {
		return usagef("name one product to draw")
	}
	cluster, entries, err := c.repository.at(repository, names, cmp.Or(c.to, "latest"))
	if err != nil {
		return err
	}
	planner := plan.Planner{Context: cmd.Context(), Repository: repository.Repository, Cluster: cluster, Entry: entries[0]}
	if planner.From, err = parseFrom(c.from); err != nil {
		return err
	}
	target, err := planner.Target(version.Version{})
	if err != nil {
		return err
	}
	drawing := map[string]func(*graph.Graph) string{"mermaid": (*graph.Graph).Mermaid, "dot": (*graph.Graph).DOT}[c.graph.value]
	_, err = fmt.Fprint(cmd.OutOrStdout(), drawing(graph.New(planner, target.Release)))
	return err
}
