package offline

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// masked is a chart's objects, and then its hooks, without their random values.
type masked []*object.Object

// Steady returns a release that the planner has rendered, with "(random)" in place of whatever its charts make anew
// each time. It finds those values by rendering again the charts that use random numbers or the clock.
func (c *Cache) Steady(p plan.Planner, release *render.Release) *render.Release {
	if release == nil {
		return nil
	}
	steady := *release
	steady.Components = slices.Clone(release.Components)
	var second *render.Release
	for i, component := range release.Components {
		if repeatable(component) {
			continue
		}
		all, _ := c.masked.Get(plan.Digest(component.All()), func() (masked, error) {
			if second == nil {
				second = renderAgain(p, release)
			}
			return maskObjects(component.All(), second.Components[i].All()), nil
		})
		objects := all[:len(component.Objects)]
		hooks := slices.Clone(component.Hooks)
		for k := range hooks {
			hooks[k].Object = all[len(objects)+k]
		}
		steady.Components[i].Objects = objects
		steady.Components[i].Hooks = hooks
	}
	return &steady
}

func repeatable(c render.Component) bool { return !c.IsChart() || c.Memo.Observed.Repeatable }

// renderAgain renders a release a second time. It returns the release itself if no comparable rendering can be made.
func renderAgain(p plan.Planner, release *render.Release) *render.Release {
	product, _ := p.Product()
	if product == nil || product.Release(release.Scope.Version) == nil {
		return release
	}
	same := slices.DeleteFunc(slices.Clone(release.Components), func(c render.Component) bool { return !repeatable(c) })
	p.Earlier = []*render.Release{{Components: same}}
	second, err := p.Later().Render(product.Release(release.Scope.Version))
	if err != nil || second.Inputs != release.Inputs {
		return release
	}
	return second
}

// maskObjects masks what differs between two renderings. It pairs the objects by position, since a name may be random
// too.
func maskObjects(first, second []*object.Object) masked {
	objects := slices.Clone(first)
	for i, o := range first {
		if len(first) != len(second) || o.Hash == second[i].Hash || o.ID.GroupKind() != second[i].ID.GroupKind() {
			continue
		}
		content := o.Content().Object
		other := second[i].Content().Object
		if o.ID.GroupKind() == object.Secret {
			maskEncoded(content, other)
		}
		mask(content, other)
		if steady, err := object.New(&unstructured.Unstructured{Object: content}, o.Source); err == nil {
			objects[i] = steady
		}
	}
	return objects
}
