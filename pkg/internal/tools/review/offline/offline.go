// Package offline plans and renders for many clusters without reaching any,
// and does the work once for each distinct input.
package offline

import (
	"io/fs"
	"sync"

	"hopwise.dev/hopwise/pkg/internal/model/memo"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/plan/render/reads"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// Open opens a repository whose files are taken not to change.
func Open(files fs.FS) *catalog.Repository { return catalog.Open(&cachedFiles{FS: files}) }

// Cache holds what has been worked out. The zero value is empty. It is safe for concurrent use.
type Cache struct {
	components render.Cache
	masked     memo.Table[string, masked]
	// provided has the APIs that each cluster's products define at their targets.
	provided memo.Table[*catalog.Cluster, Provided]

	mu    sync.Mutex
	paths map[request][]*plan.Plan
}

// Render calls the planner's Render, with the shared cache. The planner is taken by value, and must not have rendered
// anything yet.
func (c *Cache) Render(p plan.Planner, release *catalog.Release) (*render.Release, error) {
	return c.sharing(p).Render(release)
}

// DroppedValues calls the planner's DroppedValues, with the shared cache.
func (c *Cache) DroppedValues(p plan.Planner, hop plan.Hop) []reads.Path {
	return c.sharing(p).DroppedValues(hop)
}

// RenamedTooEarly calls the planner's RenamedTooEarly, with the shared cache.
func (c *Cache) RenamedTooEarly(p plan.Planner, hop plan.Hop) []reads.Path {
	return c.sharing(p).RenamedTooEarly(hop)
}

// Path calls the planner's Path, with the shared cache.
func (c *Cache) Path(p plan.Planner, to *catalog.Release) ([]plan.Hop, error) {
	return c.sharing(p).Path(to)
}

func (c *Cache) sharing(p plan.Planner) *plan.Planner {
	p.Earlier = []*render.Release{p.Installed}
	p.Cache = &c.components
	return &p
}
