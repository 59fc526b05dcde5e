package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"k8s.io/apimachinery/pkg/util/validation"

	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/repo/sops"
	"hopwise.dev/hopwise/pkg/internal/tools/importer"
)

type importCommand struct {
	request           importer.Request
	connection        connectionFlags
	repo, namespace   string
	all, printSecrets bool
}

func newImport() *cobra.Command {
	var c importCommand
	cmd := &cobra.Command{
		Use:   "import [NAME...]",
		Short: "Write what Helm, Flux or Argo CD has installed into the repository",
		Long: `Write what Helm, Flux or Argo CD has installed into the repository: the chart and its values, or the manifests, and an entry that adopts it.

NAME is that of a Helm release, a HelmRelease, a Kustomization or an Application, and may start with NAMESPACE/ or kustomization/.
With no name, it lists them.
A value is secret unless there is a reason to think it harmless. Secret values are encrypted for --age, or else stay out of the repository.
It never writes to the cluster.
It ends by comparing what it wrote with the live objects, and prints the steps that end the old tool. Run it again to see which are left.`,
		Example: `  hopwise import
  hopwise import cache --namespace shop --cluster prod
  hopwise import --all --cluster prod --age "$RECIPIENT"
  hopwise import wiki --source https://charts.example`,
		RunE: c.run,
	}
	flags := cmd.Flags()
	registerFolder(cmd, &c.repo)
	c.connection.register(cmd)
	flags.StringVarP(&c.namespace, "namespace", "n", "", "look only in this namespace")
	flags.BoolVar(&c.all, "all", false, "import every release that the cluster file lacks, and list those that cannot be taken")
	flags.StringVar(&c.request.Cluster, "cluster", "", "the cluster file's name; "+
		"a new one is created (optional if there is only one)")
	flags.StringArrayVar(&c.request.Recipients, "age", nil, "encrypt the secret values for this age recipient; may be repeated")
	flags.StringArrayVar(&c.request.Clear, "clear", nil, "write the values under this key in the clear; may be repeated")
	flags.StringVar(&c.request.Source, "source", "", "the chart's folder, archive, chart repository, git URL or oci:// address; "+
		"for manifests, a checkout of their repository")
	flags.BoolVar(&c.request.PlainHTTP, "plain-http", false, "reach an OCI registry without TLS")
	flags.StringVar(&c.request.Version, "version", "",
		"the release's version in the catalog (default: the chart's, or its appVersion where its upstream or recipe goes by that)")
	flags.StringVar(&c.request.Product, "product", "", "the product's name in the catalog (default: the chart's)")
	flags.BoolVar(&c.printSecrets, "print-secrets",
		false, "write only the Secrets that an import asks for, to a pipe")
	exclude(cmd, "print-secrets", "age")
	_ = cmd.RegisterFlagCompletionFunc("version", cobra.NoFileCompletions) // The catalog does not have this version yet.
	return cmd
}

func (c *importCommand) run(cmd *cobra.Command, names []string) error {
	if err := c.check(cmd, names); err != nil {
		return err
	}
	client, err := c.connection.connect(cmd.Context())
	if err != nil {
		return err
	}
	c.request.Client = client.Guarded(func() error { return errors.New("an import does not write to the cluster") })
	c.request.Engine = c.connection.engineOptions(nil)
	releases, err := importer.Find(cmd.Context(), c.request.Client, c.namespace)
	if err != nil {
		return err
	}
	if len(names) == 0 && !c.all {
		listReleases(cmd, releases)
		return nil
	}
	if c.request.Root, err = folderOf(c.repo); err != nil {
		return err
	}
	c.request.Partial = c.all
	if !c.all {
		releases, err = importer.Pick(releases, names)
	}
	if errors.Is(err, importer.ErrNoRelease) || (err == nil && len(releases) == 0) {
		return c.runWithNoRelease(cmd, names, err)
	}
	if err != nil {
		return err
	}
	if c.printSecrets {
		manifests, err := importer.Secrets(cmd.Context(), c.request, releases)
		_, writeErr := cmd.OutOrStdout().Write(manifests)
		return errors.Join(err, writeErr)
	}
	result, err := importer.Import(cmd.Context(), c.request, releases)
	if err == nil {
		c.print(cmd.OutOrStdout(), result)
	}
	return err
}

// runWithNoRelease prints the steps that are left if the releases have been adopted. Otherwise it says that there are none.
func (c *importCommand) runWithNoRelease(cmd *cobra.Command, names []string, notFound error) error {
	result, isFinished, err := importer.Finished(cmd.Context(), c.request, names)
	switch {
	case err != nil:
		return err
	case isFinished && !c.printSecrets:
		fmt.Fprintf(cmd.OutOrStdout(), "Hopwise runs what %s has adopted.\n", result.File)
		c.print(cmd.OutOrStdout(), result)
		return nil
	case notFound == nil:
		listReleases(cmd, nil)
	}
	return notFound
}

func (c *importCommand) check(cmd *cobra.Command, names []string) error {
	if c.all && len(names) > 0 {
		return usagef("--all takes every release; leave it out, or the names")
	}
	for _, flag := range []string{"source", "version", "product"} {
		if cmd.Flags().Changed(flag) && len(names) != 1 {
			return usagef("--%s is for one release; name exactly one", flag)
		}
	}
	for _, flag := range []string{"age", "clear", "print-secrets"} {
		if cmd.Flags().Changed(flag) && len(names) == 0 && !c.all {
			return usagef("--%s does nothing in a listing; name a release, or give --all", flag)
		}
	}
	for flag, name := range map[string]string{"product": c.request.Product, "namespace": c.namespace} {
		if name != "" && len(validation.IsDNS1123Label(name)) > 0 {
			return usagef("--%s cannot be %q; use up to 63 lower-case letters, digits and inner hyphens", flag, name)
		}
	}
	if _, err := version.ParseWritten(c.request.Version); c.request.Version != "" && err != nil {
		return usagef("--version: %w", err)
	}
	for _, recipient := range c.request.Recipients {
		if err := sops.CheckRecipient(recipient); err != nil {
			return usagef("--age: %w", err)
		}
	}
	if file, ok := cmd.OutOrStdout().(*os.File); ok && c.printSecrets && term.IsTerminal(int(file.Fd())) {
		return usagef("--print-secrets would show passwords on the terminal; add: | kubectl create -f -")
	}
	return nil
}
