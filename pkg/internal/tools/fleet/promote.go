package fleet

import (
	"context"
	"maps"
	"slices"
	"time"

	"hopwise.dev/hopwise/pkg/internal/engine/report"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/tools/promote"
)

// Promotions gathers the readings that some promotions depend on.
type Promotions struct {
	request promote.Request
	trim    func(*catalog.Cluster, *report.Report) *report.Report
}

// NewPromotions takes a request that has no readings yet.
func NewPromotions(request promote.Request) *Promotions {
	request.Readings = map[string]report.Reading{}
	return &Promotions{request, promote.Trimmer(request.Repository, request.Promotions)}
}

// needs reports whether a cluster is an early or a later one. The receiver may be nil.
func (p *Promotions) needs(c *catalog.Cluster) bool {
	return p != nil && slices.ContainsFunc(p.request.Promotions, func(p *catalog.Promotion) bool { return p.IsEarly(c) || p.IsLater(c) })
}

func (p *Promotions) add(c *catalog.Cluster, reading report.Reading) {
	if p.needs(c) {
		reading.Report = p.trim(c, reading.Report)
		p.request.Readings[c.Name] = reading
	}
}

// Decide returns the decisions and the edited files, by the readings so far.
func (p *Promotions) Decide(ctx context.Context, now time.Time) ([]promote.Decision, map[string][]byte, error) {
	p.request.Now = now
	return promote.Decide(ctx, p.request)
}

// Promote reads the reports that a request depends on, and returns the decisions and the edited files.
func (r Reader) Promote(ctx context.Context, request promote.Request) ([]promote.Decision, map[string][]byte, error) {
	p := NewPromotions(request)
	clusters, faults, err := Load(request.Repository)
	if len(faults) > 0 {
		err = promote.Unreadable(faults[slices.Min(slices.Collect(maps.Keys(faults)))])
	}
	if err == nil {
		err = r.Read(ctx, slices.DeleteFunc(clusters, func(c *catalog.Cluster) bool { return !p.needs(c) }), p.add)
	}
	if err != nil {
		return nil, nil, err
	}
	return p.Decide(ctx, r.Now())
}
