package owned

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/engine/preflight"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/engine/work"
	"hopwise.dev/hopwise/pkg/internal/kube/applier"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/kube/live"
	"hopwise.dev/hopwise/pkg/internal/model/health"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// Writer writes an installation's objects, and notes the results in its record.
type Writer struct {
	View
	// runs are those of cli-utils that still wait for what they wrote.
	runs []*applier.Run
}

// Write applies objects that the inventory has. The runs that it starts last until ctx ends at most.
func (w *Writer) Write(ctx context.Context, objects []*object.Object) (step.Outcome, error) {
	changes, err := w.Changes(ctx, w.Record.Release(), objects...)
	if err != nil {
		return step.Outcome{}, err
	}
	outcome, err := w.makeWay(ctx, objects)
	if !outcome.Done() || err != nil {
		return outcome, err
	}
	before := w.awaitingReaction(ctx, objects)
	for i := range changes {
		changes[i].Unasked = w.unasked()
	}
	w.endRuns(func(run *applier.Run) bool {
		return slices.ContainsFunc(objects, func(o *object.Object) bool { return run.Written[o.ID] != nil })
	})
	results, runs, err := w.Applier.Apply(ctx, intent{w.Pass}, changes)
	w.runs = append(w.runs, runs...)
	small := w.expandClaims(ctx, results)
	w.Wrote()
	outcome = w.noteResults(results, before)
	for id, tooSmall := range small {
		w.Record.Inventory.NoteClaims(w.Record.Inventory.Get(id), tooSmall)
	}
	return outcome, err
}

// awaitingReaction returns, as they are before a write, the custom resources whose controllers must be seen to react.
func (w *Writer) awaitingReaction(ctx context.Context, objects []*object.Object) map[object.ID]*unstructured.Unstructured {
	before := map[object.ID]*unstructured.Unstructured{}
	for _, o := range objects {
		if w.Record.Inventory.Get(o.ID).Unseen == nil {
			continue
		}
		if item, _ := w.Live(ctx, o); item != nil { // makeWay has met the same error.
			before[o.ID] = item.Unstructured
		}
	}
	return before
}

func (w *Writer) noteResults(results []applier.Result, before map[object.ID]*unstructured.Unstructured) step.Outcome {
	var outcome step.Outcome
	var refused []step.Outcome
	for _, r := range results {
		id := r.Object.ID
		// A CRD may be so new that the server does not serve its kind everywhere.
		notYetServed := cluster.Unserved(r.Err) && id.Custom()
		switch {
		case r.Err == nil:
			entry := w.Record.Inventory.Get(id)
			w.Record.Inventory.Confirm(entry, r.Live.UID, BaselineOf(r.Live, r.Ignore, len(r.Policy.Ignore)))
			if entry.Unseen != nil {
				w.Record.Inventory.NoteUnseen(entry, entry.Unseen.After(before[id], r.Live.Unstructured))
			}
			delete(w.current().health, id)
		case cluster.Transient(r.Err), errors.Is(r.Err, applier.ErrRecreating), notYetServed:
			outcome = outcome.And(step.Is(step.Working, "%s: %v", id, r.Err).Polled())
		case w.mayBeStalePolicy(id, r.Err):
			outcome = outcome.And(step.Is(step.Working, "%s: %v", id, r.Err).Polled())
		default:
			refused = append(refused, step.Is(step.Failed, "%s: %s: %v", r.Object.Source, id, applier.Explain(r.Object, r.Err)).Polled())
		}
	}
	if len(refused) == 0 {
		return outcome
	}
	if len(refused) > 1 {
		refused[0].Message += fmt.Sprintf("\nand %d more objects were refused", len(refused)-1)
	}
	return refused[0]
}

// policyDelay is how long the server may take to enforce a changed policy or quota.
const policyDelay = 10 * time.Second

// mayBeStalePolicy reports whether a write was refused by a policy of the product's own, which the hop may just have changed.
func (w *Writer) mayBeStalePolicy(id object.ID, refusal error) bool {
	if w.Record.Journal.Hop == nil {
		return false
	}
	own := w.Record.Inventory.Where(func(e *record.Entry) bool { return preflight.Judges(e.Object.ID, id, refusal) })
	return len(own) > 0 && w.Timer.Limit("policy of "+id.String(), policyDelay, step.Is(step.Working, "")).State == step.Working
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

// makeWay refuses to write over a stranger's object, however late that has appeared. It deletes
// a Job that failed or was a hook, so that it runs again, and inherits any other hook, or what was handed over by its label.
func (w *Writer) makeWay(ctx context.Context, objects []*object.Object) (step.Outcome, error) {
	if err := w.Ownership().Check(ctx, objects); err != nil {
		return step.Outcome{}, err
	}
	for _, o := range objects {
		item, err := w.Live(ctx, o)
		if err != nil {
			return step.Outcome{}, err
		}
		entry := w.Record.Inventory.Get(o.ID)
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
		spent := wasHook || o.ID.GroupKind() == object.Job && health.Ending(item.Unstructured).State == health.Failed
		if !spent && item.Owned.Any() {
			continue
		}
		if err := (intent{w.Pass}).StoreIntent(ctx, []object.ID{o.ID}); err != nil {
			return step.Outcome{}, err
		}
		if spent {
			err = w.Client.Delete(ctx, item.Unstructured, metav1.DeletePropagationBackground)
		} else {
			_, err = w.Applier.TakeOver(ctx, applier.Change{Object: o})
		}
		if err != nil {
			return step.Outcome{}, err
		}
	}
	return step.Outcome{}, nil
}

// earlierRunEnded keeps a Job from running again beside a pod of its last run. The live Job is nil if it is gone.
func (w *Writer) earlierRunEnded(ctx context.Context, entry *record.Entry, job *live.Item) (step.Outcome, error) {
	over := job == nil || job.GetDeletionTimestamp() != nil || health.Finished(job.Unstructured)
	if entry.UID == "" || !over {
		return step.Outcome{}, nil
	}
	id := entry.Object.ID
	pods, err := w.Pods(ctx, []object.ID{id})
	if len(pods[id]) > 0 {
		return step.Is(step.Working, "%s: the pod %s of its last run is still stopping", id, pods[id][0].Name).Polled(), err
	}
	return step.Outcome{}, err
}

// EnsureNamespace creates the product's namespace, if one of the objects is to be put in it.
func (w *Writer) EnsureNamespace(ctx context.Context, objects []*object.Object) error {
	namespace := w.Record.Release().Scope.Namespace
	if !slices.ContainsFunc(objects, func(o *object.Object) bool { return o.ID.Namespace == namespace }) {
		return nil
	}
	if found, err := w.Applier.Observer.Get(ctx, "v1", object.Namespace.Kind, "", namespace); found != nil || err != nil {
		return err
	}
	return w.Client.CreateNamespace(ctx, namespace)
}
