package cli

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/tools/update"
)

func newOutdated() *cobra.Command {
	var repo string
	var output outputFlag
	cmd := &cobra.Command{
		Use:   "outdated [PRODUCT...]",
		Short: "Compare the catalog with its upstreams",
		Long: `Show, for each product, what the clusters ask for, the catalog's newest release, the upstream's newest, and the hops to that.
It changes nothing. It exits with 1 only if an upstream cannot be asked.`,
		RunE: func(cmd *cobra.Command, names []string) error {
			request, err := updateRequest(cmd, repo, names)
			if err != nil {
				return err
			}
			lags, err := update.Outdated(cmd.Context(), request)
			if err != nil {
				return err
			}
			err = output.print(cmd.OutOrStdout(), listOf(lags), func(w io.Writer) { printLags(w, lags) })
			for _, lag := range lags {
				if lag.Error != "" {
					cmd.PrintErrln(about(lag.Name, lag.Error))
					err = exitFailed
				}
			}
			return err
		},
	}
	registerFolder(cmd, &repo)
	output.register(cmd)
	return cmd
}

func printLags(w io.Writer, lags []update.Lag) {
	rows := [][]string{{"PRODUCT", "CLUSTERS", "CATALOG", "UPSTREAM", "HOPS"}}
	for _, lag := range lags {
		clusters := strings.Join(slices.Sorted(maps.Keys(lag.Clusters)), ", ")
		row := []string{lag.Name, clusters, lag.Catalog, lag.Upstream, strings.Join(lag.Hops, " -> ")}
		for i := range row {
			row[i] = cmp.Or(terminal.Line(row[i]), "-")
		}
		rows = append(rows, row)
	}
	terminal.Table(w, rows)
	for _, lag := range lags {
		for _, withdrawal := range lag.Withdrawn {
			fmt.Fprintln(w, about(lag.Name, withdrawal.String()))
		}
		for _, warning := range lag.Warnings {
			fmt.Fprintln(w, about(lag.Name, "warning: "+warning))
		}
		if lag.Hint != "" {
			fmt.Fprintln(w, about(lag.Name, lag.Hint))
		}
	}
}

func newUpdate() *cobra.Command {
	var repo string
	var options update.Options
	var prune bool
	var output outputFlag
	cmd := &cobra.Command{
		Use:   "update [PRODUCT...]",
		Short: "Add the newest release, and every release on the way to it",
		Long: `Add a product's newest release from its upstream, and every release that a cluster's path to it needs, and no others.
If the product has a recipe, or follows another catalog, merge in the rules that are new there.
It writes all or nothing, and a second run changes nothing.`,
		Example: `  hopwise update rook --bump clusters/staging.yaml
  hopwise update rook --to 1.19.x -o markdown`,
		RunE: func(cmd *cobra.Command, names []string) error {
			request, err := updateRequest(cmd, repo, names)
			if err == nil {
				err = checkUpdate(&options, request)
			}
			if err != nil {
				return err
			}
			if prune {
				options.Prune = new(fleetReader())
			}
			changes, err := update.Update(cmd.Context(), request, options)
			if err != nil {
				return err
			}
			return output.print(cmd.OutOrStdout(), listOf(changes), func(w io.Writer) {
				if output.value == "markdown" {
					update.Markdown(w, changes)
				} else {
					printChanges(w, changes)
				}
			})
		},
	}
	registerFolder(cmd, &repo)
	cmd.Flags().StringVar(&options.To, "to", "", "the version or range to go to, in place of the newest")
	cmd.Flags().StringVar(&options.Bump, "bump", "", "the stream or cluster file whose versions to set")
	cmd.Flags().BoolVar(&options.KeepMine, "keep-mine", false, "where your edit conflicts with a newer rule, keep yours and go on")
	cmd.Flags().BoolVar(&prune, "prune", false, "remove the releases that no cluster needs; every cluster must have a fresh report")
	output.register(cmd, "text", "markdown", "json", "yaml")
	return cmd
}

// checkUpdate checks the flags of update. It also turns --bump, which is relative to the current folder or else to the
// repository, into a path in the repository.
func checkUpdate(options *update.Options, request update.Request) error {
	if options.To != "" && len(request.Products) != 1 {
		return usagef("--to is for one product; name it, as in: hopwise update shop --to %s", options.To)
	}
	if _, parseErr := version.ParseWritten(options.To); options.To != "" && parseErr != nil {
		if _, err := version.ParseRange(options.To); err != nil {
			return usagef("--to: %w", err)
		}
	}
	if options.Bump == "" {
		return nil
	}
	name := filepath.Clean(options.Bump)
	if absolute, err := filepath.Abs(name); err == nil {
		folder, _ := filepath.EvalSymlinks(filepath.Dir(absolute)) // The repository's folder has no links in its path either.
		relative, err := filepath.Rel(request.Root, filepath.Join(folder, filepath.Base(absolute)))
		if _, statErr := os.Stat(absolute); err == nil && statErr == nil && filepath.IsLocal(relative) {
			name = relative
		}
	}
	options.Bump = filepath.ToSlash(name)
	if !filepath.IsLocal(name) {
		return usagef("--bump: %s is outside the repository; name one of its cluster or stream files", name)
	}
	return nil
}

func printChanges(w io.Writer, changes []update.Change) {
	if len(changes) == 0 {
		fmt.Fprintln(w, "no product has an upstream; add one to a product.yaml, or see: hopwise recipe")
	}
	for _, c := range changes {
		for _, withdrawal := range c.Withdrawn {
			fmt.Fprintln(w, about(c.Name, withdrawal.String()))
		}
	}
	for _, c := range changes {
		lines := []string{c.Summary()}
		for _, path := range c.Paths {
			lines = append(lines, "path: "+path.String())
		}
		for _, remark := range c.Remarks() {
			lines = append(lines, "note: "+remark)
		}
		fmt.Fprintln(w, about(c.Name, strings.Join(lines, "\n")))
	}
}

func updateRequest(cmd *cobra.Command, repo string, names []string) (update.Request, error) {
	root, err := folderOf(repo)
	var mu sync.Mutex
	progress := func(line string) {
		mu.Lock()
		defer mu.Unlock()
		cmd.PrintErrln(terminal.Line(line))
	}
	return update.Request{
		Root: root, Products: names, Now: time.Now(), Hopwise: version.MustParse(ownVersion), Progress: progress,
	}, err
}
