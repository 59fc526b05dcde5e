package owned

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"hopwise.dev/hopwise/pkg/internal/engine/preflight"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/engine/work"
	"hopwise.dev/hopwise/pkg/internal/kube/applier"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/kube/live"
	"hopwise.dev/hopwise/pkg/internal/model/health"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
)

// Writer writes an installation's objects, and notes the results in its record.
type Writer struct {
	pass *work.Pass
	view *View
	runs *Runs
}

// NewWriter returns a writer for one pass. The runs outlast the pass.
func NewWriter(view *View, runs *Runs) *Writer {
	return &Writer{pass: view.Pass, view: view, runs: runs}
}

// Write applies objects that the inventory has. The runs that it starts last until ctx ends at most.
func (w *Writer) Write(ctx context.Context, objects []*object.Object) (step.Outcome, error) {
	changes, err := w.view.Changes(ctx, w.pass.Record.Release(), objects...)
	if err != nil {
		return step.Outcome{}, err
	}
	if outcome, err := w.clearConflicts(ctx, objects); !outcome.Done() || err != nil {
		return outcome, err
	}
	before := w.awaitingReaction(ctx, objects)
	for i := range changes {
		changes[i].IsRepair = w.view.isRepair()
	}
	written := idsOf(objects)
	w.runs.end(func(run *applier.Run) bool { return run.WroteAny(written) })
	var outcome step.Outcome
	var refused []step.Outcome
	for batch := range applier.Batches(changes) {
		results, runs, err := w.view.Applier.Apply(ctx, intent{w.pass}, batch)
		w.runs.open = append(w.runs.open, runs...)
		small := w.expandClaims(ctx, results)
		w.pass.Wrote()
		unfinished, more := w.noteResults(results, before)
		outcome = outcome.And(unfinished)
		refused = append(refused, more...)
		for id, tooSmall := range small {
			w.pass.Record.Inventory.NoteClaims(w.pass.Record.Inventory.Get(id), tooSmall)
		}
		if err != nil {
			return firstRefusal(refused, outcome), err
		}
	}
	return firstRefusal(refused, outcome), nil
}

func idsOf(objects []*object.Object) sets.Set[object.ID] {
	ids := make(sets.Set[object.ID], len(objects))
	for _, o := range objects {
		ids.Insert(o.ID)
	}
	return ids
}

// awaitingReaction returns, as they are before a write, the custom resources whose controllers must be seen to react.
func (w *Writer) awaitingReaction(ctx context.Context, objects []*object.Object) map[object.ID]*unstructured.Unstructured {
	before := map[object.ID]*unstructured.Unstructured{}
	for _, o := range objects {
		if w.pass.Record.Inventory.Get(o.ID).Unseen == nil {
			continue
		}
		if item, _ := w.view.Live(ctx, o); item != nil { // clearConflicts has met the same error.
			before[o.ID] = item.Unstructured
		}
	}
	return before
}

// noteResults records the writes that have succeeded. Its outcome is that of the writes that may yet succeed.
func (w *Writer) noteResults(
	results []applier.Result, before map[object.ID]*unstructured.Unstructured,
) (outcome step.Outcome, refused []step.Outcome) {
	for _, r := range results {
		id := r.Object.ID
		// A CRD may be so new that the server does not serve its kind everywhere.
		notYetServed := cluster.Unserved(r.Err) && id.Custom()
		switch {
		case r.Err == nil:
			entry := w.pass.Record.Inventory.Get(id)
			w.pass.Record.Inventory.Confirm(entry, r.Live.UID, BaselineOf(r.Live, r.Ignore, len(r.Policy.Ignore)))
			if entry.Unseen != nil {
				w.pass.Record.Inventory.NoteUnseen(entry, entry.Unseen.After(before[id], r.Live.Unstructured))
			}
			delete(w.view.current().health, id)
		case cluster.Transient(r.Err), errors.Is(r.Err, applier.ErrRecreating), notYetServed:
			outcome = outcome.And(step.Is(step.Working, "%s: %v", id, r.Err).Polled())
		case w.mayBeStalePolicy(id, r.Err):
			outcome = outcome.And(step.Is(step.Working, "%s: %v", id, r.Err).Polled())
		default:
			refused = append(refused, step.Is(step.Failed, "%s: %s: %v", r.Object.Source, id, applier.Explain(r.Object, r.Err)).Polled())
		}
	}
	return outcome, refused
}

func firstRefusal(refused []step.Outcome, otherwise step.Outcome) step.Outcome {
	if len(refused) == 0 {
		return otherwise
	}
	if len(refused) > 1 {
		refused[0].Message += "\n" + terminal.More(len(refused)-1) + " objects were refused"
	}
	return refused[0]
}

