package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/tools/kubeplan"
	"hopwise.dev/hopwise/pkg/internal/tools/review/offline"
)

func (c *planCommand) registerKubernetes(cmd *cobra.Command) {
	cmd.Flags().StringVar(&c.kubernetes, "kubernetes", "",
		"order the upgrades that lead to this version of Kubernetes, for --cluster or for all, and reach no cluster")
	exclude(cmd, "kubernetes", "from", "to", "graph", "context", "kubeconfig")
}

func (c *planCommand) planKubernetes(cmd *cobra.Command, checkout checkout, products []string) error {
	target, err := version.ParseKubernetes(c.kubernetes)
	if err != nil {
		return usagef("--kubernetes: %w", err)
	}
	if len(products) > 0 {
		return usagef("--kubernetes is for all of a cluster's products; name none")
	}
	repository := offline.Open(checkout.snapshot.Files)
	clusters, err := c.repository.clusters(repository)
	if err != nil {
		return err
	}
	found, err := kubeplan.For(cmd.Context(), repository, clusters, target)
	if err != nil {
		return err
	}
	text := found.Text
	if c.format.value == "markdown" {
		text = found.Markdown
	}
	var status error
	if len(found.Obstacles) > 0 {
		status = exitFailed
	}
	return cmp.Or(c.format.print(cmd.OutOrStdout(), found, text), status)
}
