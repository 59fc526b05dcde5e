package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/source"
	"hopwise.dev/hopwise/pkg/internal/tools/upstream"
)

func newAdd() *cobra.Command {
	var request upstream.Request
	var repo string
	cmd := &cobra.Command{
		Use:   "add PRODUCT VERSION [SOURCE...]",
		Short: "Copy a release into the catalog",
		Long: `Copy a release into the catalog, so that the agent needs nothing but git.

SOURCE is a file, a folder, a URL, a git URL, a chart repository or an oci:// chart. With none, it is the product's upstream.
It records the origin, carries the previous release.yaml forward, and never overwrites.`,
		Example: `  hopwise add rook 1.19.10
  hopwise add shop 1.1.0 ./install.yaml
  hopwise add shop 1.2.0 https://git.example/shop.git --ref v1.2.0 --path deploy
  hopwise add cache 4.1.0 https://charts.example --chart cache`,
		Args: asInUsage,
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Product = args[0]
			request.Version = args[1]
			if len(args) > 2 {
				request.Source = args[2]
				request.More = args[3:]
			}
			return add(cmd, repo, request)
		},
	}
	flags := cmd.Flags()
	registerFolder(cmd, &repo)
	flags.StringVar(&request.Ref, "ref", "", "the source's branch, tag or commit; or the chart's version, if it is not VERSION")
	flags.StringArrayVar(&request.Paths, "path", nil, "a file or subfolder to take from the source; may be repeated")
	flags.StringVar(&request.Chart, "chart", "", "the chart to take, where SOURCE is a chart repository")
	flags.StringVar(&request.Digest, "digest", "", "refuse a source that does not have this digest")
	flags.BoolVar(&request.PlainHTTP, "plain-http", false, "reach an OCI registry without TLS")
	return cmd
}

func add(cmd *cobra.Command, repo string, request upstream.Request) error {
	v, err := version.ParseWritten(request.Version)
	if err != nil {
		return usageError{err}
	}
	if request.Root, err = folderOf(repo); err != nil {
		return err
	}
	known, _ := catalog.Open(os.DirFS(request.Root)).ProductNames() // Add reports a catalog that cannot be read.
	if request.Source == "" {
		cmd.PrintErrf("%s: fetching %s\n", terminal.Line(request.Product), v)
	}
	result, err := upstream.Add(cmd.Context(), request)
	if err != nil {
		return err
	}
	text := describeAdded(result)
	if !slices.Contains(known, request.Product) {
		text += fmt.Sprintf("\n  %s is a new product; "+
			"to install it, add this under products in a cluster file: %[1]s: {version: %s}", request.Product, v)
	}
	fmt.Fprintln(cmd.OutOrStdout(), terminal.Text(text))
	return nil
}

// registerFolder adds the --repo of a command that changes files.
func registerFolder(cmd *cobra.Command, repo *string) {
	cmd.Flags().StringVar(repo, "repo", "", "the folder that has releases/ (default: the repository around the current folder)")
}

// folderOf returns the repository's folder on disk.
func folderOf(repo string) (string, error) {
	s, err := source.Open(source.Options{Repo: repo})
	if err != nil {
		return "", err
	}
	if s.Dir() == "" {
		err = usagef("--repo must be a folder with files to change; clone the repository first")
	}
	return s.Dir(), errors.Join(err, s.Close())
}

func describeAdded(r upstream.Result) string {
	lines := []string{fmt.Sprintf("added %s: %s", r.Dir, terminal.Count(r.Files, "file"))}
	if len(r.Carried) > 0 {
		lines = append(lines, fmt.Sprintf("carried forward from %s: %s", r.Previous, strings.Join(r.Carried, ", ")))
	}
	if len(r.Dropped) > 0 {
		lines = append(lines, "left behind: "+strings.Join(r.Dropped, ", "))
	}
	for _, note := range r.Notes {
		lines = append(lines, "note: "+terminal.Indent(note, "    "))
	}
	return strings.Join(lines, "\n  ")
}
