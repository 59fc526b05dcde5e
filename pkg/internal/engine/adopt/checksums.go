package adopt

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

var podAnnotations = []string{"spec", "template", "metadata", "annotations"}

// keepChecksums gives the annotations of pod templates their live values where a first install produces random values.
// An example is a chart's checksum of a random Secret: once lookup finds the Secret, the checksum is stable, but it
// never again equals what the install wrote.
func (c *candidate) keepChecksums(planner *plan.Planner, release *catalog.Release) (err error) {
	differs := func(o *object.Object) bool {
		return c.current[o.ID] != nil && !maps.Equal(annotationsOf(o.Content()), annotationsOf(c.current[o.ID]))
	}
	if planner.Live == nil || !slices.ContainsFunc(c.Objects(), differs) {
		return nil
	}
	first := annotationsAtInstall(planner, release)
	second := annotationsAtInstall(planner.Steady(), release)
	for i := range c.Components {
		objects := c.Components[i].Objects // KeepRandom has copied the objects.
		for k, o := range objects {
			if first[o.ID] == nil || second[o.ID] == nil || !differs(o) {
				continue
			}
			content := o.Content()
			annotations := annotationsOf(content)
			for key, live := range annotationsOf(c.current[o.ID]) {
				if _, set := annotations[key]; set && first[o.ID][key] != second[o.ID][key] {
					// This cannot fail, as the map of annotations exists.
					_ = unstructured.SetNestedField(content.Object, live, append(slices.Clip(podAnnotations), key)...)
				}
			}
			if objects[k], err = object.New(content, o.Source); err != nil {
				return err
			}
		}
	}
	return nil
}

// annotationsAtInstall returns the annotations of each pod template, as a first install renders them. It returns no
// annotations for a chart that cannot be rendered without lookup.
func annotationsAtInstall(planner *plan.Planner, release *catalog.Release) map[object.ID]map[string]string {
	withoutLookup := planner.Afresh()
	live := *planner.Live
	live.Lookup = nil
	withoutLookup.Live = &live
	withoutLookup.Earlier = nil
	all := map[object.ID]map[string]string{}
	if rendered, err := withoutLookup.Render(release); err == nil {
		for _, o := range rendered.Objects() {
			all[o.ID] = annotationsOf(o.Content())
		}
	}
	return all
}

func annotationsOf(u *unstructured.Unstructured) map[string]string {
	annotations, _, _ := unstructured.NestedStringMap(u.Object, podAnnotations...)
	return annotations
}
