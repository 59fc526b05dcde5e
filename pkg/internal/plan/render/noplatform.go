package render

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan/render/chart"
)

// A chart's component from a record of format 1 has no platform, only a recipe that the platform went into. If the
// recipe no longer matches, either a file or the cluster has changed, and only a new rendering can tell which.

func (c Component) lacksPlatform() bool { return c.IsChart() && c.Memo.Platform.Kubernetes == "" }

// LacksPlatform reports whether some chart of the release has no platform on record.
func (r *Release) LacksPlatform() bool {
	return slices.ContainsFunc(r.Components, Component.lacksPlatform)
}

// earlierWithoutPlatform returns the component with no platform that a draft takes the place of, if it had the same
// values and the same names of files.
func (a *assembly) earlierWithoutPlatform(d *draft) (Component, bool) {
	for _, earlier := range a.Earlier {
		if earlier == nil || a.Live == nil {
			continue
		}
		for _, c := range earlier.Components {
			sameSource := c.Name == d.source.spec.Name && slices.Equal(c.Reads, d.Reads)
			if c.lacksPlatform() && sameSource && digest(earlier.Scope.Values) == digest(a.out.Scope.Values) {
				return c, true
			}
		}
	}
	return Component{}, false
}

// takeOver gives a finished draft the random values of the component with no platform that it replaces. If the two are
// then equal, the draft becomes that component, on the present platform.
func (a *assembly) takeOver(d *draft) error {
	earlier, found := a.earlierWithoutPlatform(d)
	if !found {
		return nil
	}
	again, err := a.redraft(d, chart.Chance{Steady: true})
	if err != nil {
		return err
	}
	stored := contents(earlier.Objects)
	if d.Objects, err = withRandomKept(d.Objects, byID(again.Objects), stored); err != nil {
		return err
	}
	hooks, err := withRandomKept(hookObjects(d.Hooks), byID(hookObjects(again.Hooks)), contents(hookObjects(earlier.Hooks)))
	if err != nil {
		return err
	}
	for i, o := range hooks {
		d.Hooks[i].Object = o
	}

	own := slices.DeleteFunc(slices.Clone(d.Objects), func(o *object.Object) bool { return slices.Contains(earlier.Memo.Repeats, o.Hash) })
	if sameContent(own, earlier.Objects) && sameContent(hooks, hookObjects(earlier.Hooks)) {
		earlier.Memo.Recipe = d.Memo.Recipe
		earlier.Memo.Content = d.Memo.Content
		earlier.Memo.Files = d.Memo.Files
		earlier.Memo.Asked = d.Memo.Asked
		earlier.Memo.Platform = d.Memo.Platform
		d.Component = earlier
		d.reused = true
	}
	return nil
}

func contents(objects []*object.Object) map[object.ID]*unstructured.Unstructured {
	index := make(map[object.ID]*unstructured.Unstructured, len(objects))
	for _, o := range objects {
		index[o.ID] = o.Content()
	}
	return index
}

func hookObjects(hooks []Hook) []*object.Object {
	objects := make([]*object.Object, len(hooks))
	for i, hook := range hooks {
		objects[i] = hook.Object
	}
	return objects
}

func sameContent(a, b []*object.Object) bool { return len(a) == len(b) && len(without(a, b)) == 0 }
