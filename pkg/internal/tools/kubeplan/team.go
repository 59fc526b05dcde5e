package kubeplan

import (
	"fmt"
	"slices"
	"strings"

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
// searches again if that shows a fault. Each round rules out a spot or a hop, so the rounds end.
func (t team) climb() ([]move, []Obstacle) {
	for {
		s, found := t.findOrder()
		if !found {
			return nil, t.obstacles(s)
		}
		if moves := s.moves(); s.holds(moves) {
			return moves, nil
		}
	}
}

// findOrder takes a release that says nothing of its support only where there is no other way: first for the climbers
// that have none alone, and then for all.
func (t team) findOrder() (s *search, found bool) {
	s = &search{team: t, trust: make([]bool, len(t))}
	for i, c := range t {
		s.trust[i] = !c.measure(false)
		if s.trust[i] {
			c.measure(true)
		}
	}
	if s.run() {
		return s, true
	}
	s = &search{team: t, trust: slices.Repeat([]bool{true}, len(t))}
	for _, c := range t {
		c.measure(true)
	}
	return s, s.run()
}

// holds gathers the evidence for an order, and reports whether the order still stands.
func (s *search) holds(moves []move) bool {
	holds := true
	for i, c := range s.team {
		release := 0
		for rung := range c.rungs {
			if rung > 0 {
				c.judge(spot{rung - 1, release})
				c.judge(spot{rung, release})
				holds = holds && c.mayRise(spot{rung - 1, release}, s.trust[i])
			}
			for _, m := range moves {
				if m.by == c && m.rung == rung {
					c.try(m.hop)
					holds = holds && c.mayHop(m.hop, s.trust[i])
					release = m.to
				}
			}
		}
		end := spot{c.lastRung(), release}
		c.judge(end)
		holds = holds && c.mayStand(end, s.trust[i])
	}
	return holds
}

func (t team) obstacles(s *search) (obstacles []Obstacle) {
	var names []string
	for _, c := range t {
		names = append(names, c.entry.Name)
		if c.hopsLeft[0][0] >= unreachable {
			obstacles = append(obstacles, c.obstacle())
		}
	}
	if len(obstacles) > 0 {
		return obstacles
	}
	finding := "no order meets what %s require of each other\n%s"
	if s.gaveUp() {
		finding = "no order was found in time that meets what %s require of each other\n%s"
	}
	return []Obstacle{{Message: fmt.Sprintf(finding, strings.Join(names, ", "), s.conflict)}}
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
