package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/kube/lease"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/tools/rehearse"
)

type rehearseCommand struct {
	repository        repositoryFlags
	connection        connectionFlags
	format            outputFlag
	from, to, samples string
}

type rehearsalView struct {
	Results []rehearse.Result `json:"results"`
}

func newRehearse() *cobra.Command {
	var c rehearseCommand
	cmd := &cobra.Command{
		Use:   "rehearse PRODUCT --context SCRATCH",
		Short: "Try the upgrade from each older release on a scratch cluster",
		Long: `Install each older release on a scratch cluster, upgrade it, and compare the result
with a fresh install. Leftover objects or fields, and lost samples, fail it.

It refuses a cluster that already has the product, and it cleans up after itself.`,
		Example: "  hopwise rehearse shop --context scratch --samples samples/ -o junit",
		Args:    asInUsage,
		RunE: func(cmd *cobra.Command, args []string) error {
			if c.connection.context == "" {
				return usagef("name the scratch cluster with --context; the current one is never assumed")
			}
			return c.repository.read(cmd.Context(), func(repository checkout) error { return c.run(cmd, repository, args[0]) })
		},
	}
	cmd.Flags().StringVar(&c.from, "from", "", "start only from the releases in this range")
	cmd.Flags().StringVar(&c.to, "to", "latest", "the target: a version, channel or range")
	cmd.Flags().StringVar(&c.samples, "samples", "",
		"a file or folder of objects to create before each upgrade, which must survive it")
	c.repository.register(cmd)
	c.connection.register(cmd)
	c.connection.registerConcurrency(cmd)
	c.format.register(cmd, "text", "junit", "json", "yaml")
	return cmd
}

func (c *rehearseCommand) run(cmd *cobra.Command, repository checkout, product string) error {
	r, err := c.prepare(repository, product)
	if err != nil {
		return err
	}
	progress := newProgress(cmd.ErrOrStderr())
	r.Engine = c.connection.engineOptions(progress.observe)
	r.Say = func(text string) { progress.say("== " + text) }
	var results []rehearse.Result
	client, err := c.connection.connect(cmd.Context())
	if err == nil {
		turn := lease.Turn{Client: client, Namespace: c.connection.namespace, Role: "rehearse", Say: progress.say}
		err = turn.Take(cmd.Context(), func(ctx context.Context, client *cluster.Client) (err error) {
			r.Client = client
			results, err = r.Run(ctx)
			return err
		})
	}
	progress.close()
	if len(results) == 0 {
		return err
	}
	if err = errors.Join(err, c.print(cmd.OutOrStdout(), product, results)); err == nil &&
		slices.ContainsFunc(results, func(r rehearse.Result) bool { return len(r.Faults) > 0 }) {
		return exitFailed
	}
	return err
}

func (c *rehearseCommand) prepare(repository checkout, product string) (r *rehearse.Rehearsal, err error) {
	r = &rehearse.Rehearsal{Repository: repository.Repository}
	if c.from != "" {
		if r.From, err = version.ParseRange(c.from); err != nil {
			return nil, usagef("--from: %w", err)
		}
	}
	if c.samples != "" {
		if r.Samples, err = rehearse.ReadSamples(c.samples); err != nil {
			return nil, err
		}
	}
	cluster, entries, err := c.repository.at(repository, []string{product}, c.to)
	if err != nil {
		return nil, err
	}
	r.Cluster = cluster
	r.Entry = entries[max(slices.IndexFunc(entries, func(e *catalog.Entry) bool { return e.Name == product }), 0)]
	return r, nil
}

func (c *rehearseCommand) print(out io.Writer, product string, results []rehearse.Result) error {
	if c.format.value == "junit" {
		return rehearse.JUnit(out, product, results)
	}
	return c.format.print(out, rehearsalView{results}, func(w io.Writer) {
		rows := [][]string{{"FROM", "TO", "PATH", "RESULT", "SECONDS"}}
		for _, r := range results {
			result := "passed"
			if len(r.Faults) > 0 {
				result = "failed"
			} else if r.Skipped {
				result = "skipped"
			}
			rows = append(
				rows,
				[]string{cmp.Or(r.From, "nothing"), r.To, cmp.Or(strings.Join(r.Path, ", "), "-"), result, fmt.Sprintf("%.1f", r.Seconds)},
			)
		}
		terminal.Table(w, rows)
		for _, r := range results {
			if lines := slices.Concat(r.Faults, r.Notes); len(lines) > 0 {
				fmt.Fprintf(w, "\n%s:\n  %s\n", r.Title(), terminal.Indent(strings.Join(lines, "\n"), "  "))
			}
		}
	})
}
