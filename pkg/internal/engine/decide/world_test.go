package decide

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan"
)

// world is a record, a commit and a cluster. The cluster is a model: a step is one event, and every gate lets a decision through.
type world struct {
	shelf  *shelf
	fault  fault
	record *record.Record
	events []string
	// decision is the last one, which did not change course.
	decision Decision

	Commit commit
	Retry  int64
	// Failure is the message of the step that is failing.
	Failure string
	Oracle  oracle
}

// fault is one that is put back into the engine.
type fault int

const (
	noFault fault = iota
	// carriesActions counts a finished action as done in the hop that takes its hop's place.
	carriesActions
	// forgetsWorkloads lets a first install be replaced as if nothing of it had run.
	forgetsWorkloads
)

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

func newWorld(s *shelf, f fault) *world {
	return &world{
		shelf: s, fault: f, record: record.New(),
		Oracle: oracle{Live: map[string]string{}, Migrated: map[string]bool{}},
	}
}

func (w *world) releases() []shelved { return w.shelf.at(w.Commit) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// copy goes through the stored form of the record.
func (w *world) copy(event string) *world {
	next := *w
	next.record = must(record.Decode(&api.Installation{}, must(w.record.Encode())))
	next.events, next.Oracle = append(slices.Clip(w.events), event), w.Oracle.clone()
	return &next
}

// key is the same for two worlds that have the same future. It leaves out what only names Jobs, or is only shown.
func (w *world) key() string {
	journal := w.record.Journal
	journal.Epoch, journal.Hop = 0, anonymous(journal.Hop)
	interrupted := []any{}
	if journal.Interrupted != nil {
		interrupted = []any{anonymous(journal.Interrupted.Hop), inputs(journal.Interrupted.Release)}
		journal.Interrupted = nil
	}
	var entries []string
	for _, entry := range w.record.Inventory.Sorted() {
		entries = append(entries, entry.Object.Hash, string(entry.State))
	}
	return object.DigestOf([]any{w, inputs(w.record.Installed), inputs(w.record.Target), entries, journal, interrupted})
}

func anonymous(hop *record.Hop) *record.Hop {
	if hop == nil {
		return nil
	}
	plain := *hop
	plain.ID, plain.Reason = "", ""
	return &plain
}

// restart forgets what only the process knew.
func (w *world) restart() error {
	stored := must(w.record.Encode())
	var reread record.Encoded
	if err := json.Unmarshal(must(json.Marshal(stored)), &reread); err != nil {
		return err
	}
	reread.Journal = stored.Journal // It may be nil, which is not null.
	w.record, w.Failure = must(record.Decode(&api.Installation{}, reread)), ""
	return nil
}

// settle decides until the course stays as it is.
func (w *world) settle(ctx context.Context) error {
	for range 10 {
		facts := Facts{Retry: w.Retry, Failure: w.Failure, Ran: !w.Oracle.Data.IsZero() && w.record.Installed == nil && w.fault != forgetsWorkloads}
		d := Next(ctx, w.record, w.shelf.desire(w.Commit, w.record.Position()), facts)
		if d.Kind.ChangesCourse() || d.Kind == Rest {
			w.apply(d)
		}
		if !d.Kind.ChangesCourse() {
			w.decision = d
			return nil
		}
		w.Failure = ""
	}
	return errors.New("it keeps changing course")
}

func (w *world) apply(d Decision) {
	old := w.record.Journal.Hop
	d.Apply(w.record, record.Origin{Now: noon})
	if migrate := (plan.Key{Kind: plan.ActionStep, Name: "migrate"}); w.fault == carriesActions && d.Kind == Replace && old.Done(migrate) {
		w.record.Journal.Hop.Begin(migrate, noon).Finish()
	}
	if d.Kind == Begin || d.Kind == RollBack {
		w.Oracle.BackedUp = false
	}
	for _, entry := range w.record.Inventory.Where(func(e *record.Entry) bool { return e.State == record.Drifted }) {
		w.write(entry)
	}
}

func (w *world) write(entry *record.Entry) {
	w.record.Inventory.Confirm(entry, "uid", record.Baseline{})
	w.Oracle.Live[entry.Object.ID.Name] = entry.Object.Hash
}

// nextStep returns the first that is not done. After the last comes the prune.
func (w *world) nextStep(ctx context.Context) plan.Step {
	hop := w.record.Journal.Hop
	for _, s := range must(w.record.UnderWay().Steps(ctx)) {
		if !hop.Done(s.Key) || s.Verb == plan.Apply && !hop.Steps[s.Key].Finished(plan.Digest(s.Objects)) {
			return s
		}
	}
	return plan.Step{Key: plan.Prune}
}

// awaitsRetry reports whether a step is a Job that has failed, and that neither retry nor a new release has let run again.
func (w *world) awaitsRetry(s plan.Step) bool {
	progress := w.record.Journal.Hop.Steps[s.Key]
	return progress != nil && progress.Failure != "" && !progress.Retried(w.Retry) && progress.Hash == w.record.Journal.Hop.To.String()
}

// step takes the next one. One that fails has written all the same.
func (w *world) step(ctx context.Context, succeeds bool) (err error) {
	s, hop := w.nextStep(ctx), w.record.Journal.Hop
	failure := s.Key.String() + " timed out"
	switch {
	case s.Verb == plan.Act:
		failure = "the Job failed\nto run it again: hopwise retry shop"
		succeeds = succeeds && !w.awaitsRetry(s)
		if !w.awaitsRetry(s) {
			err = w.act(s, succeeds)
		}
	case s.Key == plan.Prune:
		err = w.prune(succeeds)
	case s.Verb == plan.Remove:
		w.remove(s.Key, w.record.Inventory.Entries(s.Objects))
	default:
		err = w.component(s)
	}
	w.Failure = ""
	if !succeeds {
		w.Failure = failure
		w.record.Fail(s.Key, failure, noon)
	} else if s.Key != plan.Prune {
		hop.Steps[s.Key].FinishWith(plan.Digest(s.Objects))
		if hop.Done(hop.FailedAt) {
			hop.Recover()
		}
	}
	return err
}

func (w *world) act(s plan.Step, succeeds bool) error {
	hop := w.record.Journal.Hop
	progress := hop.Restart(s.Key, noon)
	progress.Choose(hop.To.String(), nil)
	if !succeeds {
		progress.Fail("the Job failed", w.Retry)
	}
	switch {
	case s.Action.Create != nil:
		return w.Oracle.backUp(w, hop.To, succeeds)
	case s.Action.Verify != nil:
		return nil
	}
	hop.MarkIrreversible(s.Action.Name)
	return w.Oracle.migrate(w, hop.To, succeeds)
}

func (w *world) component(s plan.Step) error {
	inventory := w.record.Inventory
	w.record.Journal.Hop.Begin(s.Key, noon).Unfinish()
	for _, o := range s.Objects {
		if !inventory.Get(o.ID).Holds(o) {
			inventory.Intend(o, s.Stage, "", false)
			w.write(inventory.Get(o.ID))
		}
	}
	if s.Key.Name != "db" {
		return nil
	}
	return w.Oracle.start(w, w.record.Target.Scope.Version, strings.Contains(w.record.Journal.Repeats, "will run again"))
}

func (w *world) remove(key plan.Key, entries []*record.Entry) {
	w.record.Journal.Hop.Begin(key, noon)
	for _, entry := range entries {
		w.record.Inventory.Forget(entry.Object.ID)
		delete(w.Oracle.Live, entry.Object.ID.Name)
	}
}

func (w *world) prune(succeeds bool) (err error) {
	hop := w.record.UnderWay()
	leaving := w.record.Leaving(hop)
	if hop.Kind != plan.Uninstall {
		data := w.Oracle.Data
		if err = w.Oracle.prune(w, hop.Release, record.Objects(leaving)); !succeeds {
			w.Oracle.Data = data
		}
	}
	w.remove(plan.Prune, leaving)
	if !succeeds {
		return err
	}
	w.record.Finish(noon)
	if hop.Kind == plan.Uninstall {
		w.Oracle = oracle{Live: w.Oracle.Live, Migrated: map[string]bool{}}
	}
	return err
}

// trouble returns the message of a status that is Blocked or Failed, and otherwise "".
func (w *world) trouble() string {
	switch {
	case w.decision.Kind == Refuse, w.decision.Kind == StayBack:
		return w.decision.Refusal().Error()
	case w.Failure != "":
		return w.decision.Explain(w.Failure)
	}
	return ""
}
