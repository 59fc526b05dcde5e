package cli

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/tools/upstream"
	"hopwise.dev/hopwise/releases"
)

func newRecipe() *cobra.Command {
	var repo string
	cmd := &cobra.Command{
		Use:   "recipe [NAME]",
		Short: "List the built-in recipes, or write one into the catalog",
		Long: `List the built-in recipes, or write one to releases/NAME/. It needs no network, and never overwrites.
A recipe knows where a real product is published, and what its upgrade notes demand.`,
		Example: "  hopwise recipe rook && hopwise update rook",
		Args:    asInUsage,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return writeRecipe(cmd, repo, args[0])
			}
			rows := [][]string{{"NAME", "PRODUCT"}}
			for _, name := range releases.Recipes() {
				files, err := releases.Recipe(name)
				if err != nil {
					return err
				}
				first, _, _ := strings.Cut(string(files["releases/"+name+"/product.yaml"]), "\n")
				rows = append(rows, []string{name, strings.TrimPrefix(first, "# ")})
			}
			terminal.Table(cmd.OutOrStdout(), rows)
			return nil
		},
	}
	registerFolder(cmd, &repo)
	return cmd
}

func writeRecipe(cmd *cobra.Command, repo, name string) error {
	if !slices.Contains(releases.Recipes(), name) {
		return fmt.Errorf("there is no recipe %q\n  %s", terminal.Line(name), catalog.Suggest(name, releases.Recipes()))
	}
	root, err := folderOf(repo)
	if err != nil {
		return err
	}
	files, err := releases.Recipe(name)
	for file, content := range files {
		if own, readErr := os.ReadFile(filepath.Join(root, filepath.FromSlash(file))); readErr == nil &&
			!bytes.Equal(own, content) {
			return fmt.Errorf("%s already exists, and recipe never overwrites\n"+
				"  move it away, write the recipe, and copy your own changes back", file)
		}
	}
	if err == nil {
		err = upstream.Write(cmd.Context(), root, nil, files)
	}
	if err == nil {
		fmt.Fprintf(cmd.OutOrStdout(), "releases/%s has the recipe\n"+
			"  to add the version that you run: hopwise add %[1]s VERSION\n  to add the newest: hopwise update %[1]s\n", name)
	}
	return err
}
