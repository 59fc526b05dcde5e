package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/source"
	"hopwise.dev/hopwise/pkg/internal/tools/promote"
	"hopwise.dev/hopwise/pkg/internal/tools/upstream"
)

type promoteCommand struct {
	repository repositoryFlags
	format     outputFlag
	dryRun     bool
	again      []string
}

// everyProduct is the value of --again when it is given none. No installation can have that name.
const everyProduct = "*"

func newPromote() *cobra.Command {
	var c promoteCommand
	cmd := &cobra.Command{
		Use:   "promote [FILE...]",
		Short: "Move to a stream what has soaked on an earlier one",
		Long: `Edit each stream that has promotion, by the clusters' signed reports, for CI to commit.

It exits 1 if an early cluster has failed, or an edit would be refused; else 0 if it edited a file or nothing is pending; else 3, as it waits.
With 1 it may still have edited other products. -o markdown gives the text for the commit.`,
		Example: "  hopwise promote streams/stable.yaml --dry-run",
		RunE: func(cmd *cobra.Command, files []string) error {
			return c.repository.read(cmd.Context(), func(repository checkout) error { return c.run(cmd, repository, files) })
		},
	}
	registerFolder(cmd, &c.repository.source.Repo)
	cmd.Flags().BoolVar(&c.dryRun, "dry-run", false, "say what would be promoted, and edit nothing")
	cmd.Flags().StringSliceVar(&c.again, "again", nil, "promote what has failed or was reverted before; --again=NAME does so for one product")
	cmd.Flags().Lookup("again").NoOptDefVal = everyProduct
	c.format.register(cmd, "text", "json", "yaml", "markdown")
	return cmd
}

func (c *promoteCommand) run(cmd *cobra.Command, repository checkout, files []string) error {
	root := repository.source.Dir()
	if root == "" && !c.dryRun {
		return usagef("--repo must be a folder with files to change; clone the repository first, or give --dry-run")
	}
	promotions, err := promotionsOf(repository.Repository, root, files)
	if err != nil && slices.Contains(c.again, everyProduct) {
		err = fmt.Errorf("%w\n  to name a product, write --again=NAME", err)
	}
	if err != nil {
		return err
	}
	request, release := promotionRequest(cmd.Context(), repository, promotions)
	defer release()
	request.Again = func(name string) bool {
		return slices.Contains(c.again, name) || slices.Contains(c.again, everyProduct)
	}
	decisions, edits, err := fleetReader().Promote(cmd.Context(), request)
	if err == nil {
		err = c.checkAgain(decisions)
	}
	if err == nil && !c.dryRun && len(edits) > 0 {
		err = upstream.Write(cmd.Context(), root, nil, edits)
	}
	if err != nil {
		return err
	}
	err = c.format.print(cmd.OutOrStdout(), listOf(decisions), func(w io.Writer) {
		if c.format.value == "markdown" {
			printPromotionMarkdown(w, decisions)
		} else {
			printDecisions(w, decisions, c.dryRun)
		}
	})
	return cmp.Or(err, statusOfDecisions(decisions))
}

// checkAgain keeps a mistyped name from being passed over.
func (c *promoteCommand) checkAgain(decisions []promote.Decision) error {
	var names []string
	for _, d := range decisions {
		names = append(names, d.Name)
	}
	for _, name := range c.again {
		if name != everyProduct && !slices.Contains(names, name) {
			return usagef("--again: no stream has an installation %s\n  %s", name, catalog.Suggest(name, names))
		}
	}
	return nil
}

// promotionRequest returns a request that loads the history of git if it needs it. Call release when it is decided.
func promotionRequest(ctx context.Context, repository checkout, promotions []*catalog.Promotion) (request promote.Request, release func()) {
	request = promote.Request{Repository: repository.Repository, Promotions: promotions}
	var loaded *source.Past
	if load := repository.snapshot.Past; load != nil {
		request.Past = sync.OnceValues(func() (_ promote.Past, err error) {
			if loaded, err = load(ctx); err != nil {
				return promote.Past{}, err
			}
			return promote.Past{Commits: loaded.Commits, Cut: loaded.Cut}, nil
		})
	}
	return request, func() {
		if loaded != nil {
			loaded.Close()
		}
	}
}

// promotionsOf returns the promotions of the given files, or all promotions if no file is given. A file's path is
// relative to the current folder, or else to the repository.
func promotionsOf(repository *catalog.Repository, root string, files []string) (promotions []*catalog.Promotion, err error) {
	known, err := repository.FilesWithPromotion()
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		files = known
		root = ""
	}
	for _, file := range files {
		name := filepath.ToSlash(filepath.Clean(file))
		if absolute, err := filepath.Abs(file); err == nil && root != "" {
			folder, _ := filepath.EvalSymlinks(filepath.Dir(absolute)) // The repository's folder has no links in its path either.
			relative, err := filepath.Rel(root, filepath.Join(folder, filepath.Base(absolute)))
			if _, statErr := os.Stat(absolute); err == nil && statErr == nil && filepath.IsLocal(relative) {
				name = filepath.ToSlash(relative)
			}
		}
		if !slices.Contains(known, name) {
			remedy := "add promotion: {from: FILE, soak: 48h} to a stream that a cluster extends"
			if len(known) > 0 {
				remedy = catalog.Suggest(name, known)
			}
			return nil, fmt.Errorf("%s is no file with promotion\n  %s", name, remedy)
		}
		promotion, err := repository.PromotionOf(name)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(promotions, func(p *catalog.Promotion) bool { return p.File == name }) {
			promotions = append(promotions, promotion)
		}
	}
	return promotions, nil
}

func statusOfDecisions(decisions []promote.Decision) error {
	has := func(state promote.State) bool {
		return slices.ContainsFunc(decisions, func(d promote.Decision) bool { return d.State == state })
	}
	switch {
	case has(promote.Failed):
		return exitFailed
	case has(promote.Waiting) && !has(promote.Promoted):
		return exitWaiting
	}
	return nil
}
