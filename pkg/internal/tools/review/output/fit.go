package output

import (
	"cmp"
	"slices"
	"strings"
)

// A part is a piece of a comment that is left out, with all inside it, if there is no room.
type part struct {
	// rank is lowest for what is cut last.
	rank int
	// noun is the word under which the part is counted when it is cut.
	noun        string
	open, close string
	inside      []*part
	// expanded is set for a part whose text replaces its parent's open text, if there is room.
	expanded bool
	// minor is set for a part that may be cut while a part of a later rank is shown. An expanded part always may be.
	minor bool

	parent *part
	shown  bool
}

func (p *part) add(child *part) *part {
	child.parent = p
	p.inside = append(p.inside, child)
	return child
}

func (p *part) all() []*part {
	parts := []*part{p}
	for _, child := range p.inside {
		parts = append(parts, child.all()...)
	}
	return parts
}

// cost returns the bytes that showing the part would add, including the parts around it that are not shown yet.
func (p *part) cost() int {
	switch {
	case p == nil || p.shown:
		return 0
	case p.expanded:
		return len(p.open) - len(p.parent.open) + p.parent.cost()
	}
	return len(p.open) + len(p.close) + p.parent.cost()
}

// fit shows the parts that there is room for, and counts the rest by noun. Once a part that is not minor has been cut,
// no later part is shown.
func (p *part) fit(room int) map[string]int {
	parts := p.all()
	cut := map[string]int{}
	slices.SortStableFunc(parts, func(a, b *part) int { return cmp.Compare(a.rank, b.rank) })
	full := false
	for _, next := range parts {
		cost := next.cost()
		fits := cost <= room && !full
		if next.shown || fits {
			room -= cost
			for q := next; q != nil; q = q.parent {
				q.shown = true
			}
		} else {
			cut[next.noun]++
			full = full || (!next.expanded && !next.minor)
		}
	}
	return cut
}

func (p *part) write(out *strings.Builder) {
	if !p.shown {
		return
	}
	if len(p.inside) == 0 || !p.inside[0].expanded || !p.inside[0].shown {
		out.WriteString(p.open)
	}
	for _, child := range p.inside {
		child.write(out)
	}
	out.WriteString(p.close)
}
