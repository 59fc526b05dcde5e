package cli

import (
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/tools/bootstrap"
)

type bootstrapCommand struct {
	repository        repositoryFlags
	connection        connectionFlags
	secrets           secretFlags
	image, pullSecret string
	sopsImage         string
	print             bool
	timeout           time.Duration
}

func newBootstrap() *cobra.Command {
	var c bootstrapCommand
	cmd := &cobra.Command{
		Use:   "bootstrap",
		Short: "Install the agent in a cluster",
		Long: `Check that the agent's credentials can read the cluster file, install the agent, and wait for it.
It can be run again; credentials that are not given again stay as they are.
The file - is standard input.`,
		Example: `  hopwise bootstrap --repo ssh://git@git.example.com/fleet.git --cluster prod --image registry.example.com/hopwise \
    --identity-file deploy-key --known-hosts-file known_hosts`,
		Args: asInUsage,
		RunE: c.run,
	}
	c.repository.register(cmd)
	c.connection.register(cmd)
	c.secrets.register(cmd)
	flags := cmd.Flags()
	flags.Lookup("repo").Usage = "the repository's URL, as the agent reaches it"
	flags.Lookup("ref").Usage = "the branch, tag or commit to follow (default: the repository's own branch)"
	flags.StringVar(&c.image, "image", "", "the agent's image; with no tag, that of this version")
	flags.StringVar(&c.pullSecret, "image-pull-secret", "", "a Secret in the state namespace with the registry's login")
	flags.StringVar(&c.sopsImage, "sops-image", "", "an image with sops, to run its key service beside the agent, for a cloud KMS or Vault")
	flags.BoolVar(&c.print, "print", false, "print the objects, less the Secrets, and reach no cluster or repository")
	flags.DurationVar(&c.timeout, "timeout", 5*time.Minute, "how long to wait for the agent to be ready")
	_ = cmd.MarkFlagRequired("repo")
	_ = cmd.MarkFlagRequired("image")
	return cmd
}

func (c *bootstrapCommand) run(cmd *cobra.Command, _ []string) error {
	agent, err := c.agent()
	if err != nil {
		return err
	}
	if c.print {
		return c.printAgent(cmd, agent)
	}
	if agent.Secrets, err = c.secrets.read(cmd.InOrStdin()); err != nil {
		return err
	}
	agent.TakeKeys()
	client, err := c.connection.connect(cmd.Context())
	if err != nil {
		return err
	}
	installed, err := agent.Install(cmd.Context(), client)
	if err != nil {
		return err
	}
	progress := func(text string) { fmt.Fprintln(cmd.ErrOrStderr(), terminal.Text(text)) }
	progress(fmt.Sprintf("the agent's credentials can read %s, at commit %.12s", installed.File, installed.Commit))
	if installed.Warning != "" {
		progress("warning: " + installed.Warning)
	}
	waiting := func(reason string) { progress("waiting for the agent: " + reason) }
	if err := installed.Await(cmd.Context(), client, c.timeout, waiting); err != nil {
		return err
	}
	return printInstalled(cmd.OutOrStdout(), installed)
}

func (c *bootstrapCommand) agent() (agent bootstrap.Agent, err error) {
	agent = bootstrap.Agent{
		Version: ownVersion, Namespace: c.connection.namespace, ImagePullSecret: c.pullSecret, SOPSImage: c.sopsImage,
		Source: c.repository.source, Cluster: c.repository.cluster,
	}
	if c.timeout <= 0 {
		return agent, usagef("--timeout must be above zero")
	}
	if agent.Image, err = bootstrap.ParseImage(c.image); err != nil {
		return agent, usagef("--image %q: %w", c.image, err)
	}
	if _, err := bootstrap.ParseImage(c.sopsImage); c.sopsImage != "" && err != nil {
		return agent, usagef("--sops-image %q: %w", c.sopsImage, err)
	}
	if err := agent.Validate(); err != nil {
		return agent, usageError{err}
	}
	return agent, nil
}

func (c *bootstrapCommand) printAgent(cmd *cobra.Command, agent bootstrap.Agent) error {
	if agent.Cluster == "" {
		return usagef("--print needs --cluster, as it does not read the repository")
	}
	agent.Secrets = c.secrets.named()
	agent.TakeKeys()
	objects, err := agent.Objects(cmd.Context())
	if err != nil {
		return err
	}
	c.secrets.describe(cmd.ErrOrStderr(), agent.Namespace)
	return render.YAML(cmd.OutOrStdout(), objects)
}

func printInstalled(w io.Writer, installed *bootstrap.Installed) error {
	entry, err := installed.Entry()
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "the agent is ready in %s; hopwise status shows its work\n", installed.Namespace)
	next := "for it to upgrade itself, copy releases/hopwise from Hopwise's source into your releases/, " +
		"and add this to %s; nothing restarts:"
	if installed.Owner != "" {
		next = "it manages itself, so only its Secrets were written; " +
			"its image and settings change by a commit to %s, where these flags would be:"
	}
	fmt.Fprintf(w, next+"\n\n%s", terminal.Text(installed.File), entry)
	return nil
}
