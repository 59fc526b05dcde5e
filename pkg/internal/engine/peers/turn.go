package peers

import (
	"cmp"
	"fmt"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// Turn says what the installation must wait for before it takes the first hop of a plan, or why it can never take that
// hop.
func (s *Snapshot) Turn(p *plan.Plan) (wait string, err error) {
	var self plan.Member
	members := make([]plan.Member, len(s.peers))
	for i, other := range s.peers {
		if other.name != s.others.self {
			members[i] = s.member(other)
			continue
		}
		self = plan.Member{Name: other.name, Product: s.product(other), Stages: []plan.Stage{plan.StageOf(other.Position.Installed)}}
		self.AddPlan(p)
		members[i] = self
	}
	wait, err = plan.Turn(members, self.Name)
	for i, other := range s.peers {
		if !other.Position.Unknown || other.name == self.Name {
			continue
		}
		requiresOther := func(m plan.Member) bool { return requires(m, members[i]) }
		changesVersion := !self.Stages[0].Version.Equal(self.Stages[1].Version)
		mayBreakOther := func() bool { return changesVersion && s.mayRequire(members[i], self) }
		mayExplainRefusal := err != nil && slices.ContainsFunc(members, requiresOther)
		if requiresOther(self) || mayBreakOther() || mayExplainRefusal {
			return fmt.Sprintf("the version of %s is unknown, as its record cannot be used; "+
				"see hopwise status %[1]s", other.name), nil
		}
	}
	return wait, err
}

func (s *Snapshot) member(p peer) plan.Member {
	m := plan.Member{Name: p.name, Product: s.product(p), Moving: p.Position.Kind != ""}
	m.Stages = []plan.Stage{plan.StageOf(p.Position.Installed)}
	if m.Moving {
		m.Stages = append(m.Stages, plan.StageOf(p.Position.End()))
	}
	if s.followsPlan(p) {
		m.AddPlan(p.Plan)
	}
	return m
}

func (s *Snapshot) product(p peer) string {
	if release := cmp.Or(p.Position.Installed, p.Position.Target); release != nil {
		return release.Scope.Product
	}
	if entry := s.others.wanted.Entry(p.name); entry != nil {
		return cmp.Or(p.Position.Product, entry.Spec.Product)
	}
	return p.Position.Product
}

// requires reports whether one of a member's stages names another member.
func requires(m, other plan.Member) bool {
	return slices.ContainsFunc(m.Stages, func(stage plan.Stage) bool { return names(stage.Requires, other) })
}

// mayRequire reports whether any release of a member's product names another member.
func (s *Snapshot) mayRequire(m, other plan.Member) bool {
	product, err := s.others.wanted.Repository.Product(m.Product)
	return err == nil && slices.ContainsFunc(product.Releases, func(r *catalog.Release) bool {
		return names(r.Spec.Requires.Products, other)
	})
}

func names[Range any](required map[string]Range, m plan.Member) bool {
	_, byName := required[m.Name]
	_, byProduct := required[m.Product]
	return byName || byProduct
}

// related reports whether a peer is the installation itself, is of its product, or may require it or be required by it.
func (s *Snapshot) related(other peer) bool {
	at := slices.IndexFunc(s.peers, func(p peer) bool { return p.name == s.others.self })
	self := plan.Member{Name: s.others.self, Product: s.product(s.peers[at])}
	member := plan.Member{Name: other.name, Product: s.product(other)}
	if s.others.wanted == nil {
		return false
	}
	return self.Product == member.Product || s.mayRequire(self, member) || s.mayRequire(member, self)
}
