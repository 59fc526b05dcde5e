package plan

import (
	"slices"
	"sort"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Turns answers Turn for each member of one cluster. It looks once for an order of all the hops, and checks each hop
// only against the member's neighbours. It uses Turn's own search only for the members that this order does not decide.
type Turns struct {
	members []Member
	byName  map[string]int
	// neighbours holds, for each member, the member itself and then every member that can affect its hops.
	neighbours [][]int
	// hopPlaces holds, for each member, the places of its hops in the order that was found.
	hopPlaces [][]int
	// stuck is set for a member that does not reach its last stage in that order, and for every member that is linked
	// to such a member.
	stuck []bool
}

// NewTurns looks for an order of all the members' hops.
func NewTurns(members []Member) *Turns {
	t := &Turns{members: members, byName: map[string]int{}, hopPlaces: make([][]int, len(members)), stuck: make([]bool, len(members))}
	for i, m := range members {
		t.byName[m.Name] = i
	}
	t.link()
	t.order()
	for i, m := range members {
		if len(t.hopPlaces[i]) < len(m.Stages)-1 {
			t.markStuck(i)
		}
	}
	return t
}

// Turn answers the same question as the function Turn. The named member must have a hop to take.
func (t *Turns) Turn(name string) (wait string, err error) {
	i := t.byName[name]
	if !t.stuck[i] {
		if wait := t.obstacle(i, func(int) int { return 0 }); wait != "" || t.mayGoFirst(i) {
			return wait, nil
		}
	}
	return Turn(t.members, name)
}

func (t *Turns) link() {
	providers := map[string][]int{}
	defines := map[schema.GroupKind][]int{}
	for i, m := range t.members {
		providers[m.Name] = append(providers[m.Name], i)
		providers[m.Product] = append(providers[m.Product], i)
		for _, stage := range m.Stages {
			for kind := range stage.Serves {
				defines[kind] = append(defines[kind], i)
			}
		}
	}
	t.neighbours = make([][]int, len(t.members))
	join := func(i int, others []int) {
		for _, j := range others {
			t.neighbours[i] = append(t.neighbours[i], j)
			t.neighbours[j] = append(t.neighbours[j], i)
		}
	}
	for i, m := range t.members {
		for _, stage := range m.Stages {
			for name := range stage.Requires {
				join(i, providers[name])
			}
			for kind := range stage.Uses {
				join(i, defines[kind.GroupKind()])
			}
		}
	}
	for i, m := range t.members {
		// Whether a member meets a requirement also depends on the other members that have its name or product.
		if len(t.neighbours[i]) > 0 {
			join(i, slices.Concat(providers[m.Name], providers[m.Product]))
		}
	}
	for i, others := range t.neighbours {
		slices.Sort(others)
		t.neighbours[i] = append([]int{i}, slices.DeleteFunc(slices.Compact(others), func(j int) bool { return j == i })...)
	}
}

// obstacle says why a member cannot take its next hop, given the stage that each member is at. It returns "" if the
// member can.
func (t *Turns) obstacle(i int, stageOf func(int) int) string {
	g := make(group, len(t.neighbours[i]))
	at := make(position, len(t.neighbours[i]))
	for n, j := range t.neighbours[i] {
		g[n] = t.members[j]
		at[n] = uint16(stageOf(j))
	}
	return g.obstacle(at, 0)
}

// order lets the members take one hop each in turn. A member that must wait is tried again when a neighbour has moved.
func (t *Turns) order() {
	queue := group(t.members).everyone()
	queued := slices.Repeat([]bool{true}, len(t.members))
	for place := 0; len(queue) > 0; place++ {
		i := queue[0]
		queue = queue[1:]
		queued[i] = false
		ended := len(t.hopPlaces[i]) == len(t.members[i].Stages)-1
		if ended || t.obstacle(i, func(j int) int { return len(t.hopPlaces[j]) }) != "" {
			continue
		}
		t.hopPlaces[i] = append(t.hopPlaces[i], place)
		for _, j := range slices.Backward(t.neighbours[i]) {
			if !queued[j] {
				queue = append(queue, j)
				queued[j] = true
			}
		}
	}
}

func (t *Turns) markStuck(i int) {
	if !t.stuck[i] {
		t.stuck[i] = true
		for _, j := range t.neighbours[i] {
			t.markStuck(j)
		}
	}
}

// mayGoFirst reports whether the order still works with a member's first hop moved to its front.
func (t *Turns) mayGoFirst(i int) bool {
	for _, j := range t.neighbours[i][1:] {
		for _, place := range t.hopPlaces[j] {
			stageOf := func(k int) int {
				if k == i {
					return 1
				}
				return sort.SearchInts(t.hopPlaces[k], place)
			}
			if place < t.hopPlaces[i][0] && t.obstacle(j, stageOf) != "" {
				return false
			}
		}
	}
	return true
}
