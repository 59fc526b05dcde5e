package histories

import (
	"fmt"
	"math/rand/v2"
	"slices"

	h "hopwise.dev/hopwise/test/internal/harness"
)

// moment says when an event comes: once the agent has made this many more writes, or has no more to make.
type moment int

const (
	atOnce       moment = 0
	whenAnswered moment = -1
)

func (m moment) String() string {
	switch m {
	case atOnce:
		return "at once"
	case whenAnswered:
		return "when the agent has answered"
	}
	return fmt.Sprintf("after %d writes", int(m))
}

type event struct {
	moment moment
	text   string
	do     func(*player)
}

// generator draws all that is random before anything runs, so that a seed always gives the same history.
type generator struct {
	*rand.Rand
	catalog *catalog
	events  []event
	// target is the version that git asks for, earlier the one before it, and highest the highest so far.
	target, earlier, highest version
	withdrawn                map[version]bool
	size                     int
}

func draw(seed int) (*catalog, []event) {
	g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 1)), withdrawn: map[version]bool{}, size: 1}
	g.drawCatalog()
	g.drawHistory()
	return g.catalog, g.events
}

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) drawCatalog() {
	c := &catalog{confirmUninstall: g.chance(50), rollback: g.chance(15)}
	g.catalog = c
	previous := &release{}
	lastStop := 1
	last := 3 + g.IntN(3)
	for major := 1; major <= last; major++ {
		r := g.drawRelease(major, previous)
		if major > 1 && g.chance(50) { // Never across a stop, so that the way up again is plain to the oracle.
			r.downgradeTo = max(lastStop, major-1-g.IntN(2))
		}
		if major > 1 && major < last && g.chance(40) {
			c.stops = append(c.stops, major)
			lastStop = major
		}
		c.releases = append(c.releases, r)
		previous = r
		if (r.broken != "" && g.chance(70)) || g.chance(10) {
			fix := *r
			fix.patch = 1
			fix.broken = ""
			c.releases = append(c.releases, &fix)
		}
	}
}

func (g *generator) drawRelease(major int, previous *release) *release {
	r := &release{version: version{major: major}, migrateAt: pick(g, "before: base", "before: app")}
	r.extras = slices.DeleteFunc([]string{"extra-a", "extra-b", "extra-c"}, func(string) bool { return g.chance(50) })
	if major > 1 {
		r.crdStage = min(previous.crdStage+pick(g, 0, 1, 1), len(crdStages)-1)
		for _, m := range previous.migrations { // A release that carries a migration on lets a path skip the earlier one.
			if m.once > 0 && g.chance(50) {
				r.migrations = append(r.migrations, m)
			}
		}
		if g.chance(50) {
			r.migrations = append(r.migrations, migration{fmt.Sprint("convert-", major), major})
		}
		if g.chance(50) {
			r.migrations = append(r.migrations, migration{name: "migrate"})
		}
		r.slowMigrations = len(r.migrations) > 0 && g.chance(15)
		r.approveAt = pick(g, "", "", "", "before: base", "before: app", "after: app")
	} else {
		r.crdStage = g.IntN(2)
	}
	if g.chance(30) {
		r.broken = neverHealthy
		if len(r.migrations) > 0 && g.chance(70) { // An image that cannot be pulled fails before those.
			r.broken = crashes
		}
	} else if len(r.migrations) > 0 && g.chance(20) {
		r.broken = migrationFails
	}
	return r
}

func (g *generator) drawHistory() {
	g.ask(atOnce, "install", g.catalog.releases[pick(g, 0, 0, 0, 1)].version)
	if g.chance(70) {
		g.rest(atOnce)
	}
	g.add(g.moment(), "back up the state namespace", (*player).backUp)
	if g.chance(70) {
		g.bump()
	}
	var choices []func()
	for _, choice := range []struct {
		weight int
		draw   func()
	}{
		{5, g.bump}, {4, g.revert}, {2, g.withdraw}, {2, g.fix}, {2, g.newValues}, {2, g.absent}, {2, g.retry},
		{3, g.approve}, {5, g.kill}, {3, g.drift}, {2, g.takeName}, {1, g.backUp}, {1, g.recreate}, {2, g.damageRecord},
	} {
		choices = append(choices, slices.Repeat([]func(){choice.draw}, choice.weight)...)
	}
	for range 6 + g.IntN(6) {
		pick(g, choices...)()
	}
	g.highest = g.catalog.releases[len(g.catalog.releases)-1].version
	g.rest(g.moment())
	if g.chance(40) { // Earlier drift is often overwritten by a hop. This has only repair to put it right.
		g.drift()
		g.rest(g.moment())
	}
}

func (g *generator) moment() moment {
	return pick(g, atOnce, whenAnswered, whenAnswered, moment(1+g.IntN(10)), moment(1+g.IntN(30)))
}

func (g *generator) add(m moment, text string, do func(*player)) {
	g.events = append(g.events, event{m, text, do})
}

