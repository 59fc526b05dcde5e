package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// Member is one of the installations of a cluster, whose hops must be ordered among each other.
type Member struct {
	Name, Product string
	// Stages holds the member's current stage, and then the stage at the end of each hop.
	Stages []Stage
	// Moving is set while the member is between its first two stages.
	Moving bool
	// Skipped lists the releases that the member's path skips.
	Skipped []Stage
}

// Stage is a version, zero for "not installed", and the products that it requires.
type Stage struct {
	Version  version.Version
	Requires map[string]version.Range
	// Serves holds the served versions of each kind that the release's CRDs define. Uses holds the release's custom
	// resources whose kinds those CRDs do not define.
	Serves map[schema.GroupKind][]string
	Uses   map[schema.GroupVersionKind][]object.ID
}

// StageOf returns the stage of a release, which may be nil.
func StageOf(release *render.Release) Stage {
	if release == nil {
		return Stage{}
	}
	stage := newStage(release.Scope.Version, release.Requires.Products)
	stage.Serves, stage.Uses = apisOf(release)
	return stage
}

func newStage(v version.Version, requires map[string]string) Stage {
	stage := Stage{Version: v, Requires: map[string]version.Range{}}
	for product, text := range requires {
		stage.Requires[product] = catalog.Range(text)
	}
	return stage
}

// Stage returns the stage at which the hop ends.
func (h Hop) Stage() Stage {
	if h.Kind == Uninstall {
		return Stage{}
	}
	return StageOf(h.Release)
}

// AddPlan adds a plan's hops to the member's stages.
func (m *Member) AddPlan(p *Plan) {
	for _, hop := range p.Hops {
		m.Stages = append(m.Stages, hop.Stage())
	}
	if p.product == nil || p.From.IsZero() {
		return
	}
	for _, r := range p.product.Releases {
		between := r.Version.Compare(p.From) > 0 && r.Version.Compare(p.To) < 0
		usable := r.Spec.Withdrawn == "" && !r.Version.IsPrerelease()
		if between && usable && !slices.ContainsFunc(p.Hops, func(h Hop) bool { return h.To.Equal(r.Version) }) {
			m.Skipped = append(m.Skipped, DeclaredStage(r))
		}
	}
}

// A group is a list of members that requirements link. A position holds the index of the stage that each member is at.
type (
	group    []Member
	position []uint16
)

// provides reports whether a name under requires refers to member i. The name is an installation's name or, if no
// installation has that name, a product's name.
func (g group) provides(i int, name string) bool {
	return g[i].Name == name || (g[i].Product == name && !slices.ContainsFunc(g, func(m Member) bool { return m.Name == name }))
}

// occupied returns the stages that a member counts as. A member in mid-hop counts as both ends of the hop.
func (g group) occupied(at position, i int) []Stage {
	if g[i].Moving && at[i] == 0 {
		return g[i].Stages[:2]
	}
	return g[i].Stages[at[i] : at[i]+1]
}

// met reports whether a requirement of member i holds, and describes what is installed of the required product.
func (g group) met(at position, i int, name string, wanted version.Range) (bool, string) {
	found := ""
	for j := range g {
		if j == i || !g.provides(j, name) || g[j].Stages[at[j]].Version.IsZero() {
			continue
		}
		for _, stage := range g.occupied(at, j) {
			found = fmt.Sprintf("%s is at %s", g[j].Name, stage.Version)
			if stage.Version.IsZero() {
				return false, g[j].Name + " is being uninstalled"
			} else if !wanted.Contains(stage.Version) {
				return false, found
			}
		}
	}
	if found == "" {
		return false, "it is not installed"
	}
	return true, found
}

// Obstacle says why member i cannot take its next hop while all stand at their first stages. It returns "" if it can.
func Obstacle(members []Member, i int) string {
	return group(members).obstacle(make(position, len(members)), i)
}

// DeclaredStage returns the stage of a release that is not rendered, and so serves and uses no API.
func DeclaredStage(r *catalog.Release) Stage { return newStage(r.Version, r.Spec.Requires.Products) }

// obstacle says why a member cannot take its next hop now. It returns "" if the member can.
func (g group) obstacle(at position, i int) string {
	if g[i].Moving && at[i] == 0 {
		return ""
	}
	next := g[i].Stages[at[i]+1]
	after := at.after(i)
	for _, name := range slices.Sorted(maps.Keys(next.Requires)) {
		if ok, found := g.met(at, i, name, next.Requires[name]); !ok {
			return fmt.Sprintf("%s %s requires %s %s, and %s", g[i].Name, next.Version, name, next.Requires[name], found)
		}
	}
	for j := range g {
		for _, stage := range g.occupied(at, j) {
			for name, wanted := range stage.Requires {
				if j == i || !g.provides(i, name) {
					continue
				}
				held, _ := g.met(at, j, name, wanted)
				if holds, _ := g.met(after, j, name, wanted); held && !holds {
					return fmt.Sprintf("%s %s requires %s %s, which %s would break",
						g[j].Name, stage.Version, name, wanted, describe(next))
				}
			}
		}
	}
	return cmp.Or(g.apiObstacle(at, i), g.uninstallObstacle(at, i))
}

func describe(stage Stage) string {
	if stage.Version.IsZero() {
		return "an uninstall"
	}
	return stage.Version.String()
}

func (at position) after(i int) position {
	next := slices.Clone(at)
	next[i]++
	return next
}
