package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"hopwise.dev/hopwise/pkg/internal/tools/lint"
)

type lintCommand struct {
	repository repositoryFlags
	format     outputFlag
}

func newLint() *cobra.Command {
	var c lintCommand
	cmd := &cobra.Command{
		Use:   "lint [PRODUCT...]",
		Short: "Check every release, path and cluster file, with no cluster",
		Long:  "Check every release, path and cluster file, with no cluster. An error exits 1, and a warning does not.",
		Example: `  hopwise lint
  hopwise lint -o github   # as annotations on a pull request`,
		RunE: func(cmd *cobra.Command, names []string) error {
			return c.repository.read(cmd.Context(), func(repository checkout) error { return c.run(cmd, repository, names) })
		},
	}
	c.repository.register(cmd)
	cmd.Flags().Lookup("cluster").Usage = "check this cluster file, and not all of them"
	c.format.register(cmd, "text", "json", "yaml", "github")
	return cmd
}

func (c *lintCommand) run(cmd *cobra.Command, repository checkout, names []string) error {
	report, err := lint.Run(cmd.Context(), lint.Request{Files: repository.Files(), Cluster: c.repository.cluster, Products: names})
	if err != nil {
		return err
	}
	err = c.format.print(cmd.OutOrStdout(), report, func(w io.Writer) {
		if c.format.value == "github" {
			fmt.Fprint(w, report.GitHub(c.subfolder(repository)))
		} else {
			fmt.Fprint(w, report.Text())
		}
	})
	if err == nil && report.Errors > 0 {
		return exitFailed
	}
	return err
}

// subfolder returns the path from the top of the git repository, where GitHub starts its paths, to releases/ and clusters/.
func (c *lintCommand) subfolder(repository checkout) string {
	dir := repository.source.Dir()
	for top := dir; top != filepath.Dir(top) && dir != ""; top = filepath.Dir(top) {
		if _, err := os.Stat(filepath.Join(top, ".git")); err == nil {
			relative, _ := filepath.Rel(top, dir) // This cannot fail, as dir is within top.
			return filepath.ToSlash(relative)
		}
	}
	return filepath.ToSlash(c.repository.source.Path)
}
