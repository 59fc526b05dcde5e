package admit

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"hopwise.dev/hopwise/pkg/internal/engine/decide"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/model/version"
)

var depth = flag.Int("depth", 3, "how many events in a row to explore")

// event changes a world. The engine then decides.
type event struct {
	name string
	do   func(context.Context, *world) error
}

func committing(name string, change func(*commit)) event {
	return event{name, func(_ context.Context, w *world) error {
		change(&w.Commit)
		return nil
	}}
}

func happening(name string, change func(*world)) event {
	return event{name, func(_ context.Context, w *world) error {
		change(w)
		return nil
	}}
}

// approving gives an approval as hopwise approve does: for what the status shows, and not at all if it shows none.
func approving(id string) event {
	return happening("approve "+id, func(w *world) {
		for _, remedy := range w.offered {
			if slices.Contains(remedy.Command, id) && !slices.Contains(w.Approved, id+"@"+remedy.Shown) {
				w.Approved = append(slices.Clip(w.Approved), id+"@"+remedy.Shown)
			}
		}
	})
}

func asking(v string) event {
	return committing("ask for "+v, func(c *commit) {
		c.Version = v
		c.Absent = false
	})
}

var (
	finishing = event{"a step finishes", func(ctx context.Context, w *world) error { return w.step(ctx, true) }}
	failing   = event{"a step fails", func(ctx context.Context, w *world) error { return w.step(ctx, false) }}
	absent    = committing("absent", func(c *commit) { c.Absent = true })
	retrying  = event{"retry", func(_ context.Context, w *world) error {
		w.Retry = w.Retry + 1
		w.Failure = ""
		return nil
	}}
)

// possible returns all that can happen next. Asking for each version covers bumps, jumps and reverts.
func (w *world) possible(ctx context.Context) []event {
	events := []event{
		absent,
		committing("other values", func(c *commit) { c.Size = 1 - c.Size }),
		happening("restart", func(w *world) { w.Failure = "" }),
	}
	events = append(events, w.atTheGates(ctx)...)
	for _, r := range w.releases() {
		if r.version != w.Commit.Version || w.Commit.Absent {
			events = append(events, asking(r.version))
		}
	}
	v := w.Commit.Version
	if hop := w.record.Journal.Hop; hop != nil && !hop.To.IsZero() {
		v = hop.To.String()
	}
	if !strings.Contains(w.Commit.Withdrawn, v) {
		events = append(events, committing("withdraw "+v, func(c *commit) { c.Withdrawn += v + " " }))
	}
	if w.goesOn() || w.Cluster.JobRuns {
		events = append(events, finishing, failing)
	}
	if hop := w.record.Journal.Hop; (hop != nil && hop.Failed) || w.decision.Kind == decide.AwaitRetry { // Elsewhere it only changes a number.
		events = append(events, retrying)
	}
	return events
}

var (
	busMoves   = happening("the bus moves", func(w *world) { w.Cluster.BusMoved = true })
	policyFlip = happening("the policy changes", func(w *world) { w.Cluster.Refuses = !w.Cluster.Refuses })
	deferFlip  = committing("defer changes", func(c *commit) { c.Deferred = !c.Deferred })
)

// atTheGates returns the events that close a gate, or open it again.
func (w *world) atTheGates(ctx context.Context) []event {
	var events []event
	gates := w.catalog.gates
	if gates.freeze {
		events = append(events, committing("the freeze changes", func(c *commit) { c.Frozen = !c.Frozen }))
	}
	if gates.freeze && len(w.Approved) == 0 {
		events = append(events, approving(w.Commit.Version+"/outside-window"))
	}
	if gates.bus && !w.Cluster.BusMoved {
		events = append(events, busMoves)
	}
	if gates.lag {
		events = append(events, deferFlip)
	}
	if gates.policy {
		events = append(events, policyFlip)
	}
	if gates.policy && w.goesOn() && !w.Cluster.JobRuns {
		if s := w.nextStep(ctx); s.Action.Job != "" && !w.awaitsRetry(s) {
			events = append(events, happening("a Job keeps running", func(w *world) { w.startJob(ctx) }))
		}
	}
	return events
}

