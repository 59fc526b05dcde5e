package offline

import (
	"slices"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// A request has all that a path depends on, except for the CRDs of its hops.
type request struct {
	repository                  *catalog.Repository
	name, product, want, stores string
	from                        version.Version
}

// Plan calls the planner's Plan. As with Render, the planner must not have rendered anything yet. Finding a path reads
// every CRD on the way, so an earlier path is used again if the CRDs are the same.
func (c *Cache) Plan(p plan.Planner) (*plan.Plan, error) {
	key := request{p.Repository, p.Entry.Name, p.Entry.Spec.Product, p.Entry.Spec.Version, crdDigest(p.Installed), p.From}
	shareable := p.Entry.Err == nil && !p.Entry.Spec.Absent && p.Installed != nil && p.Installed.Scope.Product == key.product
	if shareable {
		c.mu.Lock()
		known := c.paths[key]
		c.mu.Unlock()
		for _, earlier := range known {
			if again := c.reusePath(p, earlier); again != nil {
				return again, nil
			}
		}
	}
	found, err := c.sharing(p).Plan()
	if err != nil {
		return nil, err
	}
	if shareable && !found.From.Equal(found.To) && found.Err() == nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.paths == nil {
			c.paths = map[request][]*plan.Plan{}
		}
		c.paths[key] = append(c.paths[key], found)
	}
	return found, nil
}

// PlanFromCatalog is Plan, where the catalog's release at From stands for the installed one. Clusters that are alike then
// share one path.
func (c *Cache) PlanFromCatalog(p plan.Planner) (*plan.Plan, error) {
	if product, _ := p.Product(); product != nil && product.Release(p.From) != nil && p.Entry.Err == nil {
		p.Installed, _ = c.Render(p, product.Release(p.From)) // Plan makes do without it.
	}
	return c.Plan(p)
}

// reusePath renders an earlier plan's hops for this planner. It gives nil if their CRDs differ.
func (c *Cache) reusePath(p plan.Planner, earlier *plan.Plan) *plan.Plan {
	product, _ := p.Product() // The earlier plan was made from it.
	again := &plan.Plan{Name: earlier.Name, Product: earlier.Product, From: earlier.From, To: earlier.To, Final: p.Installed}
	for _, hop := range earlier.Hops {
		release, err := c.Render(p, product.Release(hop.To))
		if err != nil || crdDigest(release) != crdDigest(hop.Release) {
			return nil
		}
		hop.Previous = again.Final
		hop.Release = release
		again.Hops = append(again.Hops, hop)
		again.Final = release
	}
	return again
}

func crdDigest(release *render.Release) string {
	if release == nil {
		return ""
	}
	return plan.Digest(slices.DeleteFunc(release.Objects(), func(o *object.Object) bool { return o.ID.GroupKind() != object.CRD }))
}