// policyDelay is how long the server may take to enforce a changed policy or quota.
const policyDelay = 10 * time.Second

// mayBeStalePolicy reports whether a write was refused by a policy of the product's own, which the hop may just have changed.
func (w *Writer) mayBeStalePolicy(id object.ID, refusal error) bool {
	if w.pass.Record.Journal.Hop == nil {
		return false
	}
	own := w.pass.Record.Inventory.Where(func(e *record.Entry) bool { return preflight.Judges(e.Object.ID, id, refusal) })
	return len(own) > 0 && w.pass.Timer.Limit("policy of "+id.String(), policyDelay, step.Is(step.Working, "")).State == step.Working
}

// intent is the record, as cli-utils' inventory client uses it.
type intent struct{ *work.Pass }

func (i intent) Has(id object.ID) bool { return i.Record.Inventory.Get(id) != nil }

func (i intent) StoreIntent(ctx context.Context, ids []object.ID) error {
	if slices.ContainsFunc(ids, i.Record.Inventory.Unstored) {
		return i.Save(ctx)
	}
	return nil
}

// clearConflicts refuses to write over an object that belongs to someone else, however late that object has appeared.
// It deletes a Job that failed or was a hook, so that the Job runs again. It takes over any other object that was a
// hook, and any object that was handed over by its label.
func (w *Writer) clearConflicts(ctx context.Context, objects []*object.Object) (step.Outcome, error) {
	if err := w.view.Ownership().Check(ctx, objects); err != nil {
		return step.Outcome{}, err
	}
	for _, o := range objects {
		item, err := w.view.Live(ctx, o)
		if err != nil {
			return step.Outcome{}, err
		}
		entry := w.pass.Record.Inventory.Get(o.ID)
		if entry.State != record.Pending {
			continue
		}
		if o.ID.GroupKind() == object.Job {
			if outcome, err := w.earlierRunEnded(ctx, entry, item); !outcome.Done() || err != nil {
				return outcome, err
			}
		}
		if item == nil {
			continue
		}
		wasHook := item.GetAnnotations()[object.RunAnnotation] != "" && health.Finished(item.Unstructured)
		mustDelete := wasHook || (o.ID.GroupKind() == object.Job && health.Ending(item.Unstructured).State == health.Failed)
		if !mustDelete && item.Owned.Any() {
			continue
		}
		if err := (intent{w.pass}).StoreIntent(ctx, []object.ID{o.ID}); err != nil {
			return step.Outcome{}, err
		}
		if mustDelete {
			err = w.deleteEarlierRun(ctx, item.Unstructured)
		} else {
			_, err = w.view.Applier.TakeOver(ctx, applier.Change{Object: o})
		}
		if err != nil {
			return step.Outcome{}, err
		}
	}
	return step.Outcome{}, nil
}

// deleteEarlierRun deletes a Job or Pod that has ended, so that it can run again.
func (w *Writer) deleteEarlierRun(ctx context.Context, u *unstructured.Unstructured) error {
	if err := w.view.Applier.CheckHoldsNoData(ctx, u); err != nil {
		return fmt.Errorf("%s must be deleted to run again, but %w", object.IDOf(u), err)
	}
	return w.pass.Client.Delete(ctx, u, metav1.DeletePropagationBackground)
}

// earlierRunEnded keeps a Job from running again beside a pod of its last run. The live Job is nil if it is gone.
func (w *Writer) earlierRunEnded(ctx context.Context, entry *record.Entry, job *live.Item) (step.Outcome, error) {
	ended := job == nil || job.GetDeletionTimestamp() != nil || health.Finished(job.Unstructured)
	if entry.UID == "" || !ended {
		return step.Outcome{}, nil
	}
	id := entry.Object.ID
	pods, err := w.pass.Pods(ctx, []object.ID{id})
	if len(pods[id]) > 0 {
		return step.Is(step.Working, "%s: the pod %s of its last run is still stopping", id, pods[id][0].Name).Polled(), err
	}
	return step.Outcome{}, err
}

// EnsureNamespace creates the product's namespace, if one of the objects is to be put in it.
func (w *Writer) EnsureNamespace(ctx context.Context, objects []*object.Object) error {
	namespace := w.pass.Record.Release().Scope.Namespace
	if !slices.ContainsFunc(objects, func(o *object.Object) bool { return o.ID.Namespace == namespace }) {
		return nil
	}
	if found, err := w.view.Applier.Observer.Get(ctx, "v1", object.Namespace.Kind, "", namespace); found != nil || err != nil {
		return err
	}
	return w.pass.Client.CreateNamespace(ctx, namespace)
}