func (w *world) after(ctx context.Context, e event) (*world, error) {
	next := w.copy(e.name)
	err := e.do(ctx, next)
	if err == nil {
		err = next.settle(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("%w, after: %s", err, strings.Join(next.events, "; "))
	}
	return next, nil
}

// exploration is a search of one catalog's worlds.
type exploration struct {
	seen map[string]bool
	// recovers has the worlds from which Ready is known to be reached.
	recovers map[string]bool
	troubled int
	reached  map[string]bool
}

// starts returns the worlds that a search begins with: a first install that has just begun, one that has ended, and
// the same with the next hop begun. A product to adopt is found as it was installed, edited, or not at all.
func (x *exploration) starts(ctx context.Context, s *testCatalog, f fault) ([]*world, error) {
	w := newWorld(s, f)
	x.reached = w.reached
	var worlds []*world
	if s.gates.adopt {
		for _, edited := range []bool{false, true} {
			found := w.copy("1.0.0 runs already")
			found.Commit.Version = "1.0.0"
			found.Cluster = modelCluster{Preinstalled: true, Edited: edited}
			found.Oracle.Data = version.MustParse("1.0.0")
			worlds = append(worlds, found)
		}
	}
	w, err := w.after(ctx, asking("1.0.0"))
	worlds = append(worlds, w)
	for err == nil && w.goesOn() {
		w, err = w.after(ctx, finishing)
	}
	if err != nil {
		return nil, err
	}
	begun, err := w.after(ctx, asking(s.releases[1].version))
	return append(worlds, w, begun), err
}

// explore goes breadth first, and returns the first broken promise.
func (x *exploration) explore(ctx context.Context, s *testCatalog, f fault, events int) error {
	x.seen = map[string]bool{}
	x.recovers = map[string]bool{}
	worlds, err := x.starts(ctx, s, f)
	if err != nil {
		return err
	}
	for range events {
		var next []*world
		for _, w := range worlds {
			reached, err := x.successors(ctx, w)
			if err != nil {
				return err
			}
			next = append(next, reached...)
		}
		worlds = next
	}
	return nil
}

func (x *exploration) successors(ctx context.Context, w *world) (reached []*world, err error) {
	for _, e := range w.possible(ctx) {
		next, err := w.after(ctx, e)
		if err != nil {
			return nil, err
		}
		key := next.key()
		if x.seen[key] {
			continue
		}
		x.seen[key] = true
		if !next.trouble().Done() {
			x.troubled++
		}
		if err := x.recover(ctx, next, maxRemedies); err != nil {
			return nil, err
		}
		reached = append(reached, next)
	}
	return reached, nil
}

// maxRemedies is more than any world needs. Remedies that lead in a circle reach it.
const maxRemedies = 6

// recover lets every step succeed, and tries each remedy that a status names. All of them must lead to Ready.
func (x *exploration) recover(ctx context.Context, w *world, remedies int) error {
	key := w.key()
	trouble := w.trouble()
	if x.recovers[key] || w.decision.Kind == decide.Rest {
		return nil
	}
	events := []event{finishing}
	if !trouble.Done() {
		events = w.remedies(trouble)
		remedies--
		if len(events) == 0 || remedies < 0 {
			return fmt.Errorf("no remedy leads on from %q, after: %s", trouble.Message, strings.Join(w.events, "; "))
		}
	}
	for _, e := range events {
		next, err := w.after(ctx, e)
		if err == nil {
			err = x.recover(ctx, next, remedies)
		}
		if err != nil {
			return err
		}
	}
	x.recovers[key] = true
	return nil
}

var namedVersion = regexp.MustCompile(`set the version to (\S+) or higher|or to (\S+), to go back`)

// remedies reads a message as a person would.
func (w *world) remedies(trouble step.Outcome) (events []event) {
	switch {
	case trouble.Awaits == step.AwaitsProduct && !w.Cluster.BusMoved:
		return []event{busMoves}
	case trouble.Awaits == step.AwaitsJob:
		return []event{finishing, failing}
	case trouble.Awaits == step.AwaitsUnit:
		return []event{deferFlip}
	case errors.Is(w.gate.Refused, errPolicy):
		return []event{policyFlip}
	}
	for _, remedy := range trouble.Remedies {
		if slices.Contains(remedy.Command, "approve") {
			events = append(events, approving(remedy.Command[3]))
		}
	}
	message := trouble.Message
	says := func(texts ...string) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(message, text) })
	}
	for _, match := range namedVersion.FindAllStringSubmatch(message, -1) {
		events = append(events, asking(match[1]+match[2]))
	}
	if says(errPolicy.Error()) {
		events = append(events, policyFlip)
	}
	if says("waiting for another product") {
		events = append(events, busMoves)
	}
	if says("hopwise retry") {
		events = append(events, retrying)
	}
	if says("fix the cause in the cluster") {
		events = append(events, finishing)
	}
	if says("set absent: true again") {
		events = append(events, absent)
	}
	if says("set the version to a higher release") { // The fix of the highest version in the message is the nearest one.
		highest := slices.Max(regexp.MustCompile(`\d+\.\d+\.0`).FindAllString(lineWith(message, "is under way")+lineWith(message, "to go on"), -1))
		if w.Commit.Version != fixOf(highest) { // Otherwise the message must say why that will not do.
			events = append(events, committing("add and ask for the fix of "+highest, func(c *commit) {
				c.Fixes = c.Fixes + highest + " "
				c.Version = fixOf(highest)
			}))
		}
	}
	if says("copy the action migrate to 3.0.") {
		events = append(events, committing("copy the migration", func(c *commit) { c.Copied = true }))
	}
	if says("go forward to a release with the fix", "add a release", "choose another version") {
		events = append(events, w.fixing())
	}
	return events
}

