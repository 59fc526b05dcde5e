package action

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/seen"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/kube/workload"
	"hopwise.dev/hopwise/pkg/internal/model/health"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/parallel"
	"hopwise.dev/hopwise/pkg/internal/model/reaction"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
	"hopwise.dev/hopwise/pkg/internal/plan"
)

func idsOf(objects []*unstructured.Unstructured) []object.ID {
	ids := make([]object.ID, len(objects))
	for i, u := range objects {
		ids[i] = object.IDOf(u)
	}
	return ids
}

// noteBaseline records the state of a workload or a custom resource before it is patched or deleted. The end of the hop
// does not wait for a resource that is already unhealthy, because the patch is not the cause.
func (c call) noteBaseline(ctx context.Context, t *record.Target, u *unstructured.Unstructured, scope []string) error {
	if t.Custom() {
		survey, err := c.Pass.Survey(ctx, scope)
		if err != nil {
			return err
		}
		t.NoteWorkloads(survey.IDs(u.GetUID()))
	}
	if c.action.Patch == nil {
		return nil
	}
	if t.KeepsPods() {
		t.NoteUnseen(reaction.Before(u, ""))
	}
	if !t.Custom() || c.Pass.Settle() == 0 {
		return nil
	}
	policy, result, err := c.Judge(ctx, u)
	if err != nil || (c.action.Rollout == nil && !step.Judge(result).Done()) {
		return err
	}
	baseline, err := seen.Baseline(ctx, c.Pass, u, policy, scope)
	t.NoteUnseen(baseline)
	return err
}

// oldPodsGone is done once the workloads that a patch has scaled down or restarted have none of their old pods.
func (c call) oldPodsGone(ctx context.Context, s *record.Step) (step.Outcome, error) {
	var changed []*record.Target
	var ids []object.ID
	for i, t := range s.Targets {
		if t.KeepsPods() && t.Unseen != nil {
			changed = append(changed, &s.Targets[i])
			ids = append(ids, t.ID)
		}
	}
	if len(changed) == 0 {
		return step.Outcome{}, nil
	}
	return c.Pass.Timer.Throttle(c.key.String()+" stops "+ids[0].String(), func() (step.Outcome, error) {
		for _, t := range changed {
			u, err := c.read(ctx, *t)
			if err != nil {
				return step.Outcome{}, err
			}
			if u != nil && workload.HasPodsToStop(u) {
				cause, _ := c.Pass.Explain(ctx, u, false)
				return step.Is(step.Working, "%s still has old pods%s", t.ID, cause), nil
			}
		}
		pods, err := c.Pass.Pods(ctx, ids)
		if err != nil {
			return step.Outcome{}, err
		}
		for _, t := range changed {
			if pod := pods.Stopping(t.ID, time.Time{}); pod != "" {
				return step.Is(step.Working, "%s: its old pod %s is still stopping", t.ID, pod), nil
			}
			t.NoteUnseen(nil)
		}
		return step.Outcome{}, nil
	})
}

// AwaitStopped is called before a Job or a hook starts. It is done once the custom resources that the hop has patched
// have had time to react, and none of their pods still has to stop. It does not wait for their health, because they may
// become healthy only after that Job.
func (r Runner) AwaitStopped(ctx context.Context) (step.Outcome, error) {
	var all step.Outcome
	for _, s := range r.Progress.Steps {
		for _, t := range s.Targets {
			if t.Unseen == nil || len(t.Workloads) == 0 {
				continue
			}
			outcome, err := r.Pass.Timer.Throttle("pods of "+t.String(), func() (step.Outcome, error) { return r.stopped(ctx, t) })
			if err != nil {
				return step.Outcome{}, err
			}
			all = all.And(outcome.In(t.String()))
		}
	}
	return all, nil
}