// usable returns a version, or its fix if it is withdrawn.
func (g *generator) usable(v version) version {
	if g.withdrawn[v] {
		v.patch++
	}
	return v
}

// aim makes a version, or its fix, the target.
func (g *generator) aim(v version) version {
	v = g.usable(v)
	if v != g.target {
		g.earlier = g.target
		g.target = v
	}
	if g.highest.below(v) {
		g.highest = v
	}
	return v
}

func (g *generator) ask(m moment, verb string, v version) {
	v = g.aim(v)
	g.add(m, verb+" "+v.String(), func(p *player) { p.ask(v) })
}

// rest asks for the highest version so far, since there is always a way up to it.
func (g *generator) rest(m moment) {
	v := g.aim(g.highest)
	g.add(m, "make a good commit of "+v.String()+", and follow the remedies", func(p *player) { p.rest(v) })
}

// next returns one of the two releases above the target, or the target if it is the last.
func (g *generator) next() version {
	releases := g.catalog.releases
	at := slices.Index(releases, g.catalog.release(g.target))
	return releases[min(at+pick(g, 1, 1, 2), len(releases)-1)].version
}

func (g *generator) bump() {
	if v := g.next(); v != g.target {
		g.ask(g.moment(), "bump to", v)
	} else {
		g.revert()
	}
}

func (g *generator) revert() {
	if g.earlier != (version{}) {
		g.ask(g.moment(), "revert to", g.earlier)
	}
}

// withdraw takes the highest release, up to the target, that has a fix. If that is the target, the fix replaces it.
func (g *generator) withdraw() {
	for major := g.target.major; major > 0; major-- {
		if v := (version{major: major}); !g.withdrawn[v] && g.catalog.release(version{major, 1}) != nil {
			g.withdrawn[v] = true
			target := g.aim(g.target)
			g.add(g.moment(), fmt.Sprintf("withdraw %s, and ask for %s", v, target), func(p *player) {
				p.catalog.release(v).withdrawn = true
				p.ask(target)
			})
			return
		}
	}
}

func (g *generator) fix() {
	v := g.target
	g.add(g.moment(), "fix the releases up to "+v.String()+" in place", func(p *player) {
		p.fixUpTo(v)
		p.commit()
	})
}

func (g *generator) newValues() {
	g.size++
	size := g.size
	g.add(g.moment(), fmt.Sprint("set the value size to ", size), func(p *player) {
		p.entry.size = size
		p.commit()
	})
}

func (g *generator) absent() {
	g.add(g.moment(), "set absent: true", (*player).askAbsent)
	if g.catalog.confirmUninstall && g.chance(50) {
		g.add(whenAnswered, "approve what is awaited", (*player).approve)
	}
	g.ask(g.moment(), "take absent out, and ask for", pick(g, g.target, g.target, g.next()))
}

func (g *generator) retry()   { g.add(g.moment(), "retry", (*player).retry) }
func (g *generator) approve() { g.add(whenAnswered, "approve what is awaited", (*player).approve) }
func (g *generator) backUp()  { g.add(g.moment(), "back up the state namespace", (*player).backUp) }

// kill mostly follows a commit, so that there is work to cut short.
func (g *generator) kill() {
	pick(g, g.bump, g.bump, g.newValues, g.approve, func() {})()
	g.add(moment(1+g.IntN(25)), "kill the agent, and start another", func(p *player) { p.whileDown(func() {}) })
}

func (g *generator) drift() {
	o := pick(g, lasting...)
	if g.chance(50) {
		g.add(g.moment(), "edit "+o.name, func(p *player) { p.edit(o) })
		return
	}
	o = pick(g, o, o, object{resource: h.ConfigMaps, name: "extra-a"})
	g.add(g.moment(), "delete "+o.name, func(p *player) { p.remove(o) })
}

// takeName mostly follows a bump, which may stop at an approval with the name still free.
func (g *generator) takeName() {
	v := g.next()
	if v != g.target && g.chance(75) {
		g.ask(g.moment(), "bump to", v)
	}
	g.add(whenAnswered, "a stranger takes a name of the next release, if it is free", func(p *player) { p.takeName(v) })
}

func (g *generator) recreate() {
	g.add(g.moment(), "restore the product's objects without managedFields", (*player).recreateObjects)
}

// damageRecord starts from rest. In mid-hop, no one version runs, so there would be none to adopt.
func (g *generator) damageRecord() {
	g.rest(g.moment())
	d := pick(g, olderRecord, olderRecord, olderRecord, lostInstallation, lostState, lostStatus)
	v := g.aim(pick(g, g.target, g.next()))
	g.add(atOnce, fmt.Sprintf("%s; ask for %s, and follow the remedies", d.text, v), func(p *player) {
		p.expireJobs()
		p.mayAdopt = p.entry.version
		d.do(p)
		p.rest(v)
	})
}
