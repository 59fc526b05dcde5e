package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/tools/importer"
)

func listReleases(cmd *cobra.Command, releases []*importer.Installed) {
	if len(releases) == 0 {
		cmd.PrintErrln("there are no Helm releases, HelmReleases, Kustomizations or Applications; check --namespace and --context")
		return
	}
	rows := [][]string{{"NAMESPACE", "NAME", "CHART", "VERSION", "TOOL", "STATUS"}}
	for _, r := range releases {
		row := []string{r.Namespace, r.Name, r.Chart, r.Version, r.Tool, r.Status}
		if r.Folder != "" {
			row[2] = r.Folder + "/"
		}
		for i, cell := range row {
			row[i] = cmp.Or(terminal.Line(cell), "-")
		}
		rows = append(rows, row)
	}
	terminal.Table(cmd.OutOrStdout(), rows)
}

func (c *importCommand) print(w io.Writer, result importer.Result) {
	for _, i := range result.Releases {
		if i.Listed {
			fmt.Fprintln(w, about(i.Installation, result.File+" has it already; for another cluster, give --cluster"))
			continue
		}
		fmt.Fprintln(w, about(i.Installation, strings.Join(describeImported(i, result), "\n")))
	}
	if len(result.Left) > 0 {
		fmt.Fprintf(w, "\nLeft with the old tool, %s:\n", terminal.Count(len(result.Left), "release"))
	}
	for _, reason := range result.Left {
		fmt.Fprintf(w, "  %s\n", terminal.Indent(terminal.Text(reason.Error()), "  "))
	}
	steps := c.steps(result)
	if len(steps) == 0 {
		fmt.Fprintln(w, "\nNo step is left.")
		return
	}
	fmt.Fprintln(w, "\nThe cluster is unchanged. Next:")
	for n, step := range steps {
		fmt.Fprintf(w, "  %d. %s\n", n+1, terminal.Indent(step, "       "))
	}
}

func describeImported(i *importer.Imported, result importer.Result) []string {
	lines := []string{fmt.Sprintf("imported %s from %s into %s", i.Installed, i.Tool, result.File)}
	if result.Created {
		lines[0] += ", which is new"
	}
	what := "chart: "
	if i.Folder != "" {
		what = "manifests: "
	}
	if i.Origin == "" {
		lines = append(lines, what+i.Dir+", which the catalog has")
	} else {
		lines = append(lines, what+i.Dir+", from "+terminal.Line(i.Origin))
	}
	if i.ValuesFile != "" {
		lines = append(lines, "values: "+i.ValuesFile)
	}
	if paths := terminal.Line(strings.Join(i.SecretPaths, ", ")); i.EncryptedFile != "" {
		lines = append(lines, "encrypted in "+i.EncryptedFile+": "+paths)
	} else if i.Secret != "" {
		lines = append(lines, "left out, for the Secret "+i.Secret+": "+paths)
	}
	for _, note := range i.Notes {
		lines = append(lines, "note: "+terminal.Line(note))
	}
	switch {
	case i.Unknown != nil:
		return append(lines, "it could not be compared with the live objects: "+terminal.Indent(i.Unknown.Error(), "  "))
	case len(i.Differences) == 0:
		return append(lines, "no differences from the cluster, in "+terminal.Count(i.Objects, "object"))
	}
	lines = append(lines, "it differs from the cluster:")
	for _, difference := range i.Differences {
		lines = append(lines, "  "+terminal.Line(difference))
	}
	return lines
}

// installedCharts completes the names that import takes.
func (line commandLine) installedCharts() (names []string) {
	client, err := line.connection().client()
	if err != nil {
		return nil
	}
	releases, _ := importer.Find(line.ctx, client, line.flag("namespace"))
	for _, r := range releases {
		names = append(names, r.Name)
	}
	return names
}
