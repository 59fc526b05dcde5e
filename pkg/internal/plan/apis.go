package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"hopwise.dev/hopwise/pkg/internal/model/object"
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
	served := cmp.Or(strings.Join(providing.Serves[kind.GroupKind()], " and "), "no version")
	return fmt.Sprintf("%s %s has objects of %s (%s), which %s %s does not serve; it serves %s",
		user.Name, using.Version, kind.GroupVersion(), object.Some(using.Uses[kind], shown), provider.Name, providing.Version, served)
}

// uninstallObstacle says why a member is not uninstalled yet: another member is about to delete objects of its kinds, whose
// finalizers need its controller. It returns "" if there is no such member.
func (g group) uninstallObstacle(at position, i int) string {
	now := g[i].Stages[at[i]]
	if !g[i].Stages[at[i]+1].Version.IsZero() {
		return ""
	}
	for j, other := range g {
		last := other.Stages[len(other.Stages)-1]
		for _, stage := range g.occupied(at, j) {
			var leaving []object.ID
			for kind, objects := range stage.Uses {
				if _, defines := now.Serves[kind.GroupKind()]; defines && j != i {
					leaving = append(leaving, slices.DeleteFunc(slices.Clone(objects), last.uses)...)
				}
			}
			// Where two members need each other, no order is the right one.
			if len(leaving) > 0 && !g.needs(i, j) {
				slices.SortFunc(leaving, object.ID.Compare)
				return fmt.Sprintf("%s has yet to delete %s, which may need %s to be running", other.Name, object.Some(leaving, 5), g[i].Name)
			}
		}
	}
	return ""
}

// uses reports whether a stage has a custom resource, in any version of its API.
func (s Stage) uses(id object.ID) bool {
	for kind, objects := range s.Uses {
		if kind.GroupKind() == id.GroupKind() && slices.Contains(objects, id) {
			return true
		}
	}
	return false
}

// needs reports whether a member requires another member or uses its kinds, directly or through other members.
func (g group) needs(i, j int) bool {
	reached := []int{i}
	for n := 0; n < len(reached); n++ {
		m := g[reached[n]]
		for k := range g {
			requires := slices.ContainsFunc(m.Stages, func(s Stage) bool {
				return slices.ContainsFunc(slices.Collect(maps.Keys(s.Requires)), func(name string) bool { return g.provides(k, name) })
			})
			if !slices.Contains(reached, k) && (requires || m.usesAPIOf(g[k])) {
				reached = append(reached, k)
			}
		}
	}
	return slices.Contains(reached, j)
}
