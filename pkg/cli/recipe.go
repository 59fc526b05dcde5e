package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/tools/recipe"
)

func newRecipe() *cobra.Command {
	var repo string
	request := recipe.Request{Hopwise: version.MustParse(ownVersion)}
	cmd := &cobra.Command{
		Use:   "recipe [NAME]",
		Short: "List the built-in recipes, or write one into the catalog",
		Long: `List the built-in recipes, or write one to releases/NAME/. It needs no network.
A recipe knows where a real product is published, and what its upgrade notes demand.
If the catalog has the product already, as after an import, the recipe follows the same chart, and keeps the rules that you wrote.`,
		Example: `  hopwise recipe rook && hopwise update rook
  hopwise recipe longhorn --chart longhorn`,
		Args: asInUsage,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if len(args) == 0 && (request.Replace || request.Chart != "") {
				return usagef("name the recipe, as in: hopwise recipe rook")
			} else if len(args) == 0 {
				listRecipes(cmd.OutOrStdout())
				return nil
			}
			request.Recipe = args[0]
			if request.Root, err = folderOf(repo); err != nil {
				return err
			}
			all, err := recipe.Write(cmd.Context(), request)
			if err != nil {
				return err
			}
			for _, written := range all {
				printRecipe(cmd.OutOrStdout(), written)
			}
			return nil
		},
	}
	registerFolder(cmd, &repo)
	cmd.Flags().StringVar(&request.Chart, "chart", "", "follow this one of the product's charts")
	cmd.Flags().BoolVar(&request.Replace, "replace", false, "overwrite the product's product.yaml, with any edits of yours")
	return cmd
}

func listRecipes(w io.Writer) {
	rows := [][]string{{"NAME", "PRODUCT", "CHARTS"}}
	for _, name := range recipe.Names() {
		rows = append(rows, []string{name, recipe.Title(name), cmp.Or(strings.Join(recipe.Charts(name), ", "), "-")})
	}
	terminal.Table(w, rows)
}

func printRecipe(w io.Writer, written recipe.Written) {
	lines := []string{"releases/" + written.Product + " has the recipe"}
	if written.Chart != "" {
		lines[0] += ", for the chart " + written.Chart
	}
	for _, conflict := range written.Conflicts {
		lines = append(lines, "kept: "+conflict.String())
	}
	if !written.HasReleases {
		lines = append(lines, "to add the version that you run: hopwise add "+written.Product+" VERSION")
	}
	fmt.Fprintln(w, strings.Join(append(lines, "to add the newest: hopwise update "+written.Product), "\n  "))
}
