package kubeplan

import (
	"fmt"
	"slices"
)

// budget limits the positions that a search visits, as their number is exponential in the size of a team.
const budget = 20_000

// A search is A* over the positions of a team, with the climbers' own hopsLeft as the estimate. So it finds the fewest
// hops, and goes straight to them where the climbers are not in each other's way.
type search struct {
	team
	// trust says, for each climber, whether it may stand on a release that says nothing.
	trust []bool
	// queues has the positions to visit by their estimates. Within a queue the last comes first.
	queues  [][]*position
	visited map[string]bool
	end     *position
	// conflict is the last requirement that was in the way.
	conflict string
}

type position struct {
	rung     int
	releases []int
	hops     int
	// last is the move that led here from the position before. It is nil if Kubernetes went up.
	before *position
	last   *move
}

func (s *search) run() (found bool) {
	s.visited = map[string]bool{}
	s.queue(&position{releases: make([]int, len(s.team))})
	for estimate := 0; estimate < len(s.queues); estimate++ {
		for len(s.queues[estimate]) > 0 && !s.gaveUp() {
			top := len(s.queues[estimate]) - 1
			p := s.queues[estimate][top]
			s.queues[estimate] = s.queues[estimate][:top]
			if p.rung == s.team[0].lastRung() && p.hops == estimate {
				s.end = p
				return true
			}
			s.visit(p)
		}
	}
	return false
}

func (s *search) gaveUp() bool { return len(s.visited) > budget }

func (s *search) queue(p *position) {
	estimate := p.hops
	for i, c := range s.team {
		estimate += c.hopsLeft[p.rung][p.releases[i]]
	}
	if estimate >= unreachable {
		return
	}
	for len(s.queues) <= estimate {
		s.queues = append(s.queues, nil)
	}
	s.queues[estimate] = append(s.queues[estimate], p)
}

// visit queues what may follow a position. Of equal choices, Kubernetes goes first, and then the highest release.
func (s *search) visit(p *position) {
	key := fmt.Sprint(p.rung, p.releases)
	if s.visited[key] {
		return
	}
	s.visited[key] = true
	mayRise := true
	for i, c := range slices.Backward(s.team) {
		from := p.releases[i]
		mayRise = mayRise && c.mayRise(spot{p.rung, from}, s.trust[i])
		for _, to := range c.next[from] {
			h := hop{p.rung, from, to}
			if c.hopsLeft[p.rung][to] >= unreachable || !c.mayHop(h, s.trust[i]) {
				continue
			}
			if conflict := s.team.conflict(p.releases, i, to); conflict != "" {
				s.conflict = conflict
				continue
			}
			releases := slices.Clone(p.releases)
			releases[i] = to
			s.queue(&position{rung: p.rung, releases: releases, hops: p.hops + 1, before: p, last: &move{c, h}})
		}
	}
	if mayRise {
		s.queue(&position{rung: p.rung + 1, releases: p.releases, hops: p.hops, before: p})
	}
}

func (s *search) moves() (moves []move) {
	for p := s.end; p != nil; p = p.before {
		if p.last != nil {
			moves = append(moves, *p.last)
		}
	}
	slices.Reverse(moves)
	return moves
}
