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

// Steady returns a release with "(random)" in place of whatever its charts make anew each time.
func (c *Cache) Steady(release *render.Release) *render.Release {
	if release == nil {
		return nil
	}
	steady := *release
	steady.Components = slices.Clone(release.Components)
	for i, component := range release.Components {
		if component.Memo.Steady == nil {
			continue
		}
		all, _ := c.masked.Get(plan.Digest(component.All()), func() (masked, error) {
			return maskObjects(component.All(), component.Memo.Steady), nil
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
