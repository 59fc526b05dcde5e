package fleet

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/engine/report"
	"hopwise.dev/hopwise/pkg/internal/engine/status"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// Installations returns what some clusters report, by their names. It fails unless each has a fresh report.
func (r Reader) Installations(ctx context.Context, clusters []*catalog.Cluster) (map[string][]status.Report, error) {
	reported := map[string][]status.Report{}
	var silent []string
	err := r.Read(ctx, clusters, func(c *catalog.Cluster, reading report.Reading) {
		if reading.State != report.Fresh {
			fault, _, _ := strings.Cut(reading.Fault, "\n")
			silent = append(silent, c.Name+": "+fault)
			return
		}
		reported[c.Name] = nil
		for _, in := range reading.Report.Products {
			reported[c.Name] = append(reported[c.Name], in.Report)
		}
	})
	if err == nil && len(silent) > 0 {
		slices.Sort(silent)
		err = fmt.Errorf("there is no fresh report from %s\n  %s\n  give each cluster reports, and see hopwise status --fleet",
			terminal.Count(len(silent), "cluster"), strings.Join(terminal.Few(silent, 5), "\n  "))
	}
	return reported, err
}
