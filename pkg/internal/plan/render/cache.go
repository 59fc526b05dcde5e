package render

import (
	"slices"
	"sync"

	"hopwise.dev/hopwise/pkg/internal/model/memo"
	"hopwise.dev/hopwise/pkg/internal/plan/render/manifest"
	"hopwise.dev/hopwise/pkg/internal/plan/render/reads"
)

// Cache keeps components and whole releases for use in other renderings without a cluster. Finding a component takes the same
// time however many the cache holds. The zero value is an empty cache, and it is safe for concurrent use.
type Cache struct {
	mu   sync.Mutex
	rows map[cacheKey][]*row
	// outputs holds chart components by what their templates printed, which is often the same for other values.
	outputs map[string]Component
	// releases holds a *Release for each releaseKey.
	releases sync.Map
	// reads holds what each chart can read, by the chart's files and the templates among its values.
	reads memo.Table[string, reads.Result]
}

// A chart renders differently on an install and on an upgrade, so the installed revisions are in its key.
type cacheKey struct{ path, revisions string }

// A row holds, by recipe, the components of one path that read the same files and asked the same questions.
type row struct {
	shape    string
	sample   Component
	byRecipe sync.Map
}

func (r *renderer) cacheKeyOf(s *source) cacheKey {
	if s.format != helmChart {
		return cacheKey{path: s.path}
	}
	return cacheKey{s.path, digest(r.Installed.revisions())}
}

func (r *renderer) outputKey(s *source, output string) string {
	return digest(s.path, output, r.out.Scope.Namespace, orNil(r.out.Patches), orNil(r.out.Images), r.vars, r.out.Mirrors)
}

// fromCache returns the cached component that s would give again, or nil.
func (r *renderer) fromCache(s *source, others []manifest.Definition) *draft {
	if r.Cache == nil {
		return nil
	}
	r.Cache.mu.Lock()
	rows := r.Cache.rows[r.cacheKeyOf(s)]
	r.Cache.mu.Unlock()
	for _, row := range rows {
		if s.format != kustomization && !slices.Equal(row.sample.Reads, s.files) {
			continue
		}
		if c, found := row.byRecipe.Load(r.recipe(s, &row.sample)(r.platform, others)); found {
			if r.Steady && c.(Component).Memo.Steady != nil {
				continue
			}
			return &draft{Component: c.(Component), source: s, reused: true}
		}
	}
	return nil
}

// withOutput returns the component that was finished from the same output of a chart.
func (r *renderer) withOutput(s *source, output string) (c Component, found bool) {
	r.Cache.mu.Lock()
	defer r.Cache.mu.Unlock()
	c, found = r.Cache.outputs[r.outputKey(s, output)]
	return c, found
}

// addToCache stores a finished draft in the cache, if there is a cache.
func (r *renderer) addToCache(d *draft) {
	if r.Cache == nil || r.Steady || d.source.findsInstalled {
		return
	}
	key := r.cacheKeyOf(d.source)
	shape := digest(d.Reads, d.Memo.Sees, d.Memo.Vars, d.Memo.Asked, d.Memo.Defines)
	cache := r.Cache
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if cache.rows == nil {
		cache.rows = map[cacheKey][]*row{}
		cache.outputs = map[string]Component{}
	}
	at := slices.IndexFunc(cache.rows[key], func(other *row) bool { return other.shape == shape })
	if at < 0 {
		at = len(cache.rows[key])
		cache.rows[key] = append(cache.rows[key], &row{shape: shape, sample: d.Component})
	}
	cache.rows[key][at].byRecipe.Store(d.Memo.Recipe, d.Component)
	if d.output != "" {
		cache.outputs[r.outputKey(d.source, d.output)] = d.Component
	}
}
