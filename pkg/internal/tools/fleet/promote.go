package fleet

import (
	"context"
	"errors"
	"maps"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/engine/report"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/tools/promote"
)

// Promote reads the reports that some promotions depend on, and returns the decisions and the edited files.
func (r Reader) Promote(
	ctx context.Context,
	repository *catalog.Repository,
	promotions []*catalog.Promotion,
) ([]promote.Decision, map[string][]byte, error) {
	clusters, faults, err := Load(repository)
	if len(faults) > 0 {
		first := faults[slices.Min(slices.Collect(maps.Keys(faults)))]
		err = errors.Join(first, errors.New("nothing is promoted, as a cluster that cannot be read may be an early one"))
	}
	if err != nil {
		return nil, nil, err
	}
	clusters = slices.DeleteFunc(clusters, func(c *catalog.Cluster) bool {
		return !slices.ContainsFunc(promotions, func(p *catalog.Promotion) bool { return p.IsEarly(c) || p.IsLater(c) })
	})
	readings := map[string]report.Reading{}
	trim := promote.Trimmer(repository, promotions)
	err = r.Read(ctx, clusters, func(c *catalog.Cluster, reading report.Reading) {
		trim(c, reading.Report)
		readings[c.Name] = reading
	})
	if err != nil {
		return nil, nil, err
	}
	return promote.Decide(promote.Request{
		Repository: repository, Promotions: promotions, Clusters: clusters, Readings: readings, Now: r.Now(),
	})
}
