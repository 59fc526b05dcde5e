// Package execute takes the steps of the hop under way. No step blocks while it waits: it does what it can, reports its
// state, and is called again. The package does not decide which hop to take.
package execute

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/action"
	"hopwise.dev/hopwise/pkg/internal/engine/changes"
	"hopwise.dev/hopwise/pkg/internal/engine/owned"
	"hopwise.dev/hopwise/pkg/internal/engine/seen"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/engine/work"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/order"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// Executor takes the steps of an installation's hop, for one pass.
type Executor struct {
	pass    *work.Pass
	view    *owned.View
	writer  *owned.Writer
	changes changes.Finder
	attempt *Attempt
}

// Attempt is what this process has done of a hop, since the hop last changed course or was retried. It outlasts a pass.
// Its zero value gives every step that is not done a new attempt.
type Attempt struct {
	steps []plan.Step
	waves map[plan.Key][]order.Wave
	// marked has the steps whose objects are in the inventory as intent.
	marked map[plan.Key]bool
	// early has the webhook configurations that were written before their backend was healthy.
	early map[object.ID]bool
	// pointOfNoReturn is the index of the step before which the hop's images are pulled, or -1.
	pointOfNoReturn int
	// guards has the steps that take a backup before that.
	guards []plan.Key
	pull   pull
	steady steady
}

// New returns an executor that goes on with an attempt.
func New(finder changes.Finder, writer *owned.Writer, attempt *Attempt) *Executor {
	return &Executor{pass: finder.View.Pass, view: finder.View, writer: writer, changes: finder, attempt: attempt}
}

// Progress is how far a call of Advance has come.
type Progress struct {
	step.Outcome
	// Step is the step that the hop is at. It is zero before the first step, and while the hop waits for the whole
	// release to be healthy.
	Step plan.Key
}

// Advance runs the steps in order, then waits until the whole release is healthy and steady, and only then prunes. It
// is done when the hop is ready to be recorded. It calls working with the name of each step that it reaches.
func (e *Executor) Advance(ctx context.Context, working func(name string)) Progress {
	run := e.pass.UnderWay()
	progress := e.advance(ctx, run, working)
	if progress.State == step.Held || (progress.State == step.Waiting && !progress.Settling) {
		run.Progress.NoteDelay()
	}
	return progress
}

func (e *Executor) advance(ctx context.Context, run *work.Run, working func(name string)) Progress {
	if err := e.prepare(ctx, run); err != nil {
		return Progress{Outcome: e.pass.Timer.Limit("start", step.DefaultTimeout, work.OutcomeFromError(step.Outcome{}, err))}
	}
	if outcome := work.OutcomeFromError(seen.AwaitEarlierStops(ctx, run)); !outcome.Done() {
		return Progress{Outcome: e.pass.Timer.Limit("start", step.DefaultTimeout, outcome)}
	}
	var units []api.UnitStatus
	var timeout time.Duration
	for i, s := range e.attempt.steps {
		if e.pass.Offline && e.needsCommit(ctx, run, s) {
			return awaitsCommit
		}
		if i == e.attempt.pointOfNoReturn {
			working(plan.Images.String())
			if outcome := e.pullImages(ctx, run, e.attempt.steps[i:]); !outcome.Done() {
				return Progress{outcome.In(plan.Images.String()), plan.Images}
			}
		}
		working(s.Key.String())
		timeout = max(timeout, s.Timeout)
		if outcome := e.awaitBackup(run, s); !outcome.Done() {
			return Progress{outcome.In(s.Key.String()), s.Key}
		}
		if run.Progress.Steps[s.Key] == nil {
			if outcome := e.awaitStopped(ctx, run, s); !outcome.Done() {
				return Progress{outcome.In(s.Key.String()), s.Key}
			}
			e.begin(run, s, e.attempt.steps[i+1:])
		}
		outcome := e.step(ctx, run, s)
		if s.Guards && !outcome.Done() {
			run.Progress.NoteBackupRuns(e.pass.Timer.Now())
		}
		if !outcome.Done() {
			outcome = outcome.With(hooksHint(s, e.attempt.steps[i+1:], outcome)...)
			return Progress{outcome.In(s.Key.String()), s.Key}
		}
		if outcome.Units != nil {
			units = outcome.Units
		}
	}
	if e.pass.Offline { // Another installation's target may have what would be pruned.
		return awaitsCommit
	}
	timeout = cmp.Or(timeout, step.DefaultTimeout)
	working(plan.Prune.String())
	if run.Hop.Kind != plan.Uninstall && !run.Progress.Pruning() {
		if outcome := e.awaitSteady(ctx, run, timeout); !outcome.Done() {
			outcome.Units = units
			return Progress{Outcome: outcome}
		}
	}
	if outcome := run.Limit(plan.Prune, timeout, work.OutcomeFromError(e.prune(ctx, run))); !outcome.Done() {
		return Progress{outcome.In(plan.Prune.String()), plan.Prune}
	}
	return Progress{e.pass.Timer.Limit("finish", step.DefaultTimeout, work.OutcomeFromError(step.Outcome{}, e.finish(ctx, run))), plan.Prune}
}

