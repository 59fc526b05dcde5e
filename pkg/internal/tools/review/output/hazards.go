package output

import (
	"fmt"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/tools/review"
	"hopwise.dev/hopwise/pkg/internal/tools/review/hazard"
)

// A hazardList is a group's hazards. Paths that end alike share some hazards, which are written out only the first
// time.
type hazardList struct {
	group           *review.Group
	fresh, repeated []hazard.Hazard
}

func hazardLists(r *review.Review) (lists []hazardList) {
	seen := map[string]*review.Group{}
	for _, g := range r.Groups {
		list := hazardList{group: g}
		for _, h := range g.Hazards {
			key := fmt.Sprint(g.Name, h.Kind, h.Versions(), h.Message, h.Details)
			first := seen[key]
			shownAbove := first != nil && first != g
			if !shownAbove || h.Refused || h.Clusters != nil {
				seen[key] = g
				list.fresh = append(list.fresh, h)
			} else {
				list.repeated = append(list.repeated, h)
			}
		}
		if len(g.Hazards) > 0 {
			lists = append(lists, list)
		}
	}
	return lists
}

func (l hazardList) asAbove() string {
	return "as for " + terminal.Line(l.group.Name) + " above: " + kinds(l.repeated)
}

// kinds counts sorted hazards, as in "3 rbac, 5 restart".
func kinds(hazards []hazard.Hazard) string {
	var counts []string
	for rest := hazards; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].Kind == rest[0].Kind {
			n++
		}
		counts = append(counts, fmt.Sprintf("%d %s", n, rest[0].Kind))
		rest = rest[n:]
	}
	return strings.Join(counts, ", ")
}

// flagged returns the objects that have a hazard. CRDs are left out, as their diffs would take the room of all the
// rest.
func flagged(g *review.Group) map[string]bool {
	objects := map[string]bool{}
	for _, h := range g.Hazards {
		for _, message := range append([]string{h.Message}, h.Details...) {
			// A hazard of an object starts with its kind and name.
			if words := strings.SplitN(message, " ", 3); len(words) == 3 && h.Kind != hazard.CRD {
				objects[words[0]+" "+words[1]] = true
			}
		}
	}
	return objects
}
