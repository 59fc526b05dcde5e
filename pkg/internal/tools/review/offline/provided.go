package offline

import (
	"maps"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/plan/render/chart"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// Provided maps each API that a cluster's products define, as GROUP/VERSION/KIND, to the installations that define it.
type Provided map[string][]string

// Add adds the CRDs of an installation's release, which may be nil.
func (p Provided) Add(name string, release *render.Release) {
	if release == nil {
		return
	}
	for _, c := range release.Components {
		for _, crd := range c.Memo.Defines {
			for _, v := range crd.Versions {
				if api := crd.Group + "/" + v + "/" + crd.Kind; !slices.Contains(p[api], name) {
					p[api] = append(p[api], name)
				}
			}
		}
	}
}

// Tell returns a copy of the cluster whose apiVersions also have the APIs that the other installations provide to the
// named installation. It returns nil if they provide none.
func (p Provided) Tell(cluster *catalog.Cluster, name string) *catalog.Cluster {
	apis := slices.DeleteFunc(slices.Sorted(maps.Keys(p)), func(api string) bool { return slices.Equal(p[api], []string{name}) })
	if cluster == nil || len(apis) == 0 {
		return nil
	}
	extended := *cluster
	extended.APIVersions = slices.Concat(cluster.APIVersions, apis)
	return &extended
}

// Asks reports whether a chart of a release has asked for a missing API that another product could define. The release
// may be nil.
func Asks(release *render.Release) bool {
	return release != nil && slices.ContainsFunc(release.Components, func(c render.Component) bool {
		return slices.ContainsFunc(c.Memo.Asked,
			func(api string) bool { return chart.Custom(api) && !slices.Contains(c.Memo.Platform.APIs, api) })
	})
}

// RenderInCluster is Render, for a cluster whose other products are at their targets. The other products are rendered
// only if they could affect the result.
func (c *Cache) RenderInCluster(p plan.Planner, release *catalog.Release) (*render.Release, error) {
	rendered, err := c.Render(p, release)
	if (err == nil && !Asks(rendered)) || len(p.Cluster.Entries) < 2 {
		return rendered, err
	}
	provided, _ := c.provided.Get(p.Cluster, func() (Provided, error) {
		provided := Provided{}
		for _, entry := range p.Cluster.Entries {
			other := plan.Planner{Context: p.Context, Repository: p.Repository, Cluster: p.Cluster, Entry: entry}
			if target, err := other.Target(version.Version{}); err == nil && !entry.Spec.Absent {
				rendered, _ := c.Render(other, target.Release)
				provided.Add(entry.Name, rendered)
			}
		}
		return provided, nil
	})
	p.Cluster = provided.Tell(p.Cluster, p.Entry.Name)
	if p.Cluster == nil {
		return rendered, err
	}
	return c.Render(p, release)
}
