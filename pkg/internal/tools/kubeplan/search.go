package kubeplan

import (
	"cmp"
	"container/heap"
	"fmt"
	"slices"
)

// budget limits the positions that a search visits, as their number is exponential in the size of a team.
const budget = 20_000

// A search is A* over the positions of a team, with the climbers' own costLeft as the estimate. So it finds the
// cheapest order, and goes straight to it where the climbers are not in each other's way.
type search struct {
	team
	open    frontier
	queued  int
	visited map[string]bool
	end     *position
	// conflict is the last requirement that was in the way.
	conflict string
}

type position struct {
	rung     int
	releases []int
	// cost is that of getting here, and estimate adds the least that the rest can cost.
	cost, estimate cost
	// serial counts the positions that were queued before this one.
	serial int
	// last is the move that led here from the position before. It is nil if Kubernetes went up.
	before *position
	last   *move
}

// frontier is a heap of positions. Of those with the same estimate, the newest comes first.
type frontier []*position

func (f frontier) Len() int      { return len(f) }
func (f frontier) Swap(i, j int) { f[i], f[j] = f[j], f[i] }
func (f *frontier) Push(p any)   { *f = append(*f, p.(*position)) }

func (f frontier) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(f[i].estimate, f[j].estimate), cmp.Compare(f[j].serial, f[i].serial)) < 0
}

func (f *frontier) Pop() any {
	last := (*f)[len(*f)-1]
	*f = (*f)[:len(*f)-1]
	return last
}

func (s *search) run() (found bool) {
	s.visited = map[string]bool{}
	s.queue(&position{releases: make([]int, len(s.team))})
	for len(s.open) > 0 && !s.gaveUp() {
		p := heap.Pop(&s.open).(*position)
		if p.rung == s.team[0].lastRung() && p.cost == p.estimate {
			s.end = p
			return true
		}
		s.visit(p)
	}
	return false
}

func (s *search) gaveUp() bool { return len(s.visited) > budget }

func (s *search) queue(p *position) {
	p.estimate = p.cost
	for i, c := range s.team {
		p.estimate += c.costLeft[p.rung][p.releases[i]]
	}
	if p.estimate < unreachable {
		p.serial = s.queued
		s.queued++
		heap.Push(&s.open, p)
	}
}

// visit queues what may follow a position. Of equal choices, Kubernetes goes first, and then the highest release.
func (s *search) visit(p *position) {
	key := fmt.Sprint(p.rung, p.releases)
	if s.visited[key] {
		return
	}
	s.visited[key] = true
	var rise cost
	for i, c := range slices.Backward(s.team) {
		from := p.releases[i]
		rise += c.riseCost(spot{p.rung, from})
		for _, to := range c.next[from] {
			h := hop{p.rung, from, to}
			if c.costLeft[p.rung][to] >= unreachable || c.hopCost(h) >= unreachable {
				continue
			}
			if conflict := s.team.conflict(p.releases, i, to); conflict != "" {
				s.conflict = conflict
				continue
			}
			releases := slices.Clone(p.releases)
			releases[i] = to
			s.queue(&position{rung: p.rung, releases: releases, cost: p.cost + c.hopCost(h), before: p, last: &move{c, h}})
		}
	}
	if rise < unreachable {
		s.queue(&position{rung: p.rung + 1, releases: p.releases, cost: p.cost + rise, before: p})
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
