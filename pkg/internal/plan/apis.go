package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

func apisOf(release *render.Release) (serves map[schema.GroupKind][]string, uses map[schema.GroupVersionKind][]object.ID) {
	serves = map[schema.GroupKind][]string{}
	uses = map[schema.GroupVersionKind][]object.ID{}
	for _, c := range release.Components {
		for _, d := range c.Memo.Defines {
			serves[schema.GroupKind{Group: d.Group, Kind: d.Kind}] = d.Versions
		}
	}
	for _, c := range release.Components {
		for _, o := range c.Objects {
			if _, own := serves[o.ID.GroupKind()]; !own && o.ID.Custom() {
				uses[o.GVK()] = append(uses[o.GVK()], o.ID)
			}
		}
	}
	return serves, uses
}

// usesAPIOf reports whether, at any of their stages, a member has objects of a kind that another member defines.
func (m Member) usesAPIOf(other Member) bool {
	for _, stage := range m.Stages {
		for kind := range stage.Uses {
			if slices.ContainsFunc(other.Stages, func(s Stage) bool { _, defines := s.Serves[kind.GroupKind()]; return defines }) {
				return true
			}
		}
	}
	return false
}

// unserved returns the APIs that a stage uses, and that another stage defines without serving them, sorted.
func unserved(user, provider Stage) (kinds []schema.GroupVersionKind) {
	for kind := range user.Uses {
		if versions, defines := provider.Serves[kind.GroupKind()]; defines && !slices.Contains(versions, kind.Version) {
			kinds = append(kinds, kind)
		}
	}
	slices.SortFunc(kinds, func(a, b schema.GroupVersionKind) int { return strings.Compare(a.String(), b.String()) })
	return kinds
}

// apiObstacle says how a member's next hop would leave objects, its own or another member's, in an API version that is
// not served. It returns "" if the hop would not do so.
func (g group) apiObstacle(at position, i int) string {
	now := g[i].Stages[at[i]]
	next := g[i].Stages[at[i]+1]
	for j := range g {
		for _, other := range g.occupied(at, j) {
			if j == i {
				break
			}
			// An API that is already not served is not the fault of this hop.
			for _, kind := range unserved(other, next) {
				if !slices.Contains(unserved(other, now), kind) {
					return describeUse(g[j], other, kind, g[i], next)
				}
			}
			for _, kind := range unserved(next, other) {
				if now.Uses[kind] == nil && !g.servedAt(at, kind) {
					return describeUse(g[i], next, kind, g[j], other)
				}
			}
		}
	}
	return ""
}

// servedAt reports whether some member serves an API at every stage that the member occupies. Several members may share
// a CRD, and it is enough that one of them serves the API.
func (g group) servedAt(at position, kind schema.GroupVersionKind) bool {
	return slices.ContainsFunc(g.everyone(), func(i int) bool {
		return !slices.ContainsFunc(g.occupied(at, i),
			func(s Stage) bool { return !slices.Contains(s.Serves[kind.GroupKind()], kind.Version) })
	})
}

func describeUse(user Member, using Stage, kind schema.GroupVersionKind, provider Member, providing Stage) string {
	const shown = 5
	var names []string
	for _, id := range using.Uses[kind] {
		names = append(names, id.String())
	}
	served := cmp.Or(strings.Join(providing.Serves[kind.GroupKind()], " and "), "no version")
	return fmt.Sprintf("%s %s has objects of %s (%s), which %s %s does not serve; it serves %s",
		user.Name, using.Version, kind.GroupVersion(), terminal.Some(names, shown), provider.Name, providing.Version, served)
}
