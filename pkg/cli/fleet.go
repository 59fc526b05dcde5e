package cli

import (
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

func fleetReader() fleet.Reader { return fleet.Reader{Login: reportsLogin, Now: time.Now} }

func (f *fleetFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.wanted, "fleet", false, "show every cluster of the repository from its report, with no kubeconfig")
	flags.StringVarP(&f.selector, "selector", "l", "", "with --fleet, only the clusters whose labels match, as in region=eu")
	f.repository.register(cmd)
	flags.Lookup("cluster").Usage = "refuse a cluster that follows another file; with --fleet, show only this cluster"
	for _, name := range []string{"repo", "ref", "path"} {
		flags.Lookup(name).Usage = "with --fleet, " + flags.Lookup(name).Usage
	}
}

func (f *fleetFlags) check(cmd *cobra.Command) (err error) {
	for _, name := range []string{"repo", "ref", "path", "selector"} {
		if cmd.Flags().Changed(name) && !f.wanted {
			return usagef("--%s does nothing without --fleet; add that, or choose a cluster with --context", name)
		}
	}
	if f.labels, err = labels.Parse(f.selector); err != nil {
		return usagef("--selector cannot be %q; write it as in region=eu,tier!=test", f.selector)
	}
	return nil
}

func (f *fleetFlags) selection(names []string) fleet.Selection {
	return fleet.Selection{Cluster: f.repository.cluster, Labels: f.labels, Products: names}
}

// narrowing returns the flags and names that narrow the fleet, as they were given.
func (f *fleetFlags) narrowing(names []string) string {
	return terminal.Command(names).WithFlag("--cluster", f.repository.cluster).WithFlag("-l", f.selector).String()
}

func (c *statusCommand) showFleet(cmd *cobra.Command, names []string) error {
	return c.fleet.repository.read(cmd.Context(), func(repository checkout) error {
		found, err := fleetReader().Status(cmd.Context(), repository.Repository, c.fleet.selection(names), nil)
		if err != nil {
			return err
		}
		out := cmd.OutOrStdout()
		return c.format.print(out, found, func(w io.Writer) { printFleet(w, found.Clusters, time.Now(), paletteFor(out)) })
	})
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
