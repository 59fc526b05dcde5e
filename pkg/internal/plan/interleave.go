package plan

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf16"
)

// searchBudget limits the positions that a search visits, because its worst case is exponential in the number of linked
// products. A search that runs out of budget counts as successful: each hop is still checked when it starts.
const searchBudget = 20_000

// Turn says whether the named member may take its next hop now. It returns what the member must wait for, or an error
// if no order of the hops gets the member to its last stage.
func Turn(members []Member, name string) (wait string, err error) {
	g := linked(members, name)
	start := make(position, len(g))
	if !g.finishes(start, g.everyone()) {
		if g, err = g.withoutUnreachableStages(); err != nil {
			return "", err
		}
	}
	if wait := g.obstacle(start, 0); wait != "" {
		return wait, nil
	}
	if !g.finishes(start.after(0), g.everyone()) {
		for i := range g[1:] {
			if len(g[i+1].Stages) > 1 && g.obstacle(start, i+1) == "" {
				return fmt.Sprintf("%s goes to %s first, so that each finds what it requires",
					g[i+1].Name, describe(g[i+1].Stages[1])), nil
			}
		}
	}
	return "", nil
}

// linked returns the named member first, and then every member that requirements or APIs link to it, directly or not.
func linked(members []Member, name string) group {
	all := group(members)
	requires := func(i, j int) bool {
		return all[i].usesAPIOf(all[j]) || slices.ContainsFunc(all[i].Stages, func(s Stage) bool {
			for required := range s.Requires {
				if all.provides(j, required) {
					return true
				}
			}
			return false
		})
	}
	order := []int{slices.IndexFunc(members, func(m Member) bool { return m.Name == name })}
	var g group
	for n := 0; n < len(order); n++ {
		g = append(g, all[order[n]])
		for j := range all {
			if !slices.Contains(order, j) && (requires(order[n], j) || requires(j, order[n])) {
				order = append(order, j)
			}
		}
	}
	return g
}

func (g group) everyone() []int {
	all := make([]int, len(g))
	for i := range all {
		all[i] = i
	}
	return all
}

func (g group) ended(at position, i int) bool { return int(at[i]) == len(g[i].Stages)-1 }

// finishes reports whether some order of hops gets each of the given members to its last stage.
func (g group) finishes(start position, members []int) bool {
	seen := map[string]bool{}
	var search func(at position) bool
	search = func(at position) bool {
		if len(seen) > searchBudget || !slices.ContainsFunc(members, func(i int) bool { return !g.ended(at, i) }) {
			return true
		}
		key := string(utf16.Decode(at))
		if seen[key] {
			return false
		}
		seen[key] = true
		return slices.ContainsFunc(g.everyone(),
			func(i int) bool { return !g.ended(at, i) && g.obstacle(at, i) == "" && search(at.after(i)) })
	}
	return search(start)
}

// withoutUnreachableStages returns a group in which the members that cannot finish stay where they are, because their
// hops will be refused. It returns an error if the first member is one of them.
func (g group) withoutUnreachableStages() (group, error) {
	start := make(position, len(g))
	rest := slices.Clone(g)
	for {
		stuck := slices.IndexFunc(rest.everyone(), func(i int) bool { return !rest.finishes(start, []int{i}) })
		switch {
		case stuck < 0 && rest.finishes(start, rest.everyone()):
			return rest, nil
		case stuck <= 0:
			return nil, rest.deadlock(g)
		case rest[stuck].Moving:
			rest[stuck].Stages = rest[stuck].Stages[:2]
		default:
			rest[stuck].Stages = rest[stuck].Stages[:1]
		}
	}
}

// deadlock returns the error for a group that cannot finish. It takes hops until no more are possible, and says what
// blocks each member there. It then looks in the original group for a stop that would help.
func (g group) deadlock(original group) error {
	at := make(position, len(g))
	for {
		i := slices.IndexFunc(g.everyone(), func(i int) bool { return !g.ended(at, i) && g.obstacle(at, i) == "" })
		if i < 0 {
			break
		}
		at = at.after(i)
	}
	message := "no order of hops meets what the products require"
	for i := range g {
		if !g.ended(at, i) {
			message += "\n" + g.obstacle(at, i)
		}
	}
	return errors.New(message + "\n" + original.remedy())
}

func (g group) remedy() string {
	for i, m := range g {
		for _, stop := range slices.Backward(m.Skipped) {
			withStop := slices.Clone(g)
			at := slices.IndexFunc(m.Stages, func(s Stage) bool { return s.Version.Compare(stop.Version) > 0 })
			if at < 1 || (at == 1 && m.Moving) {
				continue
			}
			// The stop was not rendered, so it is assumed to serve and use the same APIs as the stage after it.
			stop.Serves = m.Stages[at].Serves
			stop.Uses = m.Stages[at].Uses
			withStop[i].Stages = slices.Insert(slices.Clone(m.Stages), at, stop)
			if withStop.finishes(make(position, len(g)), withStop.everyone()) {
				return fmt.Sprintf("add %q to stops in releases/%s/product.yaml", stop.Version, m.Product)
			}
		}
	}
	return "change the versions in the cluster file, or add a release that suits both, as a stop"
}
