package execute

import (
	"context"
	"fmt"
	"slices"
	"time"

	"hopwise.dev/hopwise/pkg/internal/engine/owned"
	"hopwise.dev/hopwise/pkg/internal/engine/peers"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/engine/work"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/approval"
)

// pruneInterval is how often a prune rule's CEL is tried again at rest.
const pruneInterval = 15 * time.Second

// prune deletes every recorded object that is neither in the hop's release nor in the release of a lagging unit.
func (e *Executor) prune(ctx context.Context, run *work.Run) (step.Outcome, error) {
	leaving := e.pass.Record.Leaving(run.Hop)
	if !run.Hop.MayBackUp() && plan.HasBackup(run.Hop.Release, run.Hop.To) {
		// What an earlier hop has kept may need the backup, so PruneKept decides on it.
		leaving = slices.DeleteFunc(leaving, func(entry *record.Entry) bool { return entry.State == record.Kept })
	}
	if len(leaving) == 0 && run.Hop.Kind != plan.Uninstall { // An uninstall may still have claims to mark.
		return step.Outcome{}, nil
	}
	others := e.view.Others.Snapshot(ctx)
	if outcome, err := e.approvePrune(ctx, run.Hop.Kind, leaving, others); !outcome.Done() || err != nil {
		return outcome, err
	}
	if !run.Progress.Pruning() {
		e.pass.Announce(plan.Prune.String())
		if err := e.beginRemoval(ctx, run, plan.Prune, leaving); err != nil {
			return step.Outcome{}, err
		}
	}
	outcome, err := e.writer.Remove(ctx, leaving, others)
	if run.Hop.Kind == plan.Uninstall && outcome.Done() && err == nil {
		return e.markKept(ctx, run, others)
	}
	return outcome, err
}

// beginRemoval stores that objects may be deleted from now on, in case the hop is rolled back.
func (e *Executor) beginRemoval(ctx context.Context, run *work.Run, key plan.Key, entries []*record.Entry) error {
	run.Begin(key)
	for _, entry := range entries {
		e.pass.Record.Inventory.IntendRemoval(entry)
	}
	return e.pass.Save(ctx)
}

// approvePrune waits for approval if there are many deletions that no earlier call has counted. So it does not matter
// at what time an object's fate changes. The fate changes, for example, if the product that was to take the object over
// is rolled back.
func (e *Executor) approvePrune(
	ctx context.Context, kind plan.Kind, leaving []*record.Entry, others *peers.Snapshot,
) (step.Outcome, error) {
	if kind == plan.Uninstall {
		return step.Outcome{}, nil
	}
	var toDelete []*record.Entry
	total := len(plan.IDs(e.pass.Record.Installed))
	for _, entry := range leaving {
		// Going back, or leaving a first install, takes away only what the hop itself has made.
		undoesHop := kind == plan.Rollback || kind == plan.Install
		madeByHop := !entry.Inherited && entry.State != record.Kept
		if entry.Counted || (undoesHop && madeByHop) {
			continue
		}
		departure, err := e.view.Departure(ctx, e.view.Course(), entry, nil, others)
		if err != nil {
			return step.Outcome{}, err
		}
		if !departure.Deleted() {
			continue
		}
		toDelete = append(toDelete, entry)
		if entry.Inherited || (entry.State == record.Kept && !e.pruning()) {
			total++
		}
	}
	if rules.LargePrune(len(toDelete), total) {
		request := approval.Request{Name: approval.Prune, Release: e.pass.Record.Release()}
		for _, entry := range toDelete {
			request.Leaving = append(request.Leaving, entry.Object.ID)
		}
		outcome := e.pass.Approvals().Await(request,
			fmt.Sprintf("it would delete %d of the product's %d objects: %s", len(toDelete), total, object.Some(request.Leaving, 20)))
		outcome.Peers = true
		if !outcome.Done() {
			return outcome, nil
		}
	}
	for _, entry := range toDelete {
		e.pass.Record.Inventory.Count(entry)
	}
	return step.Outcome{}, nil
}

func (e *Executor) pruning() bool {
	hop := e.pass.Record.Journal.Hop
	return hop != nil && hop.Pruning()
}

// PruneKept checks again, at rest, the objects that an earlier prune kept. It asks the server only about the objects
// whose fate has changed.
func (e *Executor) PruneKept(ctx context.Context) (step.Outcome, error) {
	kept := e.pass.Record.Inventory.Where(func(entry *record.Entry) bool { return entry.State == record.Kept })
	if len(kept) == 0 {
		return step.Outcome{}, nil
	}
	again := step.Outcome{Peers: true}
	later := e.pass.Timer.Now().Add(pruneInterval)
	others := e.view.Others.Snapshot(ctx)
	var changed, due []*record.Entry
	var needsBackup *record.Entry
	for _, entry := range kept {
		var stay owned.Stay
		item, err := e.view.Live(ctx, entry.Object)
		if item != nil && item.Installation == e.pass.Name {
			stay, err = e.view.StaysForPods(ctx, entry, item.Unstructured, others)
		}
		if err != nil {
			return again.WakeBy(later), err
		}
		if stay.Polled {
			again = again.WakeBy(later)
		}
		if stay.Object != nil && stay.Reason == "" {
			due = append(due, entry)
			if stay.NeedsBackup() {
				needsBackup = entry
			}
		} else if stay.Reason != entry.Reason {
			changed = append(changed, entry)
		}
	}
	if needsBackup != nil && plan.HasBackup(e.pass.Record.Installed, e.pass.Record.Version()) {
		e.keepForBackup(due, needsBackup.Object.ID)
	} else {
		changed = append(changed, due...)
	}
	if _, err := e.writer.ForgetGone(ctx, changed); err != nil {
		return again.WakeBy(later), err
	}
	changed = e.pass.Record.Inventory.Entries(record.Objects(changed))
	outcome, err := e.approvePrune(ctx, "", changed, others)
	if outcome.Done() && err == nil {
		outcome, err = e.writer.Remove(ctx, changed, others)
	}
	if err != nil {
		again = again.WakeBy(later)
	}
	return again.And(outcome.In(plan.Prune.String())), err
}

// keepForBackup leaves a deletion that needs a backup to the next hop, as no action runs without a commit. The other
// objects that are due wait with it: the backup or a finalizer may need them.
func (e *Executor) keepForBackup(due []*record.Entry, needsBackup object.ID) {
	for _, entry := range due {
		e.pass.Record.Inventory.Keep(entry, "the next hop prunes it, after its backup")
	}
	e.pass.Warnings.Add(fmt.Sprintf("%s can be pruned, and waits for a backup; to take that hop now, give the entry the rule "+
		"{select: {kind: %s, name: %q}, prune: always}", needsBackup, needsBackup.Kind, needsBackup.Name))
}
