package cli

import (
	"errors"
	"log/slog"
	"time"

	"github.com/spf13/cobra"

	"hopwise.dev/hopwise/pkg/internal/agent"
	"hopwise.dev/hopwise/pkg/internal/source"
)

type agentCommand struct {
	repository repositoryFlags
	connection connectionFlags
	interval   time.Duration
}

func newAgent() *cobra.Command {
	var c agentCommand
	cmd := &cobra.Command{
		Use:   "agent [PRODUCT...]",
		Short: "Pull from git and reconcile, for ever",
		RunE:  c.run,
	}
	cmd.Flags().DurationVar(&c.interval, "interval", 15*time.Second, "how often to ask git for a new commit")
	c.repository.register(cmd)
	c.connection.register(cmd)
	c.connection.registerConcurrency(cmd)
	return cmd
}

func (c *agentCommand) run(cmd *cobra.Command, names []string) error {
	if c.interval <= 0 {
		return usagef("--interval must be above zero")
	}
	client, err := c.connection.client()
	if err != nil {
		return err
	}
	c.repository.source.Commits = true
	repository, err := source.Open(c.repository.source)
	if err != nil {
		return err
	}
	a := agent.Agent{
		Client: client, Source: repository, Cluster: c.repository.cluster, Only: names, Interval: c.interval,
		Engine: c.connection.engineOptions(nil), Log: slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), nil)),
	}
	return errors.Join(a.Run(cmd.Context()), repository.Close())
}
