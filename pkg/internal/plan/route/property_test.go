package route

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"hopwise.dev/hopwise/pkg/internal/model/version"
)

// The model states the rules again over plain numbers, and shares no code with
// the package. A point is a version, as major*100 + minor*10 + patch; an odd
// patch stands for a prerelease of the next even one.
type (
	point int
	span  struct{ low, high point }
	model struct {
		everyMinor, everyMajor, latestPatchFirst bool
		maxMinors                                int
		stops                                    []span
		releases                                 []modelRelease
		failing                                  map[[2]point]bool
	}
	modelRelease struct {
		at          point
		withdrawn   bool
		upgradeFrom span
		actions     []modelAction
	}
	modelAction struct {
		name, verb, when string
		from             span
	}
)

var everything = span{0, 998}

func (p point) prerelease() bool { return p%2 == 1 }
func (p point) String() string {
	return fmt.Sprintf("%d.%d.%d%s", p/100, p/10%10, (p%10+1)/2, strings.Repeat("-rc.1", int(p%2)))
}
func (s span) holds(p point) bool { return s.low <= p && p <= s.high }
func (s span) String() string     { return fmt.Sprintf("'>=%s <=%s'", s.low, s.high) }

func (a modelAction) runsFrom(p point) bool { return a.when == "upgrade" && a.from.holds(p) }

func (m model) allows(a point, b modelRelease) bool {
	if b.at <= a || b.withdrawn || !b.upgradeFrom.holds(a) {
		return false
	}
	if slices.ContainsFunc(m.stops, func(s span) bool { return a < s.low && s.high < b.at }) {
		return false
	}
	if (m.everyMinor && !m.within(1, a, b.at)) || (m.maxMinors > 0 && !m.within(m.maxMinors, a, b.at)) {
		return false
	}
	if m.everyMajor && b.at/100-a/100 > 1 {
		return false
	}
	laterPatch := slices.ContainsFunc(m.releases, func(r modelRelease) bool { return r.at/10 == a/10 && r.at > a && !r.withdrawn && !r.at.prerelease() })
	if m.latestPatchFirst && laterPatch && b.at/10 != a/10 {
		return false
	}
	for _, skipped := range m.releases {
		for _, lost := range skipped.actions {
			if a < skipped.at && skipped.at < b.at && !skipped.at.prerelease() && lost.runsFrom(a) && !strings.HasPrefix(lost.verb, "approval") &&
				!slices.ContainsFunc(b.actions, func(kept modelAction) bool { return kept.name == lost.name && kept.runsFrom(a) }) {
				return false
			}
		}
	}
	return true
}

// within goes from a to the next minor version so many times, and reports whether it comes to b's.
func (m model) within(minors int, a, b point) bool {
	if a/10 == b/10 || minors == 0 {
		return a/10 == b/10
	}
	higherMinor := slices.ContainsFunc(m.releases, func(r modelRelease) bool { return !r.at.prerelease() && r.at/100 == a/100 && r.at/10 > a/10 })
	if higherMinor || a/100 == b/100 {
		return m.within(minors-1, a+10, b)
	}
	return m.within(minors-1, (a/100+1)*100, b)
}

// best tries every path, and returns nil when none arrives.
func (m model) best(from, to point) []point {
	if from == to {
		return []point{}
	}
	var best []point
	for _, r := range m.releases {
		if r.at > to || (r.at != to && r.at.prerelease()) || !m.allows(from, r) || m.failing[[2]point{from, r.at}] {
			continue
		}
		if rest := m.best(r.at, to); rest != nil {
			path := append([]point{r.at}, rest...)
			if best == nil || len(path) < len(best) || (len(path) == len(best) && slices.Compare(path, best) > 0) {
				best = path
			}
		}
	}
	return best
}

func (m model) files() files {
	var stops []string
	for _, s := range m.stops {
		stops = append(stops, s.String())
	}
	all := files{"": fmt.Sprintf("everyMinor: %t\nlatestPatchFirst: %t\nstops: [%s]\ndefaultsFor:", m.everyMinor, m.latestPatchFirst, strings.Join(stops, ", "))}
	all[""] = fmt.Sprintf("everyMajor: %t\n%s", m.everyMajor, all[""])
	if m.maxMinors > 0 {
		all[""] = fmt.Sprintf("maxMinors: %d\n%s", m.maxMinors, all[""])
	}
	for _, r := range m.releases {
		text := fmt.Sprintf("upgradeFrom: %s\nactions:\n", r.upgradeFrom)
		if r.withdrawn {
			all[""] += fmt.Sprintf("\n- {versions: '=%s', withdrawn: true}", r.at)
		}
		for _, a := range r.actions {
			text += fmt.Sprintf("- {name: %s, when: [%s], from: %s, %s}\n", a.name, a.when, a.from, a.verb)
		}
		all[r.at.String()] = text
	}
	return all
}

