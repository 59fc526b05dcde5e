package kubeplan

import (
	"slices"

	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// A team has the climbers that require each other. Teams share only the rungs, so each finds its own order.
type team []*climber

// A move is a climber's hop.
type move struct {
	by *climber
	hop
}

func teamsOf(climbers []*climber) (teams []team) {
	for _, c := range climbers {
		var joined team
		teams = slices.DeleteFunc(teams, func(t team) bool {
			linked := slices.ContainsFunc(t, func(other *climber) bool { return c.requires(other) || other.requires(c) })
			if linked {
				joined = append(joined, t...)
			}
			return linked
		})
		teams = append(teams, append(joined, c))
	}
	return teams
}

func (c *climber) requires(other *climber) bool {
	return slices.ContainsFunc(c.releases, func(r *catalog.Release) bool {
		required := r.Spec.Requires.Products
		return required[other.entry.Name] != "" || required[other.entry.Spec.Product] != ""
	})
}

// climb returns the team's hops in order. It searches by what the catalog declares, renders what it has found, and
// searches again if that shows a fault. Each round has new evidence on a spot or a hop, so the rounds end.
func (t team) climb() ([]move, []Obstacle) {
	for {
		for _, c := range t {
			c.measure()
		}
		s := &search{team: t}
		if !s.run() {
			return nil, s.obstacles()
		}
		if moves := s.moves(); t.gatherEvidence(moves) == s.end.cost {
			return moves, nil
		}
	}
}

// gatherEvidence renders what an order passes through, and returns what the order costs after that.
func (t team) gatherEvidence(moves []move) (total cost) {
	add := func(more cost) { total = min(total+more, unreachable) }
	for _, c := range t {
		release := 0
		for rung := range c.rungs {
			c.judge(spot{rung, release})
			if rung > 0 {
				add(c.riseCost(spot{rung - 1, release}))
			}
			for _, m := range moves {
				if m.by == c && m.rung == rung {
					c.try(m.hop)
					add(c.hopCost(m.hop))
					release = m.to
				}
			}
		}
		if !c.mayStand(spot{c.lastRung(), release}) {
			add(unreachable)
		}
	}
	return total
}

// conflict says why climber i cannot go to a release while the team has these releases, or is "".
func (t team) conflict(releases []int, i, to int) string {
	members := make([]plan.Member, len(t))
	for j, c := range t {
		members[j] = plan.Member{Name: c.entry.Name, Product: c.entry.Spec.Product, Stages: c.stages[releases[j] : releases[j]+1]}
	}
	members[i].Stages = []plan.Stage{t[i].stages[releases[i]], t[i].stages[to]}
	return plan.Obstacle(members, i)
}