// lineWith returns the first line of a message that has a text, or "".
func lineWith(message, text string) string {
	for line := range strings.Lines(message) {
		if strings.Contains(line, text) {
			return line
		}
	}
	return ""
}

// fixing adds a fix for each withdrawn release, and asks for the newest.
func (w *world) fixing() event {
	return committing("add the fixes, and ask for the newest", func(c *commit) {
		c.Fixes = c.Fixes + c.Withdrawn
		c.Absent = false
		releases := w.catalog.at(*c)
		c.Version = releases[len(releases)-1].version
	})
}

func TestEverySequenceOfEvents(t *testing.T) {
	mustReach := map[closable][]string{
		{freeze: true}: {"replace gives way to continue", "retarget gives way to continue", "replace", "retarget", "roll back"},
		{bus: true}:    {"replace gives way to continue", "replace"},
		{policy: true}: {"replace gives way to continue", "uninstall", "resume"},
		{lag: true}:    {"begin gives way to catch up", "catch up"},
		{adopt: true}:  {"adopt", "adopt gives way to begin"},
	}
	for _, s := range testCatalogs() {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			var x exploration
			if err := x.explore(t.Context(), s, noFault, *depth); err != nil {
				t.Fatal(err)
			}
			if x.troubled == 0 {
				t.Error("no state was Blocked or Failed")
			}
			for _, way := range mustReach[s.gates] {
				if !x.reached[way] {
					t.Errorf("%q was not reached, only %q", way, slices.Sorted(maps.Keys(x.reached)))
				}
			}
			t.Logf("%d states, of which %d are Blocked, Failed or Waiting", len(x.seen), x.troubled)
		})
	}
}

func TestExplorationFindsFaultsThatArePutBack(t *testing.T) {
	for _, c := range []struct {
		fault   fault
		catalog int
		want    string
	}{
		{carriesActions, 0, "is skipped between 1.0.0 and 2."},
		{forgetsWorkloads, 2, "the stop 2.x is skipped between 1.0.0 and 3.0.0"},
		{skipsGatesInMidHop, 6, "is taken in a freeze"},
		{skipsGatesInMidHop, 7, "starts with the old bus"},
		{skipsGatesInMidHop, 8, "is taken "},
	} {
		err := new(exploration).explore(t.Context(), testCatalogs()[c.catalog], c.fault, 4)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
