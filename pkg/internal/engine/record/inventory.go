package record

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/reaction"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// Inventory has every object that was ever recorded, and is not known to be gone.
type Inventory struct {
	// ID is the value of the inventory annotation on its objects.
	ID string
	// Lagging has the earlier releases that some unit is still at, by their Inputs.
	Lagging map[string]LaggingRelease

	entries map[object.ID]*Entry
	// changed is set while the inventory differs from the stored inventory. intended has the objects that must not be
	// written until the inventory is stored.
	changed  bool
	intended map[object.ID]bool
}

func newInventory() *Inventory {
	return &Inventory{Lagging: map[string]LaggingRelease{}, entries: map[object.ID]*Entry{}, intended: map[object.ID]bool{}}
}

// Get returns an object's entry, or nil.
func (inv *Inventory) Get(id object.ID) *Entry { return inv.entries[id] }

// Len returns the number of entries.
func (inv *Inventory) Len() int { return len(inv.entries) }

// All returns the entries in no order.
func (inv *Inventory) All() iter.Seq[*Entry] { return maps.Values(inv.entries) }

// Sorted returns the entries in a fixed order.
func (inv *Inventory) Sorted() []*Entry {
	return slices.SortedFunc(inv.All(), func(a, b *Entry) int { return a.Object.ID.Compare(b.Object.ID) })
}

// Where returns the entries that pass a test, in a fixed order.
func (inv *Inventory) Where(test func(*Entry) bool) []*Entry {
	var found []*Entry
	for entry := range inv.All() {
		if test(entry) {
			found = append(found, entry)
		}
	}
	slices.SortFunc(found, func(a, b *Entry) int { return a.Object.ID.Compare(b.Object.ID) })
	return found
}

// Entries returns the entries of the objects. It skips an object that has no entry.
func (inv *Inventory) Entries(objects []*object.Object) []*Entry {
	var entries []*Entry
	for _, o := range objects {
		if entry := inv.entries[o.ID]; entry != nil {
			entries = append(entries, entry)
		}
	}
	return entries
}

// Objects returns the content of entries.
func Objects(entries []*Entry) []*object.Object {
	objects := make([]*object.Object, len(entries))
	for i, entry := range entries {
		objects[i] = entry.Object
	}
	return objects
}

// Unstored reports whether the stored record has yet to say that an object may be written.
func (inv *Inventory) Unstored(id object.ID) bool { return inv.intended[id] }

// DescribeKept lists the objects that have left the release, and are still here. It is "" if there are none.
func (inv *Inventory) DescribeKept() string {
	var lines []string
	for _, entry := range inv.Where(func(e *Entry) bool { return e.State == Kept }) {
		lines = append(lines, fmt.Sprintf("%s (%s)", entry.Object.ID, entry.Reason))
	}
	if len(lines) == 0 {
		return ""
	}
	slices.Sort(lines)
	return "kept " + terminal.Some(lines, 10)
}

func (inv *Inventory) put(entry *Entry) {
	inv.entries[entry.Object.ID] = entry
	inv.intended[entry.Object.ID] = true
	inv.changed = true
}

func (inv *Inventory) clear() {
	clear(inv.entries)
	inv.changed = true
}

// update changes an entry, and notes whether that has made a difference.
func (inv *Inventory) update(entry *Entry, change func(*Entry)) {
	before := *entry
	change(entry)
	inv.changed = inv.changed || !reflect.DeepEqual(before, *entry)
}

// Intend notes that an object is about to get new content. Exists says whether it is there already.
func (inv *Inventory) Intend(o *object.Object, stage int, prune string, exists bool) {
	entry := &Entry{Object: o, State: Pending, Stage: stage, Prune: prune, Inherited: exists}
	if old := inv.entries[o.ID]; old != nil {
		entry.UID = old.UID
		entry.Healthy = old.Healthy
		entry.Inherited = old.Inherited || (old.State == Kept && !old.Counted)
		entry.Key = old.Key
		entry.Unseen = old.Unseen
		entry.Respecified = old.Respecified
		if o.ID.KeepsPods() || o.ID.Custom() {
			entry.Respecified = old.Respecified || old.Disturbed || !object.SameSpec(old.Object, o)
		}
	}
	inv.put(entry)
}

// NoteKey notes that an object is a generated Secret, which the product's data may need.
func (inv *Inventory) NoteKey(entry *Entry) { inv.update(entry, func(e *Entry) { e.Key = true }) }

// NoteUnseen notes how a custom resource was when it changed. The baseline is nil once nothing is awaited of its controller.
func (inv *Inventory) NoteUnseen(entry *Entry, baseline *reaction.Baseline) {
	inv.update(entry, func(e *Entry) { e.Unseen = baseline })
}

// NoteWorkloads notes what a custom resource controls, before it is deleted.
func (inv *Inventory) NoteWorkloads(entry *Entry, workloads []object.ID) {
	inv.update(entry, func(e *Entry) { e.Workloads = workloads })
}

// endHop forgets what only the hop under way had to know.
func (inv *Inventory) endHop() {
	for _, entry := range inv.entries {
		if entry.Respecified || entry.Unseen != nil {
			entry.Respecified = false
			entry.Unseen = nil
			inv.changed = true
		}
	}
}

// IntendRepair notes that an object is about to get its recorded content again.
func (inv *Inventory) IntendRepair(entry *Entry) {
	if entry.State != Drifted {
		entry.State = Drifted
		inv.put(entry)
	}
}

