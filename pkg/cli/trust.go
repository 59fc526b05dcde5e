package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/tools/fleet"
	"hopwise.dev/hopwise/pkg/internal/tools/upstream"
)

type trustCommand struct {
	repository   repositoryFlags
	format       outputFlag
	all, replace bool
}

type trustView struct {
	Clusters []fleet.Acceptance `json:"clusters"`
}

func newTrust() *cobra.Command {
	var c trustCommand
	cmd := &cobra.Command{
		Use:   "trust [CLUSTER...]",
		Short: "Accept the key that signs a cluster's reports, so that promote counts them",
		Long: `Write the key of each cluster's present report to its file, as reports.publicKey, for you to commit.
Compare the fingerprint with the one that the cluster's agent logs, or that apply prints.
It exits 1 if a cluster has no signed report, or has another key already. It still writes the other keys.`,
		Example: "  hopwise trust staging\n  hopwise trust --all",
		RunE: func(cmd *cobra.Command, names []string) error {
			if c.all == (len(names) > 0) {
				return usagef("name the clusters to trust, or give --all")
			}
			return c.repository.read(cmd.Context(), func(repository checkout) error { return c.run(cmd, repository, names) })
		},
	}
	registerFolder(cmd, &c.repository.source.Repo)
	cmd.Flags().BoolVar(&c.all, "all", false, "every cluster whose file has reports")
	cmd.Flags().BoolVar(&c.replace, "replace", false, "replace the key that a cluster has, as when it was rebuilt")
	exclude(cmd, "all", "replace") // Any run may offer a key, so a person names each cluster.
	c.format.register(cmd)
	return cmd
}

func (c *trustCommand) run(cmd *cobra.Command, repository checkout, names []string) error {
	root := repository.source.Dir()
	if root == "" {
		return usagef("--repo must be a folder with files to change; clone the repository first")
	}
	clusters, err := c.clusters(repository.Repository, names)
	if err != nil {
		return err
	}
	acceptances, edits, err := fleetReader().Trust(cmd.Context(), repository.Repository, clusters, c.replace)
	if err == nil && len(edits) > 0 {
		err = upstream.Write(cmd.Context(), root, nil, edits)
	}
	if err != nil {
		return err
	}
	err = c.format.print(cmd.OutOrStdout(), trustView{acceptances}, func(w io.Writer) {
		for _, a := range acceptances {
			fmt.Fprintln(w, about(terminal.Line(a.Name), a.Message))
		}
	})
	if err == nil && slices.ContainsFunc(acceptances, func(a fleet.Acceptance) bool { return a.State == fleet.KeyRefused }) {
		return exitFailed
	}
	return err
}

func (c *trustCommand) clusters(repository *catalog.Repository, names []string) (clusters []*catalog.Cluster, err error) {
	if c.all {
		if names, err = repository.ClusterNames(); err != nil {
			return nil, err
		}
	}
	for _, name := range names {
		cluster, err := repository.Cluster(name)
		if err != nil {
			return nil, err
		}
		if cluster.Reports != nil || !c.all {
			clusters = append(clusters, cluster)
		}
	}
	if len(clusters) == 0 {
		return nil, errors.New("no cluster file has reports\n  add reports: {repo: URL}, and let the clusters report first")
	}
	return clusters, nil
}