func (r Runner) stopped(ctx context.Context, t record.Target) (step.Outcome, error) {
	u, err := r.read(ctx, t)
	if u == nil {
		return step.Outcome{}, err
	}
	survey, err := r.Pass.Survey(ctx, workload.Scope(t.Workloads))
	if err != nil {
		return step.Outcome{}, err
	}
	if id, stopping := survey.StoppingPods(u.GetUID()); stopping {
		return step.Is(step.Working, "its %s still has old pods", id), nil
	}
	controlled := survey.IDs(u.GetUID())
	gone := slices.DeleteFunc(slices.Clone(t.Workloads), func(id object.ID) bool { return slices.Contains(controlled, id) })
	if pod := survey.PodLeftBy(u.GetUID(), gone); pod != "" {
		return step.Is(step.Working, "its pod %s is still stopping", pod), nil
	}
	_, stale := health.Unobserved(u)
	observed := health.NamesGeneration(u) && !stale
	moved := len(gone) > 0 || (t.Unseen.Workloads != "" && t.Unseen.Workloads != survey.Digest(u.GetUID()))
	now := r.Pass.Timer.Now()
	end := r.Pass.Timer.Since("patch of " + t.String()).Add(r.Pass.Settle())
	if !observed && !moved && now.Before(end) {
		return step.Settles("waiting for its controller to act on the patch", now, end), nil
	}
	return step.Outcome{}, nil
}

// AwaitPatched is done once the controllers of all the custom resources that the hop's actions have patched have
// finished. It comes at the end of the hop, since an operator is often stopped, or still old, while they are patched.
func (r Runner) AwaitPatched(ctx context.Context) (step.Outcome, error) {
	var targets []*record.Target
	for key, s := range r.Progress.Steps {
		for i, t := range s.Targets {
			if t.Custom() && t.Unseen != nil && key.Kind != plan.HooksStep {
				targets = append(targets, &s.Targets[i])
			}
		}
	}
	if len(targets) == 0 {
		return step.Outcome{}, nil
	}
	slices.SortFunc(targets, func(a, b *record.Target) int { return a.Compare(b.ID) })
	return r.Pass.Timer.Throttle("patched resources", func() (step.Outcome, error) {
		current, err := parallel.Map(ctx, r.Pass.Client.Concurrency, targets,
			func(ctx context.Context, t *record.Target) (*unstructured.Unstructured, error) {
				return r.read(ctx, *t)
			})
		if err != nil {
			return step.Outcome{}, err
		}
		var resources []seen.Resource
		for i, u := range current {
			// If the resource's component has applied it since, the resource no longer has the patch.
			entry := r.Pass.Record.Inventory.Get(targets[i].ID)
			appliedSince := entry != nil && !entry.Disturbed
			if u == nil || appliedSince {
				targets[i].NoteUnseen(nil)
				continue
			}
			policy, result, err := r.Judge(ctx, u)
			if outcome := step.Judge(result); !outcome.Done() || err != nil {
				return outcome.In(targets[i].String()), err
			}
			resources = append(resources, resourceOf(ctx, targets[i], u, result.State, policy))
		}
		return seen.Await(ctx, r.Pass, resources)
	})
}

// awaitPatched is done once one patched object is healthy, and its controller has seen and finished the patch.
func (r Runner) awaitPatched(ctx context.Context, t *record.Target, u *unstructured.Unstructured) (step.Outcome, error) {
	policy, result, err := r.Judge(ctx, u)
	if outcome := step.Judge(result); !outcome.Done() || err != nil || !t.Custom() {
		return outcome.Polled(), err
	}
	return seen.Await(ctx, r.Pass, []seen.Resource{resourceOf(ctx, t, u, result.State, policy)})
}

func resourceOf(ctx context.Context, t *record.Target, u *unstructured.Unstructured, state health.State, policy rules.Policy) seen.Resource {
	return seen.Resource{
		Live: u, State: state, Evidence: policy.Evidence(ctx, u), Unseen: t.Unseen, Changed: t.Unseen != nil,
		Seen: func() { t.NoteUnseen(nil) },
	}
}
