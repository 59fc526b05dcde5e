package promote

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/version"
)

// change is all that a cluster's objects depend on, as the test knows it without any digest.
type change struct {
	version, value int
	// edits counts the edits of the release's file.
	edits int
}

// play is a world with the test's own account of what has happened in it.
type play struct {
	*world
	carry bool
	// asked is the early stream's, and promoted the later stream's.
	asked, promoted change
	edits           map[int]int
	replicas        int
	// running has what each early cluster is Ready with, and since when. soaked has what has run there for a whole soak.
	running map[string]change
	since   map[string]time.Time
	soaked  map[string]map[change]bool
	// barred has what an early cluster has left downwards, or the later stream was reverted from.
	barred map[change]bool
	// undo has the later stream as it was before the last promotion, or is nil.
	undo func()
}

const soakTime = 10 * time.Hour

func (p *play) commitEarly() {
	p.asked.edits = p.edits[p.asked.version]
	p.commit(files{
		early: fmt.Sprintf("products: {shop: {version: %d.0.0, values: {value: %d, replicas: %d}}}", p.asked.version, p.asked.value, p.replicas),
		fmt.Sprintf("releases/shop/%d.0.0/a.yaml.tmpl", p.asked.version): fmt.Sprintf("%s# %d\n", settings, p.asked.edits),
	})
}

func (p *play) syncEarly(name string, fails bool) {
	was := p.running[name]
	p.sync(name, fails)
	if last, err := version.Parse(p.stored[name]["shop"].Status.Version); err == nil && int(last.Major()) < was.version {
		p.barred[was] = true
	}
	switch {
	case p.stored[name]["shop"].Status.Phase != api.PhaseReady:
		delete(p.running, name)
	case was != p.asked:
		p.running[name] = p.asked
		p.since[name] = p.now
	}
}

func (p *play) wait(d time.Duration, reporting ...string) {
	p.pass(d, reporting...)
	for name, running := range p.running {
		if p.now.Sub(p.since[name]) >= soakTime {
			p.soaked[name][running] = true
		}
	}
}

// run promotes, and checks that whatever the later stream then asks for is new only if it has soaked everywhere.
func (p *play) run() {
	text := p.files[stable]
	before := p.promoted
	said := p.promote()
	var replicas int
	const entry = "  shop:\n    version: %d.0.0 # Ours.\n    values: {value: %d, replicas: %d}\n"
	_, after, _ := strings.Cut(p.files[stable], "products:\n")
	_, err := fmt.Sscanf(after, entry, &p.promoted.version, &p.promoted.value, &replicas)
	p.must(err)
	if p.files[stable] == text {
		return
	}
	p.promoted.edits = p.edits[p.promoted.version]
	switch moved := p.promoted; {
	case !p.soaked["a"][moved] || !p.soaked["b"][moved]:
		p.t.Fatal(moved, " has not soaked: ", said)
	case p.barred[moved]:
		p.t.Fatal(moved, " was taken back: ", said)
	case moved.version < before.version || replicas != 50 || (!p.carry && moved.value != before.value):
		p.t.Fatal(before, " became ", p.files[stable])
	}
	p.undo = func() {
		p.barred[change{p.promoted.version, p.promoted.value, p.edits[p.promoted.version]}] = true
		p.commit(files{stable: text})
		p.promoted = before
		p.undo = nil
	}
}

func TestOnlyWhatHasSoakedIsPromotedAndItAlwaysIs(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("1") // It takes any number.
	}
	rapid.Check(t, func(t *rapid.T) {
		p := &play{
			carry: rapid.Bool().Draw(t, "carry"), asked: change{version: 1}, promoted: change{version: 1}, edits: map[int]int{},
			running: map[string]change{}, since: map[string]time.Time{}, soaked: map[string]map[change]bool{"a": {}, "b": {}}, barred: map[change]bool{},
		}
		p.world = newWorld(t, files{stable: fmt.Sprintf("promotion: {from: early.yaml, soak: 10h, carry: %t, keep: [values.replicas]}\n"+
			"products:\n  shop:\n    version: 1.0.0 # Ours.\n    values: {value: 0, replicas: 50}\n", p.carry)})
		p.commitEarly()
		p.sync("prod", false)
		newValue := 0
		commits := []func(){
			func() { p.asked.version++ },
			func() { p.asked.version = max(p.asked.version-1, 1) },
			func() { newValue++; p.asked.value = newValue },
			func() { p.asked.value = p.promoted.value },
			func() { p.edits[p.asked.version]++ },
			func() { p.replicas++ },
		}
		for range rapid.IntRange(1, 25).Draw(t, "rounds") {
			rapid.SampledFrom(commits).Draw(t, "commit")()
			p.commitEarly()
			var reporting []string
			for _, name := range []string{"a", "b"} {
				if fate := rapid.IntRange(0, 9).Draw(t, "fate"); fate < 9 { // Otherwise it is silent.
					p.syncEarly(name, fate == 8)
					reporting = append(reporting, name)
				}
			}
			p.wait(rapid.SampledFrom([]time.Duration{11 * time.Hour, soakTime, 9 * time.Hour, time.Minute}).Draw(t, "time"), reporting...)
			if rapid.IntRange(0, 3).Draw(t, "run") < 3 {
				p.run()
			}
			fate := rapid.IntRange(0, 5).Draw(t, "later")
			if fate > 2 {
				p.sync("prod", fate == 5)
			}
			if p.undo != nil && fate%3 == 2 {
				p.undo()
			}
		}

		// From here all is healthy. Each run comes only after a burst of further commits.
		p.asked.version = 100
		p.asked.value = p.promoted.value
		for range 2 {
			if p.asked.version++; p.carry {
				p.asked.value += 100
			}
			wanted := p.asked
			for _, stays := range append([]time.Duration{soakTime}, slices.Repeat([]time.Duration{time.Minute}, 25)...) {
				p.commitEarly()
				p.syncEarly("a", false)
				p.syncEarly("b", false)
				p.wait(stays, "a", "b")
				if p.replicas++; p.carry && stays == soakTime {
					p.asked.value++
				} else {
					p.asked.version++
				}
			}
			if p.run(); p.promoted.version != wanted.version || p.promoted.value != wanted.value {
				t.Fatalf("%v has soaked, and the stream has %v: %s", wanted, p.promoted, p.promote())
			}
		}
	})
}
