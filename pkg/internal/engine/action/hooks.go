package action

import (
	"context"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/engine/work"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/plan/render/hook"
)

// Hooks runs a component's hooks for one event, in order, each to its end.
func (r Runner) Hooks(ctx context.Context, s plan.Step) step.Outcome {
	progress := r.Begin(s.Key)
	if progress.Done {
		return step.Outcome{}
	}
	for i, h := range s.Hooks {
		t := r.hookTask(s, h)
		outcome := r.Limit(t.key, s.Timeout, work.OutcomeFromError(t.advance(ctx)))
		if failed := r.Progress.Steps[t.key]; failed != nil && failed.Failure != "" && outcome.State == step.Failed {
			outcome = outcome.And(work.OutcomeFromError(step.Outcome{}, r.deleteHooks(ctx, s, hook.Failed, h)))
		}
		if !outcome.Done() {
			if outcome.State == step.Failed {
				r.leaveHooks(s, s.Hooks[:i])
			}
			return outcome
		}
	}
	// As in Helm, hooks that succeeded are deleted only once all hooks have run, since a later hook may use an earlier
	// hook.
	err := r.deleteHooks(ctx, s, hook.Succeeded, s.Hooks...)
	return work.Note(progress, r.Limit(s.Key, s.Timeout, work.OutcomeFromError(step.Outcome{}, err)))
}

// leaveHooks records as leftovers the hooks that are to be deleted once all hooks have run. They are then cleaned up
// even if the hop ends without running the rest.
func (r Runner) leaveHooks(s plan.Step, succeeded []render.Hook) {
	for _, h := range succeeded {
		if slices.Contains(h.DeletePolicies, hook.Succeeded) {
			target := r.Progress.Steps[s.HookKey(h)].Targets[0]
			r.Progress.Leave(record.Target{ID: target.ID, Version: target.Version})
		}
	}
}

func (r Runner) hookTask(s plan.Step, h render.Hook) task {
	o := h.Object
	t := task{
		Runner: r, key: s.HookKey(h), object: o, timeout: s.Timeout, hash: o.Hash,
		isHook: true,
		name:   func(string) string { return o.ID.Name },
	}
	if o.ID.Name == "" {
		prefix := o.Content().GetGenerateName()
		// A Job's name has at most 63 characters.
		t.name = func(token string) string { return prefix[:min(len(prefix), 55)] + token }
	}
	return t
}

// deleteHooks deletes the hooks that have the given delete policy, except those that hold data. It stores their outcome
// first.
func (r Runner) deleteHooks(ctx context.Context, s plan.Step, policy string, hooks ...render.Hook) error {
	for _, h := range slices.Backward(hooks) {
		if !slices.Contains(h.DeletePolicies, policy) {
			continue
		}
		current, err := r.read(ctx, r.Progress.Steps[s.HookKey(h)].Targets[0])
		if current != nil {
			if err = r.Pass.Save(ctx); err == nil {
				err = r.deleteUnlessData(ctx, current)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
