package owned

import (
	"cmp"
	"context"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/engine/peers"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/kube/stateful"
	"hopwise.dev/hopwise/pkg/internal/kube/workload"
	"hopwise.dev/hopwise/pkg/internal/model/health"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/parallel"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
	"hopwise.dev/hopwise/pkg/internal/plan/changeset"
	"hopwise.dev/hopwise/pkg/internal/plan/order"
)

// Remove deletes the entries' objects in reverse order. Each group must be gone before the next group is deleted. If an
// object stays, Remove notes why.
func (w *Writer) Remove(ctx context.Context, entries []*record.Entry, others *peers.Snapshot) (step.Outcome, error) {
	stages := map[int][]*object.Object{}
	for _, entry := range entries {
		stages[entry.Stage] = append(stages[entry.Stage], entry.Object)
	}
	for _, stage := range slices.Backward(slices.Sorted(maps.Keys(stages))) {
		for _, group := range order.Removal(stages[stage]) {
			if outcome, err := w.removeGroup(ctx, w.pass.Record.Inventory.Entries(group), others); !outcome.Done() || err != nil {
				return outcome, err
			}
		}
	}
	return step.Outcome{}, nil
}

func (w *Writer) removeGroup(ctx context.Context, group []*record.Entry, others *peers.Snapshot) (step.Outcome, error) {
	current, err := w.view.ReadOwn(ctx, group)
	if err != nil {
		return step.Outcome{}, err
	}
	var toRemove []*record.Entry
	var deletions []*unstructured.Unstructured
	var losses []changeset.Loss
	for _, entry := range group {
		u := current[entry.Object.ID]
		if u == nil {
			toRemove = append(toRemove, entry)
			continue
		}
		if u.GetDeletionTimestamp() != nil && entry.State == record.Removing && !entry.Object.ID.HoldsData() {
			toRemove = append(toRemove, entry)
			continue
		}
		stay, err := w.view.StaysForPods(ctx, entry, u, others)
		if err == nil && stay.Reason != "" {
			err = w.keep(ctx, entry, u, stay)
		} else if err == nil {
			toRemove = append(toRemove, entry)
		}
		if err != nil {
			return step.Outcome{}, err
		}
		if stay.Reason == "" && u.GetDeletionTimestamp() == nil {
			deletions = append(deletions, u)
			losses = append(losses, stay.Deletion(w.view.Course().Kind)...)
		}
	}
	if len(deletions) > 0 && w.pass.Record.Journal.Hop != nil {
		if outcome := w.pass.UnderWay().AwaitConsent(losses); !outcome.Done() {
			return outcome, nil
		}
	}
	for _, u := range deletions {
		id := object.IDOf(u)
		if safe, err := w.keepClaims(ctx, w.pass.Record.Inventory.Get(id), u); !safe {
			return step.Is(step.Working, "%s %s", id, stateful.Detaching).Polled(), err
		}
	}
	if len(deletions) > 0 {
		if err := w.delete(ctx, deletions); err != nil {
			return step.Outcome{}, err
		}
		if current, err = w.view.ReadOwn(ctx, toRemove); err != nil {
			return step.Outcome{}, err
		}
	}
	return w.awaitGone(ctx, toRemove, current)
}

// keep notes why an object stays, or lets go of an object that is now someone else's.
func (w *Writer) keep(ctx context.Context, entry *record.Entry, u *unstructured.Unstructured, stay Stay) error {
	inventory := w.pass.Record.Inventory
	switch {
	case stay.Fate.LetGo:
		if err := w.view.Applier.LetGo(ctx, u); err != nil {
			return err
		}
		inventory.Forget(entry.Object.ID)
	case stay.Fate.ForData:
		inventory.KeepForData(entry, stay.Reason)
	default:
		inventory.Keep(entry, stay.Reason)
	}
	return nil
}