var points = rapid.Custom(func(t *rapid.T) point {
	return point(100*rapid.SampledFrom([]int{1, 2, 1, 2, 3}).Draw(t, "major") + 10*rapid.IntRange(0, 3).Draw(t, "minor") + rapid.SampledFrom([]int{0, 2, 4, 0, 1}).Draw(t, "patch"))
})

func drawSpan(t *rapid.T) span {
	a := points.Draw(t, "end") &^ 1
	b := points.Draw(t, "end") &^ 1
	return span{min(a, b), max(a, b)}
}

func drawModel(t *rapid.T) model {
	sometimes := func() bool { return rapid.IntRange(0, 5).Draw(t, "chance") == 3 }
	mostlyEverything := func() span {
		if sometimes() {
			return drawSpan(t)
		}
		return everything
	}
	m := model{everyMinor: rapid.Bool().Draw(t, "everyMinor"), stops: rapid.SliceOfN(rapid.Custom(drawSpan), 0, 2).Draw(t, "stops"), failing: map[[2]point]bool{}}
	m.everyMajor = rapid.Bool().Draw(t, "everyMajor")
	if !m.everyMinor {
		m.maxMinors = rapid.IntRange(0, 4).Draw(t, "maxMinors")
	}
	m.latestPatchFirst = rapid.Bool().Draw(t, "latestPatchFirst")
	for _, at := range rapid.SliceOfNDistinct(points, 6, 12, rapid.ID).Draw(t, "versions") {
		r := modelRelease{at: at, withdrawn: sometimes(), upgradeFrom: mostlyEverything()}
		for _, name := range []string{"a", "b"} {
			if sometimes() {
				verb := rapid.SampledFrom([]string{"job: j", "delete: {select: {kind: Pod}}", "patch: {select: {kind: Pod}, merge: {a: 1}}", "storageVersion: {select: {name: a}, to: v1}", "approval: go"}).Draw(t, "verb")
				r.actions = append(r.actions, modelAction{name, verb, rapid.SampledFrom([]string{"upgrade", "upgrade", "change"}).Draw(t, "when"), mostlyEverything()})
			}
		}
		for _, other := range m.releases {
			m.failing[[2]point{min(at, other.at), max(at, other.at)}] = sometimes()
		}
		m.releases = append(m.releases, r)
	}
	return m
}

func TestFindAgreesWithBruteForce(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		if err := seed.Value.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	lengths := map[int]int{}
	rapid.Check(t, func(t *rapid.T) {
		m := drawModel(t)
		p := load(t, m.files())
		starts := []point{points.Draw(t, "installed")}
		for _, r := range m.releases {
			starts = append(starts, r.at)
		}
		for _, from := range starts {
			for _, to := range m.releases {
				if from < to.at {
					lengths[m.compare(t, request(p, from.String(), to.at.String()), from, to)]++
				}
			}
		}
	})
	longest := 4
	if testing.Short() { // rapid then draws a fifth of the catalogs.
		longest = 3
	}
	if lengths[0] == 0 || lengths[longest] == 0 {
		t.Errorf("the catalogs are too easy: paths by length are %v", lengths)
	}
}

// compare returns the length of the path.
func (m model) compare(t *rapid.T, req Request, from point, to modelRelease) int {
	failing := map[string]bool{}
	tried := map[string]bool{}
	for hop, fails := range m.failing {
		failing[fmt.Sprintf("%s %s", hop[0], hop[1])] = fails
	}
	req.Test = func(a, b version.Version) error {
		hop := fmt.Sprintf("%s %s", a, b)
		if tried[hop] || Allowed(req.Product, a, req.Product.Release(b)) != nil {
			t.Fatalf("%s was tested twice, or is on no path", hop)
		}
		tried[hop] = true
		if failing[hop] {
			return errors.New("stored")
		}
		return nil
	}
	want := m.best(from, to.at)
	hops, err := Find(req)
	if "["+versions(hops)+"]" != fmt.Sprint(want) || (err != nil) != (want == nil) {
		t.Fatalf("%s to %s: got %s, %v; want %s", from, to.at, versions(hops), err, want)
	}
	if text := fmt.Sprint(hops, err); (err != nil && strings.Contains(text, "<nil>")) || slices.ContainsFunc(hops, func(h Move) bool { return h.Reason == "<nil>" }) {
		t.Fatalf("%s to %s: a reason is missing: %s", from, to.at, text)
	}
	if err := Allowed(req.Product, req.From, req.To); (err == nil) != m.allows(from, to) {
		t.Fatalf("%s to %s in one hop: got %v", from, to.at, err)
	}
	return len(hops)
}
