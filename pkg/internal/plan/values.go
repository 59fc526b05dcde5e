package plan

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/plan/render/reads"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// UnusedValues returns the values of the entry that the release before the hop reads, and the hop's release does not.
func (h Hop) UnusedValues() []reads.Path {
	if h.Previous == nil || h.Release == nil || h.Kind == Uninstall {
		return nil
	}
	unreadBefore := sets.New[string]()
	for _, leaf := range h.Previous.Unread {
		unreadBefore.Insert(leaf.String())
	}
	return slices.DeleteFunc(slices.Clone(h.Release.Unread), func(leaf reads.Path) bool {
		return leaf.In(h.Previous.Scope.Values) == nil || unreadBefore.Has(leaf.String())
	})
}

// DroppedValues returns the top-level keys of the entry's values that had an effect before a hop, and have none after it.
// Hopwise renders without those keys to be sure, where the catalog has the release.
func (p *Planner) DroppedValues(h Hop) []string {
	unused := sets.New[string]()
	for _, leaf := range h.UnusedValues() {
		unused.Insert(leaf[0])
	}
	if unused.Len() == 0 {
		return nil
	}
	keys := slices.DeleteFunc(slices.Clone(h.Release.Ignored), func(key string) bool { return !unused.Has(key) })
	if len(keys) > 0 && p.Live != nil && p.hasEffect(h.Release, keys) { // A template reads some key by a name that it works out.
		keys = slices.DeleteFunc(keys, func(key string) bool { return p.hasEffect(h.Release, []string{key}) })
	}
	// At the same version, the catalog has only the new files. A record of Hopwise 0.2.0 has nothing better.
	knowsOldFiles := !h.From.Equal(h.To) || h.Previous.Sources == nil
	usedBySteps := slices.ContainsFunc(keys, func(key string) bool {
		return Mentions([]any{h.Previous.Actions, h.Previous.Jobs, h.Previous.Checks, h.Previous.Rules}, "alues."+key)
	})
	if len(keys) == 0 || (knowsOldFiles && !usedBySteps && !p.hasEffect(h.Previous, keys)) {
		return nil
	}
	return keys
}

// hasEffect reports whether a release renders differently without some top-level keys, or whether that cannot be told.
func (p *Planner) hasEffect(rendered *render.Release, keys []string) bool {
	product, _ := p.Product()
	if product == nil || product.Release(rendered.Scope.Version) == nil {
		return true
	}
	release := product.Release(rendered.Scope.Version)
	in := p.input(release)
	in.Steady = true
	in.Earlier = nil
	in.Unchecked = true
	if rendered == p.Installed && p.Live == nil {
		in.Installed = nil // So it was rendered, and the cache has it.
	}
	output := func(values api.Values) string {
		in.Values = values
		again, err := render.Render(p.Context, in)
		if err != nil {
			return ""
		}
		return Digest(append(again.Objects(), again.Hooks()...))
	}
	others := catalog.MergeAsHelm(rendered.Scope.Values)
	for _, key := range keys {
		delete(others, key)
		if value, hasDefault := release.Spec.Values[key]; hasDefault {
			others[key] = value
		}
	}
	with := output(rendered.Scope.Values)
	return with == "" || with != output(others)
}
