package data

import (
	"fmt"
	"math/rand/v2"
)

// The ways in which a release of shop migrates.
const (
	byJob  = "by a Job"
	byHook = "by a hook"
)

// lastVersion is the highest major version of both products.
const lastVersion = 4

// release is what sets one of shop's releases apart.
type release struct {
	// migrates is byJob, byHook or "". confirm puts an approval before that.
	migrates string
	confirm  bool
}

type event struct {
	// waits is set if the event comes once the agent has answered, and not at once.
	waits bool
	text  string
	do    func(*player)
}

// generator draws all that is random before anything runs, so that a seed always gives the same history.
type generator struct {
	*rand.Rand
	events []event
}

func draw(seed int) (map[int]release, []event) {
	g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 2))}
	releases := map[int]release{1: {}}
	for v := 2; v <= lastVersion; v++ {
		releases[v] = release{migrates: pick(g, "", "", byJob, byHook, byHook), confirm: g.chance(40)}
	}
	g.rest()
	for range 6 + g.IntN(4) {
		pick(g, g.change, g.change, g.change, g.change, g.handOver, g.uninstall, g.approveEarly, g.approveLate, g.revert, g.kill, g.rest)()
	}
	g.rest()
	return releases, g.events
}

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) add(waits bool, text string, do func(*player)) {
	g.events = append(g.events, event{waits, text, do})
}

func (g *generator) rest() {
	g.add(false, "make a good commit, and follow the remedies", (*player).rest)
}

// edit is a change to the cluster file, with the name of the approval that it may need.
type edit struct {
	text, approval string
	do             func(*wish)
}

var edits = []edit{
	{"rename the StatefulSet", "data", func(w *wish) { w.Set++ }},
	{"rename the Widget", "data", func(w *wish) { w.Widget++ }},
	{"move to the other namespace", "data", func(w *wish) { w.Moved = !w.Moved }},
	{"replace the tenants", "prune", func(w *wish) { w.Tenants++ }},
	{"replace the tenants", "prune", func(w *wish) { w.Tenants++ }},
	{"upgrade shop", "", func(w *wish) { w.Shop = min(w.Shop+1, lastVersion) }},
	{"upgrade both", "", func(w *wish) {
		w.Shop = min(w.Shop+1, lastVersion)
		w.DB = min(w.DB+1, lastVersion)
	}},
	{"downgrade shop", "downgrade", func(w *wish) { w.Shop = max(w.Shop-1, 1) }},
	{"downgrade db", "", func(w *wish) { w.DB = max(w.DB-1, 1) }},
}

// change commits an edit. An approval that comes with it stays in git for good.
func (g *generator) change() {
	e := pick(g, edits...)
	inGit := e.approval != "" && g.chance(45)
	text := e.text
	if inGit {
		text += ", with an approval in git"
	}
	g.add(g.chance(70), text, func(p *player) {
		e.do(&p.wish)
		if inGit {
			p.approveInGit(e.approval)
		}
		p.commit()
	})
	if g.chance(40) {
		g.rest()
	}
}

// handOver moves the Widget and a ConfigMap to the other product, whose hop may fail and be rolled back.
func (g *generator) handOver() {
	fails := g.chance(60)
	g.add(true, fmt.Sprint("hand over; db's hop fails: ", fails), func(p *player) {
		p.wish.InDB = !p.wish.InDB
		p.wish.Broken = fails
		p.commit()
	})
	g.add(true, "look", func(*player) {})
}

func (g *generator) uninstall() {
	g.rest()
	inGit := g.chance(30)
	g.add(false, fmt.Sprint("set shop absent; with an approval in git: ", inGit), func(p *player) {
		p.wish.Absent = true
		if inGit {
			p.approveInGit("data")
		}
		p.commit()
	})
	if g.chance(60) {
		g.rest()
	}
	g.add(true, "take absent out, and follow the remedies", func(p *player) {
		p.wish.Absent = false
		p.rest()
	})
}

func (g *generator) approveEarly() {
	name := pick(g, "data", "prune", "downgrade")
	g.add(g.chance(70), "approve "+name+", awaited or not", func(p *player) {
		p.approveWhileStill("shop", fmt.Sprintf("%d.0.0/%s", p.wish.Shop, name))
	})
}

// approveLate approves what the status shows, when git has moved on and the agent has not seen that.
func (g *generator) approveLate() {
	first := pick(g, edits[:5]...)
	second := pick(g, first, first, pick(g, edits...))
	g.add(true, first.text, func(p *player) {
		first.do(&p.wish)
		p.commit()
	})
	g.add(true, "while the agent is down: "+second.text+", and approve what the status shows", func(p *player) {
		p.whileDown(func() {
			second.do(&p.wish)
			p.commit()
			p.approveAwaited("shop")
		})
	})
	g.add(true, "look", func(*player) {})
}

func (g *generator) revert() {
	g.add(g.chance(70), "revert the last commit, but for its approvals", func(p *player) {
		if n := len(p.wishes); n > 1 && !p.wishes[n-2].Absent {
			p.wish = p.wishes[n-2]
			p.commit()
		}
	})
}

func (g *generator) kill() {
	g.change()
	g.add(false, "kill the agent, and start another", func(p *player) {
		p.awaitWrite()
		p.whileDown(func() {})
	})
}
