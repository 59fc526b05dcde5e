package plan

import (
	"fmt"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan/order"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// CheckOrder refuses a depends-on that the order of components contradicts.
func CheckOrder(release *render.Release) error {
	later := IDs(release)
	for _, c := range release.Components {
		for _, o := range c.Objects {
			delete(later, o.ID)
		}
		for _, o := range c.Objects {
			needs, _ := order.DependsOn(o) // Waves reports an annotation that is malformed.
			if at := slices.IndexFunc(needs, func(id object.ID) bool { return later[id] }); at >= 0 {
				return fmt.Errorf("%s: %s depends on %s, which is in a later component\n"+
					"move one of them", o.Source, o.ID, needs[at])
			}
		}
		if _, err := order.Waves(c.Objects); err != nil {
			return err
		}
	}
	return nil
}