// prepare starts an attempt: it works out the steps, starts the watches, and creates the product's namespace.
func (e *Executor) prepare(ctx context.Context, run *work.Run) error {
	if e.attempt.marked != nil {
		return nil
	}
	if err := e.findLosses(ctx, run); err != nil {
		return err
	}
	steps, err := run.Hop.Steps(ctx)
	if err != nil {
		return err
	}
	objects := append(run.Hop.Release.Objects(), run.Hop.Release.Hooks()...)
	if len(run.Hop.Release.Jobs) > 0 {
		job := object.ID{Group: object.Job.Group, Kind: object.Job.Kind, Namespace: run.Hop.Release.Scope.Namespace}
		objects = append(objects, &object.Object{ID: job, Version: "v1"})
	}
	e.view.Warm(ctx, objects)
	if run.Hop.Kind != plan.Uninstall {
		if err := e.writer.EnsureNamespace(ctx, objects); err != nil {
			return err
		}
	}
	if err := e.noteRestarts(ctx, run, steps); err != nil {
		return err
	}
	*e.attempt = Attempt{
		steps: steps, pointOfNoReturn: run.Hop.PointOfNoReturn(steps),
		waves: map[plan.Key][]order.Wave{}, marked: map[plan.Key]bool{}, early: map[object.ID]bool{},
	}
	for _, s := range steps {
		if s.Guards {
			e.attempt.guards = append(e.attempt.guards, s.Key)
		}
	}
	return nil
}

// awaitStopped keeps a Job or a hook from starting beside pods that an earlier patch was to stop.
func (e *Executor) awaitStopped(ctx context.Context, run *work.Run, s plan.Step) step.Outcome {
	if s.Action.Job == "" && s.Verb != plan.RunHooks {
		return step.Outcome{}
	}
	timeout := cmp.Or(s.Timeout, step.Timeout(s.Action.Timeout)) // An action's step has none of its own.
	return run.Limit(s.Key, timeout, work.OutcomeFromError(action.Runner{Run: run}.AwaitStopped(ctx)))
}

// begin is called before a step's first run. If a fix has put an action before steps that have begun, those steps start
// again, to restore what the action changes.
func (e *Executor) begin(run *work.Run, s plan.Step, later []plan.Step) {
	e.pass.Announce(s.Key.String())
	for _, next := range later {
		if s.Writes() && next.Key.Applies() && run.Progress.Steps[next.Key] != nil {
			run.Progress.Reopen(next.Key)
			clear(e.attempt.marked)
		}
	}
}

func (e *Executor) step(ctx context.Context, run *work.Run, s plan.Step) step.Outcome {
	switch s.Verb {
	case plan.Act:
		return action.Runner{Run: run, Start: s.From}.Advance(ctx, s.Key, s.Action, nil)
	case plan.RunHooks:
		return action.Runner{Run: run}.Hooks(ctx, s)
	case plan.RollOut:
		outcome, err := e.rollOut(ctx, run, s)
		if err == nil {
			e.pass.Timer.Stop(s.Key.String()) // Each unit has its own timeout.
			return outcome
		}
		return run.Limit(s.Key, s.Timeout, work.OutcomeFromError(outcome, err))
	case plan.AwaitHealth:
		if run.Progress.Done(s.Key) {
			return step.Outcome{}
		}
		return work.Note(run.Begin(s.Key), run.Limit(s.Key, s.Timeout, work.OutcomeFromError(e.writer.Await(ctx, s.Awaited))))
	case plan.Remove:
		return run.Limit(s.Key, s.Timeout, work.OutcomeFromError(e.uninstall(ctx, run, s)))
	}
	return run.Limit(s.Key, s.Timeout, work.OutcomeFromError(e.component(ctx, run, s)))
}

// hooksHint returns a remedy for a component that has timed out before its hooks. The hooks wait for the component's
// health, and that health may in turn need the hooks.
func hooksHint(s plan.Step, later []plan.Step, outcome step.Outcome) []problem.Remedy {
	if s.Key.Kind != plan.ComponentStep || s.Key.Wave != "" || s.NoWait || outcome.Reason != problem.TimedOut || len(later) == 0 {
		return nil
	}
	next := later[0]
	if next.Verb != plan.RunHooks || next.Key.Name != s.Key.Name {
		return nil
	}
	return []problem.Remedy{problem.Edit(fmt.Sprintf("if its pods need the %s hook %s first, give the component waitBeforeHooks: false; "+
		"otherwise fix the cause, and the hop goes on from here",
		next.Key.Event, next.HookKey(next.Hooks[0]).Object))}
}

// caughtUp returns a release's objects, without the units that lag.
func (e *Executor) caughtUp(release *render.Release) []*object.Object {
	return slices.DeleteFunc(release.Objects(), func(o *object.Object) bool {
		entry := e.pass.Record.Inventory.Get(o.ID)
		return entry != nil && entry.Behind != ""
	})
}

var awaitsCommit = Progress{
	Outcome: step.Is(step.Held, "the rest of the hop needs the cluster file; "+
		"it goes on once git can be read").For(step.AwaitsCommit),
}

// needsCommit reports whether a step is not done, and depends on holds, windows or another installation's target.
func (e *Executor) needsCommit(ctx context.Context, run *work.Run, s plan.Step) bool {
	actionDone := s.Verb == plan.Act && run.Progress.Done(s.Key)
	if actionDone || run.Progress.Steps[s.Key].Finished(plan.Digest(s.Objects)) {
		return false
	}
	return s.Rollout != nil || s.Action.Rollout != nil || slices.ContainsFunc(s.Objects, func(o *object.Object) bool {
		item, _ := e.view.Live(ctx, o) // The step itself will report the same error.
		return item != nil && item.Installation != e.pass.Name && !o.ID.Shared()
	})
}
