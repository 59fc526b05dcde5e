package cli

import (
	"log/slog"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"hopwise.dev/hopwise/pkg/internal/agent"
)

type agentCommand struct {
	repository repositoryFlags
	connection connectionFlags
	options    agent.Options
}

func newAgent() *cobra.Command {
	var c agentCommand
	cmd := &cobra.Command{
		Use:   "agent [PRODUCT...]",
		Short: "Pull from git and reconcile, for ever",
		Long: `Pull from git and reconcile, for ever. Of several agents, the one that holds the lease works.

The Secrets are in the state namespace, and a change to one takes effect at once.
Without --git-secret, SSH uses ssh-agent and ~/.ssh. HTTPS_PROXY and NO_PROXY set a proxy.`,
		RunE: c.run,
	}
	flags := cmd.Flags()
	o := &c.options
	flags.DurationVar(&o.Interval, "interval", 15*time.Second, "how often to ask git for a new commit")
	flags.StringVar(&o.Listen, "listen", "", "serve /healthz, /readyz, /metrics and /hook at this address, such as :8080")
	flags.StringVar(&o.GitSecret, "git-secret", "",
		"the Secret with username and password, bearerToken, ca.crt, or identity and known_hosts")
	flags.StringVar(&o.TrustedKeysSecret, "trusted-keys-secret", "",
		"act only on commits signed by an SSH or OpenPGP key in this Secret")
	flags.StringVar(&o.WebhookSecret, "webhook-secret", "", "the Secret whose key token turns on the push webhook")
	c.repository.register(cmd)
	c.connection.register(cmd)
	c.connection.registerConcurrency(cmd)
	// The agent's Deployment always passes --ref and --cluster, even if they are empty. The method check refuses an
	// empty value for the other flags.
	allowEmpty(cmd, "ref", "cluster", "git-secret", "trusted-keys-secret", "webhook-secret")
	return cmd
}

func (c *agentCommand) run(cmd *cobra.Command, names []string) error {
	if err := c.check(cmd); err != nil {
		return err
	}
	client, err := c.connection.client()
	if err != nil {
		return err
	}
	o := c.options
	o.Source = c.repository.source
	o.Cluster = c.repository.cluster
	o.Only = names
	o.Engine = c.connection.engineOptions(nil)
	o.Log = slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), nil))
	return agent.Run(cmd.Context(), client, o)
}

func (c *agentCommand) check(cmd *cobra.Command) error {
	if c.options.Interval <= 0 {
		return usagef("--interval must be above zero")
	}
	if c.options.WebhookSecret != "" && c.options.Listen == "" {
		return usagef("--webhook-secret needs --listen")
	}
	// An empty name is refused too: an unset variable must not turn off the check of signatures.
	for _, name := range []string{"git-secret", "trusted-keys-secret", "webhook-secret"} {
		flag := cmd.Flag(name)
		if faults := validation.IsDNS1123Subdomain(flag.Value.String()); flag.Changed && len(faults) > 0 {
			return usagef("--%s takes the name of a Secret in the state namespace: %s", name, strings.Join(faults, "; "))
		}
	}
	return nil
}
