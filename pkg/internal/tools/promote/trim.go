package promote

import (
	"slices"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/report"
	"hopwise.dev/hopwise/pkg/internal/model/memo"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// Trimmer returns a function that copies from a report only what a decision reads. The whole history of a fleet is too
// much to hold in memory.
func Trimmer(repository *catalog.Repository, promotions []*catalog.Promotion) func(*catalog.Cluster, *report.Report) *report.Report {
	var floors memo.Table[string, version.Version]
	return func(c *catalog.Cluster, whole *report.Report) *report.Report {
		if whole == nil {
			return nil
		}
		isEarly := slices.ContainsFunc(promotions, func(p *catalog.Promotion) bool { return p.IsEarly(c) })
		trimmed := *whole
		trimmed.Products = slices.Clone(whole.Products)
		for i := range trimmed.Products {
			in := &trimmed.Products[i]
			floor, _ := floors.Get(in.Product, func() (version.Version, error) { return lowestLater(repository, promotions, in.Product), nil })
			in.Units = nil
			in.Steps = nil
			in.Warnings = nil
			in.Wanted = nil
			in.Setbacks = from(floor, in.Setbacks, func(s api.Setback) string { return s.Version })
			if !isEarly {
				in.Soaks = nil
				in.Upgrades = nil
				in.Hops = nil
			}
			in.Soaks = from(floor, in.Soaks, func(s api.Soak) string { return s.Version })
			in.Upgrades = from(floor, in.Upgrades, func(u api.Upgrade) string { return u.Version })
			in.Hops = slices.Clone(in.Hops)
		}
		return &trimmed
	}
}

// lowestLater returns the lowest version of a product in the files that are promoted to. It is zero if the product may be
// new to one of them.
func lowestLater(repository *catalog.Repository, promotions []*catalog.Promotion, product string) version.Version {
	var versions []version.Version
	for _, p := range promotions {
		entries, _ := repository.EntriesOf(p.File) // Decide reports it.
		before := len(versions)
		for _, e := range entries {
			if at, err := version.Parse(e.Spec.Version); err == nil && e.Spec.Product == product {
				versions = append(versions, at)
			}
		}
		if p.Carry && len(versions) == before {
			return version.Version{}
		}
	}
	if len(versions) == 0 {
		return version.Version{}
	}
	return slices.MinFunc(versions, version.Version.Compare)
}

// from returns a new list of the items whose version is not below a floor.
func from[T any](floor version.Version, items []T, versionOf func(T) string) (kept []T) {
	for _, item := range items {
		if at, err := version.Parse(versionOf(item)); err == nil && at.Compare(floor) >= 0 {
			kept = append(kept, item)
		}
	}
	return kept
}
