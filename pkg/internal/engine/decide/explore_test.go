package decide

import (
	"context"
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var depth = flag.Int("depth", 6, "how many events in a row to explore")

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

func asking(v string) event {
	return committing("ask for "+v, func(c *commit) { c.Version, c.Absent = v, false })
}

var (
	finishing = event{"a step finishes", func(ctx context.Context, w *world) error { return w.step(ctx, true) }}
	failing   = event{"a step fails", func(ctx context.Context, w *world) error { return w.step(ctx, false) }}
	absent    = committing("absent", func(c *commit) { c.Absent = true })
	retrying  = event{"retry", func(_ context.Context, w *world) error {
		w.Retry, w.Failure = w.Retry+1, ""
		return nil
	}}
)

// possible returns all that can happen next. Asking for each version covers bumps, jumps and reverts.
func (w *world) possible() []event {
	events := []event{
		absent,
		committing("other values", func(c *commit) { c.Size = 1 - c.Size }),
		{"restart", func(_ context.Context, w *world) error { return w.restart() }},
	}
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
	if w.decision.Kind == Continue {
		events = append(events, finishing, failing)
	}
	if hop := w.record.Journal.Hop; hop != nil && hop.Failed || w.decision.Kind == StayBack { // Elsewhere it only changes a number.
		events = append(events, retrying)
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
}

// explore goes breadth first from a first install that has just begun, and from one that has ended, and returns the first broken promise.
func (x *exploration) explore(ctx context.Context, s *shelf, f fault) error {
	x.seen, x.recovers = map[string]bool{}, map[string]bool{}
	var worlds []*world
	w, err := newWorld(s, f).after(ctx, asking("1.0.0"))
	for worlds = append(worlds, w); err == nil && w.decision.Kind == Continue; {
		w, err = w.after(ctx, finishing)
	}
	if err != nil {
		return err
	}
	worlds = append(worlds, w)
	events := *depth
	if testing.Short() {
		events = min(events, 4)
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
	for _, e := range w.possible() {
		next, err := w.after(ctx, e)
		if err != nil {
			return nil, err
		}
		key := next.key()
		if x.seen[key] {
			continue
		}
		x.seen[key] = true
		if next.trouble() != "" {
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
	key, trouble := w.key(), w.trouble()
	if x.recovers[key] || w.decision.Kind == Rest {
		return nil
	}
	events := []event{finishing}
	if trouble != "" {
		events = w.remedies(trouble)
		remedies--
		if len(events) == 0 || remedies < 0 {
			return fmt.Errorf("no remedy leads on from %q, after: %s", trouble, strings.Join(w.events, "; "))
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
func (w *world) remedies(message string) (events []event) {
	says := func(texts ...string) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(message, text) })
	}
	for _, match := range namedVersion.FindAllStringSubmatch(message, -1) {
		events = append(events, asking(match[1]+match[2]))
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
				c.Fixes, c.Version = c.Fixes+highest+" ", fixOf(highest)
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
		c.Fixes, c.Absent = c.Fixes+c.Withdrawn, false
		releases := w.shelf.at(*c)
		c.Version = releases[len(releases)-1].version
	})
}

func TestEverySequenceOfEvents(t *testing.T) {
	for _, s := range shelves() {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			var x exploration
			if err := x.explore(t.Context(), s, noFault); err != nil {
				t.Fatal(err)
			}
			if x.troubled == 0 {
				t.Error("no state was Blocked or Failed")
			}
			t.Logf("%d states, of which %d are Blocked or Failed", len(x.seen), x.troubled)
		})
	}
}

func TestExplorationFindsFaultsThatArePutBack(t *testing.T) {
	for _, c := range []struct {
		fault fault
		shelf int
		want  string
	}{
		{carriesActions, 0, "is skipped between 1.0.0 and 2."},
		{forgetsWorkloads, 2, "the stop 2.x is skipped between 1.0.0 and 3.0.0"},
	} {
		if err := new(exploration).explore(t.Context(), shelves()[c.shelf], c.fault); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
