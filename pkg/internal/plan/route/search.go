package route

import (
	"errors"
	"fmt"
	"math/big"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/model/version"
)

// A search looks for the best path again each time that a hop fails the request's test.
type search struct {
	*graph
	test   func(from, to version.Version) error
	tested map[[2]int]error
	// hops has, for each node tried so far, the set of nodes that it may hop to.
	// Sets of bits keep one more look cheap, however many hops there are.
	hops []*big.Int
}

func newSearch(req Request) *search {
	g := newGraph(req.Product, req.From, req.To)
	return &search{graph: g, test: req.Test, tested: map[[2]int]error{}, hops: make([]*big.Int, len(g.nodes))}
}

func (s *search) run() ([]Move, error) {
	for {
		path := s.furthest()
		if end := path[len(path)-1]; end != s.target() {
			return nil, s.noPath(end)
		}
		if s.passes(path) {
			return s.describe(path), nil
		}
	}
}

// furthest returns the best path to the highest node that can be reached. It goes breadth first and tries higher nodes
// first. So the first path that it finds to a node has the fewest hops, and has the highest hops among such paths.
func (s *search) furthest() []int {
	parents := make([]int, len(s.nodes))
	var seen, fresh big.Int
	for queue := []int{0}; len(queue) > 0 && seen.Bit(s.target()) == 0; queue = queue[1:] {
		from := queue[0]
		if s.hops[from] == nil {
			s.hops[from] = s.hopsFrom(from)
		}
		fresh.AndNot(s.hops[from], &seen)
		seen.Or(&seen, &fresh)
		for to := fresh.BitLen() - 1; to > 0; to = fresh.BitLen() - 1 {
			fresh.SetBit(&fresh, to, 0)
			parents[to] = from
			queue = append(queue, to)
		}
	}
	var path []int
	for at := seen.BitLen() - 1; at > 0; at = parents[at] {
		path = append(path, at)
	}
	path = append(path, 0)
	slices.Reverse(path)
	return path
}

// passes tests the path's hops, and removes the first hop that fails from the graph.
func (s *search) passes(path []int) bool {
	for i := 1; i < len(path) && s.test != nil; i++ {
		from := path[i-1]
		to := path[i]
		if _, known := s.tested[[2]int{from, to}]; known {
			continue
		}
		err := s.test(s.nodes[from].version, s.nodes[to].version)
		s.tested[[2]int{from, to}] = err
		if err != nil {
			s.hops[from].SetBit(s.hops[from], to, 0)
			return false
		}
	}
	return true
}

// describe returns the moves of a path. The reason for each hop is the rule that forbids going straight to the next
// version of the path. There is always such a rule, or there would be a shorter path.
func (s *search) describe(path []int) []Move {
	hops := make([]Move, len(path)-1)
	for i := range hops {
		hops[i] = Move{From: s.nodes[path[i]].version, Release: s.nodes[path[i+1]].release, Reason: "the target"}
		if i+2 < len(path) {
			hops[i].Reason = s.refusal(path[i], path[i+2]).reason()
		}
	}
	return hops
}

// refusal says why a hop is not in the graph.
func (s *search) refusal(from, to int) refusal {
	if why, refused := s.explain(from, to); refused {
		return why
	}
	a := s.nodes[from].version
	b := s.nodes[to].version
	fault := s.tested[[2]int{from, to}]
	remedy := fmt.Sprintf("add a release between %s and %s that bridges them", a, b)
	if own, ok := errors.AsType[remedied](fault); ok {
		remedy = own.remedy
	}
	return refusal{cause: fmt.Sprint(fault), remedy: remedy}
}

type remedied struct {
	error
	remedy string
}

// WithRemedy gives the error of a request's Test a remedy of its own.
func WithRemedy(err error, remedy string) error { return remedied{err, remedy} }

func (s *search) noPath(furthest int) error {
	from := s.nodes[0].version
	reach := fmt.Sprintf("%s can go as far as %s", from, s.nodes[furthest].version)
	if furthest == 0 {
		reach = fmt.Sprintf("%s can go to no higher release", from)
	}
	next := furthest + 1
	for !s.nodes[next].usable {
		next++
	}
	return s.refusal(furthest, next).err(fmt.Sprintf("%s: no path from %s to %s\n"+
		"  %s", s.product.Name, from, s.nodes[s.target()].version, reach))
}
