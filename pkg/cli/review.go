package cli

import (
	"io"

	"github.com/spf13/cobra"

	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/tools/review"
	"hopwise.dev/hopwise/pkg/internal/tools/review/output"
)

// reviewFlags turn render into the review of a change.
type reviewFlags struct {
	base   string
	fleet  bool
	format outputFlag
}

func (f *reviewFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.base, "base", "",
		"show what changes on every cluster since the merge base with this branch, tag or commit")
	cmd.Flags().BoolVar(&f.fleet, "fleet", false, "with --base, start from the versions that the clusters report")
	f.format.register(cmd, "text", "markdown", "json", "yaml")
	cmd.Flags().Lookup("output").Usage += ", with --base"
	exclude(cmd, "base", "version", "out")
}

func (f *reviewFlags) given(cmd *cobra.Command) bool {
	reviewFormat := cmd.Flags().Changed("output") && f.format.value != "yaml"
	return cmd.Flags().Changed("base") || f.fleet || reviewFormat
}

func (f *reviewFlags) run(cmd *cobra.Command, repository checkout, cluster string, names []string) error {
	if f.base == "" {
		return usagef("a review needs the branch to compare with, as in --base origin/main")
	}
	base, err := repository.source.MergeBase(cmd.Context(), f.base)
	if err != nil {
		return err
	}
	var reported func(cluster, installation string) (version.Version, bool)
	if f.fleet {
		if reported, err = reportedVersions(cmd, base.Files); err != nil {
			return err
		}
	}
	result, err := review.Compare(cmd.Context(), review.Request{
		Base: base.Files, Head: repository.Files(), Cluster: cluster, Products: names, Hopwise: version.MustParse(ownVersion),
		Reported: reported,
	})
	if err != nil {
		return err
	}
	write := output.Text
	if f.format.value == "markdown" {
		write = output.Markdown
	}
	// A failed write shows when print flushes.
	err = f.format.print(cmd.OutOrStdout(), result, func(w io.Writer) { _, _ = io.WriteString(w, write(result)) })
	if err == nil && result.Refused {
		return exitFailed
	}
	return err
}