// restore notes that the objects of a release, which may be nil, are to be put back after their removal had begun.
// Objects that are gone come back only with recreate: past a point of no return, the old version must not run again.
func (inv *Inventory) restore(release *render.Release, recreate bool) {
	if release == nil {
		return
	}
	for stage, c := range release.Components {
		for _, o := range c.Objects {
			if entry := inv.entries[o.ID]; entry == nil && recreate {
				inv.put(&Entry{Object: o, State: Drifted, Stage: stage, Finished: o.ID.GroupKind() == object.Job})
			} else if entry != nil && (entry.State == Removing || entry.State == Kept) {
				entry.Reason = ""
				inv.IntendRepair(entry)
			}
		}
	}
}

// Confirm notes that an object was given its content.
func (inv *Inventory) Confirm(entry *Entry, uid types.UID, baseline Baseline) {
	inv.update(entry, func(e *Entry) {
		if e.UID != uid || e.State == Pending {
			e.TTL = e.Object.TTL()
		}
		e.State = Applied
		e.UID = uid
		e.Baseline = baseline
		e.Disturbed = false
		e.Altered = false
	})
}

// ConfirmAdopted notes that an object has Hopwise's marks. An object that had already left the release stays kept.
func (inv *Inventory) ConfirmAdopted(entry *Entry, uid types.UID, baseline Baseline) {
	inv.update(entry, func(e *Entry) {
		e.State = Adopted
		e.UID = uid
		e.Baseline = baseline
	})
	if entry.Reason != "" {
		inv.Keep(entry, entry.Reason)
	} else if entry.Differs {
		entry.Differs = false
		inv.IntendRepair(entry)
	}
}

// ConfirmMissing notes that an adopted object does not exist. A missing Job is taken to have run. Any other object is
// created by drift repair.
func (inv *Inventory) ConfirmMissing(entry *Entry) {
	switch {
	case entry.Reason != "":
		inv.Forget(entry.Object.ID)
	case entry.Object.ID.GroupKind() == object.Job:
		inv.update(entry, func(e *Entry) {
			e.State = Adopted
			e.Finished = true
		})
	default:
		inv.IntendRepair(entry)
	}
}

// Rebase sets a new baseline for an object that looks different, and still has its content.
func (inv *Inventory) Rebase(entry *Entry, baseline Baseline) {
	inv.update(entry, func(e *Entry) { e.Baseline = baseline })
}

// Reconciled notes the result of a cli-utils run's wait for an object.
func (inv *Inventory) Reconciled(entry *Entry, uid types.UID, healthy bool) {
	inv.update(entry, func(e *Entry) {
		e.UID = cmp.Or(e.UID, uid)
		e.Healthy = e.Healthy || healthy
	})
}

// EndJob notes a Job's outcome. Failure is "" if it succeeded.
func (inv *Inventory) EndJob(entry *Entry, failure string) {
	inv.update(entry, func(e *Entry) {
		e.Finished = failure == ""
		e.Failure = failure
	})
}

// NoteClaims notes whether a StatefulSet's claims are smaller than its templates.
func (inv *Inventory) NoteClaims(entry *Entry, small bool) {
	inv.update(entry, func(e *Entry) { e.SmallClaims = small })
}

// ReleaseTTL notes that a Job has got its TTL.
func (inv *Inventory) ReleaseTTL(entry *Entry) { inv.update(entry, func(e *Entry) { e.TTL = nil }) }

// Disturb notes that an action is about to write an object, which need not be in the inventory.
func (inv *Inventory) Disturb(id object.ID) {
	if entry := inv.entries[id]; entry != nil {
		inv.update(entry, func(e *Entry) { e.Disturbed = true })
	}
}

// AcceptAction makes what an action has left the baseline, at the end of a hop. Left is nil if the object is gone.
func (inv *Inventory) AcceptAction(entry *Entry, left *Baseline) {
	inv.update(entry, func(e *Entry) {
		if left == nil {
			e.State = Deleted
			e.Baseline = Baseline{}
			e.Altered = true
			return
		}
		e.Altered = e.Altered || left.Fields != e.Fields
		e.Disturbed = e.Altered
		e.Baseline = *left
	})
}

// Restage gives an entry its place and prune rule in the release that is being recorded, for when it leaves a later
// release.
func (inv *Inventory) Restage(entry *Entry, stage int, prune string) {
	if entry.Stage != stage || entry.Prune != prune || entry.Inherited {
		entry.Stage = stage
		entry.Prune = prune
		entry.Inherited = false
		inv.changed = true
	}
}

// Count notes that the deletion of an object needs no approval any more.
func (inv *Inventory) Count(entry *Entry) { inv.update(entry, func(e *Entry) { e.Counted = true }) }

// IntendRemoval notes that an object may be deleted from now on.
func (inv *Inventory) IntendRemoval(entry *Entry) {
	if entry.State != Kept && entry.State != Removing {
		entry.State = Removing
		entry.Baseline = Baseline{}
		inv.put(entry)
	}
}

// Keep notes why an object that has left the release stays.
func (inv *Inventory) Keep(entry *Entry, reason string) {
	inv.update(entry, func(e *Entry) {
		e.State = Kept
		e.Reason = reason
		e.Baseline = Baseline{}
	})
}

// KeepForData notes that an object stays because of data, which a later look at the cluster must not undo.
func (inv *Inventory) KeepForData(entry *Entry, reason string) {
	inv.Keep(entry, reason)
	inv.update(entry, func(e *Entry) { e.KeptForData = reason })
}

// Forget drops an object that is gone, or is no longer the installation's.
func (inv *Inventory) Forget(id object.ID) {
	if inv.entries[id] != nil {
		delete(inv.entries, id)
		inv.changed = true
	}
}
