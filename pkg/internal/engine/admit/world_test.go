package admit

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/decide"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/approval"
)

// world is a record, a commit and a cluster. The cluster is a model: a step is one event.
type world struct {
	catalog *testCatalog
	fault   fault
	record  *record.Record
	events  []string
	// decision is the last one, which did not change course, and gate the result that stopped it, if one did.
	decision decide.Decision
	gate     Result
	// offered has the remedies that the status shows for that decision.
	offered []problem.Remedy
	// reached has each change of course that was taken, and each way in which one gave way. All worlds share it.
	reached map[string]bool

	Commit commit
	Retry  int64
	// Approved is as in the Installation's spec.
	Approved []string
	// Failure is that of the step that is failing.
	Failure string
	Cluster modelCluster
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
	// skipsGatesInMidHop takes a change of course without its gates, unless it begins a hop.
	skipsGatesInMidHop
)

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

func newWorld(s *testCatalog, f fault) *world {
	return &world{
		catalog: s, fault: f, record: record.New(), reached: map[string]bool{},
		Oracle: oracle{Live: map[string]string{}, Migrated: map[string]bool{}},
	}
}

func (w *world) releases() []testRelease { return w.catalog.at(w.Commit) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// copy goes through the stored form of the record.
func (w *world) copy(event string) *world {
	next := *w
	next.record = reread(w.record)
	next.events = append(slices.Clip(w.events), event)
	next.Oracle = w.Oracle.clone()
	return &next
}

// reread returns a record as it is once stored and read.
func reread(r *record.Record) *record.Record {
	encoded := must(r.Encode())
	raw := record.Raw{Inventory: encoded.Inventory, Journal: encoded.Journal}
	if encoded.Installed != nil {
		raw.Installed = must(json.Marshal(encoded.Installed))
	}
	if encoded.Target != nil {
		raw.Target = must(json.Marshal(encoded.Target))
	}
	read, _, err := record.Decode(&api.Installation{}, raw)
	return must(read, err)
}

// key is the same for two worlds that have the same future. It leaves out what only names Jobs, or is only shown.
func (w *world) key() string {
	journal := w.record.Journal
	journal.Epoch = 0
	journal.Hop = anonymous(journal.Hop)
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

func anonymous(hop *record.HopProgress) *record.HopProgress {
	if hop == nil {
		return nil
	}
	plain := *hop
	plain.ID = ""
	plain.Reason = ""
	return &plain
}

// settle decides until the course stays as it is.
func (w *world) settle(ctx context.Context) error {
	for range 10 {
		admission := w.admit(ctx)
		d := admission.Decision
		if !admission.Result.Passed() || !d.Kind.ChangesCourse() {
			w.decision = d
			w.gate = admission.Result
			w.offered = slices.Concat(w.gate.Wait.Remedies, problem.Summarize(w.gate.Refused).Remedies, admission.Reconsider.Remedies)
			if d.Kind == decide.Rest {
				w.apply(d)
			}
			return nil
		}
		if err := w.Oracle.changeCourse(w, d); err != nil {
			return err
		}
		w.reached[string(d.Kind)] = true
		w.apply(d)
		w.Failure = ""
	}
	return errors.New("it keeps changing course")
}

// admit decides, and takes the decision through the real gates.
func (w *world) admit(ctx context.Context) Admission {
	at := w.catalog.plan(w.Commit, w.record.Position(), w.Cluster.BusMoved)
	ran := !w.Oracle.Data.IsZero() && w.record.Installed == nil && w.fault != forgetsWorkloads
	d := decide.Resolve(ctx, w.record, at.planned.Desired, decide.Facts{Retry: w.Retry, Failure: w.Failure, Ran: ran}, at.planned.Answers)
	// To try gates that cannot close would only take time.
	needsApproval := d.Kind == decide.Begin && d.Hop().Unvouched != nil
	skips := (w.catalog.gates == closable{} && !needsApproval) || (w.fault == skipsGatesInMidHop && w.record.Journal.Hop != nil)
	if skips {
		return Admission{Decision: d}
	}
	facts := Facts{
		Name: "shop", Record: w.record, Calendar: at.wanted.Cluster.Calendar, Now: noon,
		Approvals: step.Approvals{Installation: "shop"}, ApprovedInSpec: w.Approved,
		Others: at.registry.Others("shop", at.wanted), Cluster: clusterOf{w, at.planned.Desired},
	}
	if p := at.planned.Plan; p != nil {
		facts.Approvals.Final = p.Final
	}
	for _, line := range w.Approved {
		facts.Approvals.Grants = append(facts.Approvals.Grants, approval.Grant{Line: approval.Line(line), Shown: approval.Line(line).Tag()})
	}
	if w.Cluster.JobRuns {
		facts.Jobs = []step.Job{{Key: plan.Key{Kind: plan.ActionStep, Name: "migrate"}, Started: true}}
	}
	admission := Admit(ctx, facts, d)
	if admission.Decision.Kind != d.Kind {
		w.reached[string(d.Kind)+" gives way to "+string(admission.Decision.Kind)] = true
	}
	return admission
}

func (w *world) apply(d decide.Decision) {
	old := w.record.Journal.Hop
	d.Apply(w.record, record.Origin{Now: noon})
	if migrate := (plan.Key{Kind: plan.ActionStep, Name: "migrate"}); w.fault == carriesActions && d.Kind == decide.Replace && old.Done(migrate) {
		w.record.Journal.Hop.Begin(migrate, noon).Finish()
	}
	if d.Kind == decide.Begin || d.Kind == decide.RollBack {
		w.Oracle.BackedUp = false
	}
	due := func(e *record.Entry) bool { return e.State == record.Drifted || e.State == record.Adopting }
	for _, entry := range w.record.Inventory.Where(due) {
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
		applies := s.Verb == plan.Apply || s.Verb == plan.RollOut
		if !hop.Done(s.Key) || (applies && !hop.Steps[s.Key].Finished(plan.Digest(s.Objects))) {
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

const jobFailed = "the Job failed"

// startJob starts the next step's Job, which keeps running.
func (w *world) startJob(ctx context.Context) {
	s := w.nextStep(ctx)
	hop := w.record.Journal.Hop
	hop.Restart(s.Key, noon).Choose(hop.To.String(), nil)
	hop.MarkIrreversible(s.Action.Name)
	w.Oracle.Begun = hop.To
	w.Cluster.JobRuns = true
	w.Failure = ""
}

// step takes the next one. One that fails has written all the same.
func (w *world) step(ctx context.Context, succeeds bool) (err error) {
	s := w.nextStep(ctx)
	hop := w.record.Journal.Hop
	failure := s.Key.String() + " timed out"
	switch {
	case s.Verb == plan.Act:
		failure = jobFailed
		w.Cluster.JobRuns = false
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
		progress.Fail(jobFailed, w.Retry)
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
	if s.Verb == plan.RollOut {
		defer w.record.NoteLag(s.Objects)
		// A rollout creates a unit that is gone, as after half an uninstall, even if it is deferred.
		_, exists := w.Oracle.Live["unit"]
		if exists && w.Commit.Deferred && w.record.UnderWay().Kind == plan.Upgrade {
			return nil
		}
	}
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

// goesOn reports whether the next step may run.
func (w *world) goesOn() bool { return w.decision.Kind == decide.Continue }

// trouble returns the outcome of a status that is Blocked, Failed, or Waiting at a gate. Otherwise it is done.
func (w *world) trouble() step.Outcome {
	switch {
	case w.gate.Refused != nil:
		return step.OfError(step.Blocked, w.gate.Refused)
	case !w.gate.Wait.Done():
		return w.gate.Wait
	case w.decision.Kind == decide.Refuse, w.decision.Kind == decide.AwaitRetry:
		return step.OfError(step.Blocked, w.decision.Refusal())
	case w.Failure == jobFailed:
		return w.decision.Explain(step.Is(step.Failed, jobFailed).With(problem.Run("to run it again", problem.Retry("shop"))))
	case w.Failure != "":
		return w.decision.Explain(step.Is(step.Failed, "%s", w.Failure))
	}
	return step.Outcome{}
}
