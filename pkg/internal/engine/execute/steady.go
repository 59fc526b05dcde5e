package execute

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/action"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/engine/work"
	"hopwise.dev/hopwise/pkg/internal/kube/workload"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/changeset"
)

// steady is what an attempt knows of the settle time, in which the whole hop must stay healthy. None of it is stored,
// so the settle time starts again when the process restarts.
type steady struct {
	// done is set once the settle time is over.
	done bool
	// since is when the hop was last seen to be unhealthy, or to change. It is zero while the hop is unhealthy.
	since time.Time
	// settled is added to the timeout once the settle time has begun, as settling does not count against the timeout.
	settled time.Duration
	// restarts has the count of each pod's restarts, from when the hop was first healthy.
	restarts map[types.UID]int32
	// crash says which container has restarted since then. The hop counts as failed until it has been steady again.
	crash string
	// operands has the last digest of each operand. moved has the operands that were ever seen to change.
	operands map[types.UID]string
	moved    map[types.UID]bool
	// changing names the operand that has changed last.
	changing string
}

// noteRestarts is called before a hop's first write. It notes whether the hop restarts pods. If the hop may restart
// pods, it also notes which operands are healthy.
func (e *Executor) noteRestarts(ctx context.Context, run *work.Run, steps []plan.Step) error {
	if run.Hop.Fresh() || run.Hop.Kind == plan.Uninstall {
		return nil
	}
	mayRestart := false
	for _, s := range steps {
		if !run.Progress.Restarts && slices.ContainsFunc(s.Objects, e.restartsPods) {
			run.Progress.MarkRestarts()
		}
		mayRestart = mayRestart || slices.ContainsFunc(s.Actions(), func(a api.Action) bool { return a.Patch != nil || a.Delete != nil })
	}
	if run.Progress.Operands != nil || (!mayRestart && !run.Progress.Restarts) {
		return nil
	}
	return e.noteOperands(ctx, run)
}

// restartsPods reports whether writing an object starts pods of a template that has not run.
func (e *Executor) restartsPods(o *object.Object) bool {
	write := changeset.Write{After: o}
	if entry := e.pass.Record.Inventory.Get(o.ID); entry.Settled() {
		write.Before = entry.Object
	}
	return write.Restarts()
}

// awaitSteady is done once all the release's objects, the resources that actions have patched and the operands are
// healthy together, and have stayed so for as long as the hop needs.
func (e *Executor) awaitSteady(ctx context.Context, run *work.Run, timeout time.Duration) step.Outcome {
	s := &e.attempt.steady
	outcome := work.OutcomeFromError(e.writer.Await(ctx, e.caughtUp(run.Hop.Release)))
	if outcome.Done() {
		outcome = work.OutcomeFromError(action.Runner{Run: run}.AwaitPatched(ctx))
	}
	if outcome.Done() && (s.done || !e.needsSettleTime(run)) {
		e.pass.Timer.Stop("health")
		return outcome
	}
	if !outcome.Done() {
		s.since = time.Time{}
	}
	if outcome.Done() || s.restarts != nil { // A container that has crashed may never be ready again.
		healthy := outcome.Done()
		check := func() (step.Outcome, error) { return e.checkSteady(ctx, run, healthy) }
		checked := work.OutcomeFromError(e.pass.Timer.Throttle("steady", check))
		if healthy {
			outcome = checked
		}
		outcome = outcome.WakeBy(checked.Wake)
	}
	if outcome.Done() {
		s.done = true
		return outcome
	}
	if s.crash != "" {
		return step.Is(step.Failed, "%s", s.crash).WakeBy(outcome.Wake).WakeBy(e.pass.Timer.Now().Add(2 * time.Second))
	}
	return e.limitSteady(outcome, timeout)
}

// needsSettleTime reports whether a healthy hop must still watch its pods or its operands before it can end.
func (e *Executor) needsSettleTime(run *work.Run) bool {
	return e.mustStayHealthy(run) || hasOperands(run)
}

