package execute

import (
	"context"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/engine/work"
	"hopwise.dev/hopwise/pkg/internal/plan"
)

// findLosses tells a hop that has a backup which of its deletions need one. The releases alone do not show what an object
// owns, or what earlier hops have kept.
func (e *Executor) findLosses(ctx context.Context, run *work.Run) error {
	if !plan.HasBackup(run.Hop.Release, run.Hop.Start()) {
		return nil
	}
	set, err := e.changes.Of(ctx, run.Hop, nil)
	for _, d := range set.Departures {
		if d.Deleted() && d.Fate.Doubt == "" && d.NeedsBackup() {
			run.Hop.Loses = append(run.Hop.Loses, d.Object.ID)
		}
	}
	return err
}

// awaitBackup keeps a step that cannot be undone from starting on an old backup. A rollout, a patch or a deletion may wait before
// its first write, and so sees to that itself.
func (e *Executor) awaitBackup(run *work.Run, s plan.Step) step.Outcome {
	if s.Guards {
		passed := slices.ContainsFunc(e.attempt.steps, func(s plan.Step) bool { return s.Guarded && run.Progress.Steps[s.Key] != nil })
		run.Progress.BeginBackup(e.attempt.guards, passed, e.pass.Timer.Now())
	}
	hasUnits := s.Action.Rollout != nil || (s.Rollout != nil && s.Acts())
	if !s.Guarded || hasUnits || s.Action.Delete != nil || s.Action.Patch != nil || s.Verb == plan.Remove {
		return step.Outcome{}
	}
	return run.AwaitFreshBackup()
}