// delete deletes objects. It first notes the workloads that will be deleted together with custom resources, because
// they cannot be found afterwards.
func (w *Writer) delete(ctx context.Context, objects []*unstructured.Unstructured) error {
	var custom []object.ID
	for _, u := range objects {
		if id := object.IDOf(u); id.Custom() {
			custom = append(custom, id)
		}
	}
	scope := workload.Scope(custom)
	for _, id := range custom {
		survey, err := w.pass.Survey(ctx, scope)
		if err != nil {
			return err
		}
		entry := w.pass.Record.Inventory.Get(id)
		w.pass.Record.Inventory.NoteWorkloads(entry, survey.IDs(entry.UID))
	}
	if slices.ContainsFunc(custom, func(id object.ID) bool { return len(w.pass.Record.Inventory.Get(id).Workloads) > 0 }) {
		if err := w.pass.Save(ctx); err != nil {
			return err
		}
	}
	defer w.pass.Wrote()
	return parallel.Each(ctx, w.pass.Client.Concurrency, objects, func(ctx context.Context, u *unstructured.Unstructured) error {
		return w.pass.Client.Delete(ctx, u, metav1.DeletePropagationBackground)
	})
}

// awaitGone forgets each entry once its object is gone, and its pods with it. Current has the objects that are left.
func (w *Writer) awaitGone(
	ctx context.Context, entries []*record.Entry, current map[object.ID]*unstructured.Unstructured,
) (step.Outcome, error) {
	var withPods []object.ID
	for _, entry := range entries {
		withPods = append(withPods, workloadsOf(entry)...)
	}
	scope := workload.Scope(withPods)
	var all step.Outcome
	for _, entry := range entries {
		id := entry.Object.ID
		if u := current[id]; u != nil {
			all = all.And(step.Is(step.Working, "%s %s", id, health.Terminating(u)).Polled())
			continue
		}
		pod, err := w.podLeftBy(ctx, entry, scope)
		if err != nil {
			return step.Outcome{}, err
		}
		if pod != "" {
			all = all.And(step.Is(step.Working, "%s is deleted, and its pod %s is still stopping", id, pod).Polled())
			continue
		}
		w.pass.Record.Inventory.Forget(id)
	}
	return all, nil
}

// workloadsOf returns the workloads whose pods are deleted together with an entry's object.
func workloadsOf(entry *record.Entry) []object.ID {
	if id := entry.Object.ID; id.HasPods() && id.GroupKind() != object.Pod && entry.State == record.Removing {
		return []object.ID{id}
	}
	return entry.Workloads
}

// podLeftBy returns the name of a pod that still runs for an object that is gone, or "".
func (w *Writer) podLeftBy(ctx context.Context, entry *record.Entry, scope []string) (string, error) {
	workloads := workloadsOf(entry)
	if len(workloads) == 0 {
		return "", nil
	}
	survey, err := w.pass.Survey(ctx, scope)
	if err != nil {
		return "", err
	}
	return survey.PodLeftBy(entry.UID, workloads), nil
}

// keepClaims detaches a StatefulSet's claims, and reports whether the object may now be deleted. The claims are deleted
// together with the StatefulSet only under prune: always.
func (w *Writer) keepClaims(ctx context.Context, entry *record.Entry, u *unstructured.Unstructured) (safe bool, err error) {
	policy, err := w.view.Policy(ctx, w.pass.Record.Release(), entry.Object)
	if err != nil || cmp.Or(policy.Prune, entry.Prune) == rules.PruneAlways {
		return err == nil, err
	}
	return stateful.DetachClaims(ctx, w.pass.Client, u)
}

// ForgetGone returns what ReadOwn returns, and drops from the inventory the entries that ReadOwn leaves out.
func (w *Writer) ForgetGone(ctx context.Context, entries []*record.Entry) (map[object.ID]*unstructured.Unstructured, error) {
	current, err := w.view.ReadOwn(ctx, entries)
	for _, entry := range entries {
		if err == nil && current[entry.Object.ID] == nil {
			w.pass.Record.Inventory.Forget(entry.Object.ID)
		}
	}
	return current, err
}
