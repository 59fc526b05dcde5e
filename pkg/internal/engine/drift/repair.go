package drift

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"hopwise.dev/hopwise/pkg/internal/engine/owned"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/engine/work"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan/order"
)

const (
	// immediateRepairs is how often in a row an object is repaired at once. After that the delay doubles each time.
	immediateRepairs = 5
	maxDelay         = 5 * time.Minute
	// repairCountResetAfter is how long an object must stay repaired for its count to start again.
	repairCountResetAfter = 30 * time.Second
)

// Repairer writes drifted objects back to their recorded content.
type Repairer struct {
	pass    *work.Pass
	view    *owned.View
	checker *Checker
	writer  *owned.Writer
	memory  *Memory
	// repaired is called with each object that was repaired.
	repaired func(object.ID)
}

// NewRepairer returns a repairer for one pass. It calls repaired with each object that it has written.
func NewRepairer(checker *Checker, writer *owned.Writer, repaired func(object.ID)) *Repairer {
	if checker.memory.conflicts == nil {
		checker.memory.conflicts = map[object.ID]*conflict{}
	}
	return &Repairer{pass: checker.pass, view: checker.view, checker: checker, writer: writer, memory: checker.memory, repaired: repaired}
}

// conflict is an object that was lately repaired.
type conflict struct {
	repairs int
	// next is the earliest time for another repair.
	next    time.Time
	warning string
}

// Repair is how one pass's repairs went.
type Repair struct {
	Warning string
	// Postponed is set if something has drifted, and its repair backs off.
	Postponed bool
	Wake      time.Time
	Err       error
}

// Repair checks the entries again, and writes the objects that are still drifted.
func (r *Repairer) Repair(ctx context.Context, entries []*record.Entry) Repair {
	var result Repair
	var due []*record.Entry
	var wake step.Outcome
	now := r.pass.Timer.Now()
	for _, entry := range entries {
		id := entry.Object.ID
		if r.pass.Record.Inventory.Get(id) != entry || !r.checker.repairable(entry) {
			continue
		}
		switch finding, err := r.checker.Check(ctx, entry); {
		case err != nil:
			result.Err = fmt.Errorf("%s: %w", id, err)
		case finding != Changed && finding != Restored:
		case r.memory.conflicts[id] != nil && now.Before(r.memory.conflicts[id].next):
			result.Postponed = true
			wake = wake.WakeBy(r.memory.conflicts[id].next)
		default:
			due = append(due, entry)
		}
	}
	if len(due) > 0 {
		result.Err = errors.Join(result.Err, r.rewrite(ctx, due))
	}
	for id, c := range r.memory.conflicts {
		if resetAt := c.next.Add(repairCountResetAfter); now.After(resetAt) {
			delete(r.memory.conflicts, id)
		} else if c.warning != "" {
			result.Warning = max(result.Warning, c.warning)
			wake = wake.WakeBy(resetAt.Add(time.Second))
		}
	}
	result.Wake = wake.Wake
	return result
}

// rewrite writes the recorded content of the entries. It marks the entries first. If the process is killed before a
// write is recorded, the mark shows that the write is no sign of an outdated record.
func (r *Repairer) rewrite(ctx context.Context, entries []*record.Entry) error {
	for _, entry := range entries {
		r.countRepair(ctx, entry.Object)
		r.pass.Record.Inventory.IntendRepair(entry)
	}
	r.memory.Settling = true
	objects := record.Objects(entries)
	slices.SortFunc(objects, func(a, b *object.Object) int { return a.ID.Compare(b.ID) })
	waves, err := order.Waves(objects)
	if err == nil {
		err = r.writer.EnsureNamespace(ctx, objects)
	}
	if err != nil {
		return err
	}
	for _, wave := range waves {
		outcome, err := r.writer.Write(ctx, wave.Objects)
		if err != nil {
			return err
		}
		if !outcome.Done() {
			return errors.New(outcome.Message)
		}
		for _, o := range wave.Objects {
			r.repaired(o.ID)
		}
	}
	return nil
}

// countRepair notes a repair, and once repairs keep coming, asks the server who is undoing them.
func (r *Repairer) countRepair(ctx context.Context, o *object.Object) {
	c := cmp.Or(r.memory.conflicts[o.ID], &conflict{})
	r.memory.conflicts[o.ID] = c
	c.repairs++
	c.next = r.pass.Timer.Now()
	if c.repairs < immediateRepairs {
		return
	}
	c.next = c.next.Add(min(time.Second<<min(c.repairs-immediateRepairs, 10), maxDelay))
	c.warning = cmp.Or(c.warning, fmt.Sprintf("%s keeps being changed or deleted, so its repair backs off", o.ID))
	if changes, err := r.view.Changes(ctx, r.pass.Record.Release(), o); err == nil {
		if manager, field := r.view.Applier.Rival(ctx, changes[0]); manager != "" {
			c.warning = fmt.Sprintf("%s keeps changing %s of %s, so its repair backs off; "+
				"to leave the field to it, add a rule with ignore", manager, field, o.ID)
		}
	}
}
