package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

type renderCommand struct {
	repository   repositoryFlags
	review       reviewFlags
	version, out string
}

func newRender() *cobra.Command {
	var c renderCommand
	cmd := &cobra.Command{
		Use:   "render [PRODUCT...]",
		Short: "Print the objects as YAML, or review a change, with no cluster",
		Example: `  hopwise render shop
  hopwise render shop --version 2.0.0 --out rendered
  hopwise render --base origin/main -o markdown   # the review of a pull request`,
		RunE: func(cmd *cobra.Command, names []string) error {
			return c.repository.read(cmd.Context(), func(repository checkout) error { return c.run(cmd, repository, names) })
		},
	}
	cmd.Flags().StringVar(&c.version, "version", "", "render this version, channel or range, and not the cluster file's")
	cmd.Flags().StringVar(&c.out, "out", "", "write NAME.yaml for each installation into this folder")
	c.repository.register(cmd)
	c.review.register(cmd)
	return cmd
}

// run prints no objects unless every product renders, so that a pipe never applies only a part of them.
func (c *renderCommand) run(cmd *cobra.Command, repository checkout, names []string) error {
	if c.review.given(cmd) {
		return c.review.run(cmd, repository, c.repository.cluster, names)
	}
	cluster, entries, err := c.repository.at(repository, names, c.version)
	if err != nil {
		return err
	}
	if len(entries) == 0 {
		cmd.PrintErrln(noProducts)
	}
	var errs []error
	var all []*object.Object
	rendered := map[string][]*object.Object{}
	for _, entry := range entries {
		if entry.Spec.Absent && entry.Err == nil {
			continue
		}
		release, err := renderTarget(cmd.Context(), repository.Repository, cluster, entry)
		if err != nil {
			errs = append(errs, errors.New(about(entry.Name, err.Error())))
			continue
		}
		for _, warning := range release.Warnings() {
			cmd.PrintErrln(about(entry.Name, "warning: "+warning))
		}
		if len(entry.Spec.ValuesFrom) > 0 {
			cmd.PrintErrln(about(entry.Name, "valuesFrom is read only in the cluster, and is left out here"))
		}
		if entry.Spec.Substitute && len(entry.Spec.VarsFrom) > 0 {
			cmd.PrintErrln(about(entry.Name, "varsFrom is read only in the cluster, and its variables are placeholders here"))
		}
		if len(entry.Encrypted()) > 0 ||
			slices.ContainsFunc(release.Components, func(c render.Component) bool { return len(c.Memo.Encrypted) > 0 }) {
			cmd.PrintErrln(about(entry.Name, "encrypted values are decrypted only in the cluster, and are placeholders here"))
		}
		rendered[entry.Name] = release.Objects()
		all = append(all, release.Objects()...)
	}
	switch {
	case len(errs) > 0:
		return errors.Join(errs...)
	case c.out != "":
		return writeRendered(c.out, rendered)
	}
	return render.YAML(cmd.OutOrStdout(), all)
}

func renderTarget(
	ctx context.Context, repository *catalog.Repository, cluster *catalog.Cluster, entry *catalog.Entry,
) (*render.Release, error) {
	planner := plan.Planner{Context: ctx, Repository: repository, Cluster: cluster, Entry: entry}
	target, err := planner.Target(version.Version{})
	if err != nil {
		return nil, err
	}
	return planner.Render(target.Release)
}

// writeRendered makes files that only their owner can read, as they may hold Secrets.
func writeRendered(dir string, rendered map[string][]*object.Object) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return fmt.Errorf("--out: %w\n  name a folder that can be written", err)
	}
	for name, objects := range rendered {
		var text bytes.Buffer
		if err := render.YAML(&text, objects); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, name+".yaml"), text.Bytes(), 0o600); err != nil {
			return err
		}
	}
	return nil
}