// limitSteady gives a hop its timeout on top of the settle time, however often the settle time starts again.
func (e *Executor) limitSteady(outcome step.Outcome, timeout time.Duration) step.Outcome {
	s := &e.attempt.steady
	if !outcome.Settling || s.since.IsZero() {
		return e.pass.Timer.Limit("health", timeout+s.settled, outcome)
	}
	s.settled = e.pass.Settle()
	// A settle time that began within the timeout may run to its end.
	if s.since.After(e.pass.Timer.Since("health").Add(timeout)) {
		return step.Is(step.Failed, "timed out after %s: it does not stay healthy and unchanged for %s%s",
			timeout, e.pass.Settle(), s.changing).
			With(problem.Edit("fix the cause in the cluster, or commit a fix, a longer timeout or a shorter settle; the hop goes on from here")).
			Because(problem.TimedOut).WakeBy(outcome.Wake)
	}
	return outcome
}

// mustStayHealthy reports whether the hop must watch for new pods that crash soon after their start. That matters if a
// later hop may follow, or if a failure would roll the hop back.
func (e *Executor) mustStayHealthy(run *work.Run) bool {
	canGoBack := e.pass.Entry.OnFailure == "rollback" && run.Hop.Kind != plan.Rollback && !run.Hop.Fresh()
	hopMayFollow := len(e.pass.Later) > 0 || e.pass.LaterUnknown
	return run.Progress.Restarts && e.pass.Settle() > 0 && (hopMayFollow || canGoBack)
}

// checkSteady checks the pods and the operands once. Healthy says whether the release's own objects are healthy.
func (e *Executor) checkSteady(ctx context.Context, run *work.Run, healthy bool) (step.Outcome, error) {
	s := &e.attempt.steady
	message := "it must stay healthy, with no container restarting"
	if e.mustStayHealthy(run) {
		if err := e.watchRestarts(ctx, run); err != nil {
			s.since = time.Time{}
			return step.Outcome{}, err
		}
	}
	if !healthy {
		return step.Is(step.Working, "it is not healthy"), nil
	}
	if hasOperands(run) {
		outcome, err := e.watchOperands(ctx, run)
		if !outcome.Done() || err != nil {
			s.since = time.Time{}
			return outcome, err
		}
		message = terminal.Count(len(s.operands), "operand") + " must stay healthy and unchanged"
	}
	now := e.pass.Timer.Now()
	if s.since.IsZero() {
		s.since = now
	}
	if end := s.since.Add(e.pass.Settle()); now.Before(end) {
		return step.Settles("settling: "+message, now, end), nil
	}
	return step.Outcome{}, nil
}

// watchRestarts notes a container of the release, or of its custom resources, that has restarted since the last check.
func (e *Executor) watchRestarts(ctx context.Context, run *work.Run) error {
	var entries []*record.Entry
	var ids []object.ID
	for _, entry := range e.pass.Record.Inventory.Entries(run.Hop.Release.Objects()) {
		if id := entry.Object.ID; id.KeepsPods() || id.GroupKind() == object.Pod || id.Custom() {
			entries = append(entries, entry)
			ids = append(ids, id)
		}
	}
	survey, err := e.pass.Survey(ctx, workload.Scope(ids))
	if err != nil {
		return err
	}
	s := &e.attempt.steady
	counts := map[types.UID]int32{}
	for _, entry := range entries {
		for _, pod := range survey.PodsOf(entry.Object.ID, entry.UID) {
			counts[pod.UID] = pod.Restarts
			if s.restarts != nil && pod.Restarts > s.restarts[pod.UID] && !pod.Stopping {
				s.since = time.Time{}
				s.crash = fmt.Sprintf("%s: its pod %s has restarted, and must run for %s without that%s",
					entry.Object.ID, pod.Name, e.pass.Settle(), e.pass.Explainer().Crash(ctx, pod.Namespace, pod.Name))
			}
		}
	}
	s.restarts = counts
	return nil
}
