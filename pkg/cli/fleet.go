package cli

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"hopwise.dev/hopwise/pkg/internal/engine/report"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/tools/fleet"
)

// fleetFlags make the status command read the clusters' reports.
type fleetFlags struct {
	wanted     bool
	repository repositoryFlags
	selector   string
	labels     labels.Selector
}

type reportedView struct {
	Clusters []fleet.Cluster `json:"clusters"`
}

func fleetReader() fleet.Reader { return fleet.Reader{Login: reportsLogin, Now: time.Now} }

func (f *fleetFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.wanted, "fleet", false, "show every cluster of the repository from its report, with no kubeconfig")
	flags.StringVarP(&f.selector, "selector", "l", "", "with --fleet, only the clusters whose labels match, as in region=eu")
	f.repository.register(cmd)
	flags.Lookup("cluster").Usage = "only this cluster"
	for _, name := range []string{"repo", "ref", "path", "cluster"} {
		flags.Lookup(name).Usage = "with --fleet, " + flags.Lookup(name).Usage
	}
}

func (f *fleetFlags) check(cmd *cobra.Command) (err error) {
	for _, name := range []string{"repo", "ref", "path", "cluster", "selector"} {
		if cmd.Flags().Changed(name) && !f.wanted {
			return usagef("--%s does nothing without --fleet; add that, or choose a cluster with --context", name)
		}
	}
	if f.labels, err = labels.Parse(f.selector); err != nil {
		return usagef("--selector cannot be %q; write it as in region=eu,tier!=test", f.selector)
	}
	return nil
}

func (f *fleetFlags) status(ctx context.Context, names []string) (clusters []fleet.Cluster, err error) {
	err = f.repository.read(ctx, func(c checkout) (err error) {
		selection := fleet.Selection{Cluster: f.repository.cluster, Labels: f.labels, Products: names}
		clusters, err = fleetReader().Status(ctx, c.Repository, selection)
		return err
	})
	return clusters, err
}

func (c *statusCommand) showFleet(cmd *cobra.Command, names []string) error {
	clusters, err := c.fleet.status(cmd.Context(), names)
	if err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	return c.format.print(out, reportedView{clusters}, func(w io.Writer) { printFleet(w, clusters, time.Now(), paletteFor(out)) })
}

// reportedVersions returns a function that looks up the versions that the clusters report. It reads the cluster files
// from the base of a review, so that the change under review cannot send the reader, and its token, to another server.
func reportedVersions(cmd *cobra.Command, base fs.FS) (func(cluster, installation string) (version.Version, bool), error) {
	clusters, _, err := fleet.Load(catalog.Open(base)) // The review reports files that cannot be read.
	if err != nil {
		return nil, err
	}
	versions := map[string]map[string]version.Version{}
	var silent []string
	err = fleetReader().Read(cmd.Context(), clusters, func(c *catalog.Cluster, reading report.Reading) {
		if reading.State != report.Fresh {
			silent = append(silent, c.Name+": "+reading.Fault)
			return
		}
		versions[c.Name] = map[string]version.Version{}
		for _, in := range reading.Report.Products {
			versions[c.Name][in.Name], _ = version.Parse(in.Version) // The version is empty if nothing is installed.
		}
	})
	if len(silent) > 0 {
		first, _, _ := strings.Cut(slices.Min(silent), "\n")
		fmt.Fprintf(cmd.ErrOrStderr(), "warning: no fresh report from %s, so the base's versions stand in\n  %s\n",
			terminal.Count(len(silent), "cluster"), terminal.Line(first))
	}
	return func(cluster, installation string) (version.Version, bool) {
		return versions[cluster][installation], versions[cluster] != nil
	}, err
}
