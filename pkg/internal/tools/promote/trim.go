package promote

import (
	"slices"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/report"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// Trimmer returns a function that drops from a report what no decision reads. The whole history of a fleet is too much
// to hold in memory.
func Trimmer(repository *catalog.Repository, promotions []*catalog.Promotion) func(*catalog.Cluster, *report.Report) {
	lowest := map[string]version.Version{}
	for _, p := range promotions {
		entries, _ := repository.EntriesOf(p.File) // Decide reports it.
		for _, e := range entries {
			at, err := version.Parse(e.Spec.Version)
			if known, has := lowest[e.Spec.Product]; err == nil && (!has || at.Compare(known) < 0) {
				lowest[e.Spec.Product] = at
			}
		}
	}
	return func(c *catalog.Cluster, r *report.Report) {
		if r == nil {
			return
		}
		early := slices.ContainsFunc(promotions, func(p *catalog.Promotion) bool { return p.IsEarly(c) })
		for i := range r.Products {
			in := &r.Products[i]
			floor, promoted := lowest[in.Product]
			in.Units = nil
			in.Steps = nil
			in.Warnings = nil
			if !early || !promoted {
				in.Soaks = nil
				in.Hops = nil
			}
			var pending []api.Soak
			for _, soak := range in.Soaks {
				if at, err := version.Parse(soak.Version); err == nil && at.Compare(floor) > 0 {
					pending = append(pending, soak)
				}
			}
			in.Soaks = pending
			in.Hops = slices.Clone(in.Hops)
		}
	}
}
