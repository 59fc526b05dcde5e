// Package changes finds a hop's change set from the record and the live objects. It writes nothing.
package changes

import (
	"context"
	"slices"
	"sync"

	"hopwise.dev/hopwise/pkg/internal/engine/drift"
	"hopwise.dev/hopwise/pkg/internal/engine/owned"
	"hopwise.dev/hopwise/pkg/internal/engine/peers"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/kube/workload"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/changeset"
)

// Finder finds change sets, for one pass.
type Finder struct {
	View    *owned.View
	Checker *drift.Checker
}

// Of returns the change set of a hop that has yet to look at some of its release's objects.
func (f Finder) Of(ctx context.Context, hop plan.Hop, objects []*object.Object) (changeset.ChangeSet, error) {
	if hop.Kind == plan.Uninstall {
		objects = nil
	}
	f.View.Warm(ctx, objects)
	before, err := f.newSource(ctx, hop, objects)
	if err != nil {
		return changeset.ChangeSet{}, err
	}
	before.trustsRecord = true
	return changeset.Of(hop, objects, before)
}

// OfStep returns what one step writes. What an action has disturbed is put back only by a step's first attempt.
func (f Finder) OfStep(ctx context.Context, hop plan.Hop, objects []*object.Object, firstAttempt bool) (changeset.ChangeSet, error) {
	before, err := f.newSource(ctx, hop, objects)
	if err != nil {
		return changeset.ChangeSet{}, err
	}
	before.leavesDisturbed = !firstAttempt
	return changeset.OfWrites(objects, before)
}

// OfRepair returns what a repair of the installed release would write. A repair leaves out an object that was adopted
// unchanged: only a hop applies such an object.
func (f Finder) OfRepair(ctx context.Context, hop plan.Hop) (changeset.ChangeSet, error) {
	objects := hop.Release.Objects()
	f.View.Warm(ctx, objects)
	before, err := f.newSource(ctx, hop, objects)
	if err != nil {
		return changeset.ChangeSet{}, err
	}
	before.leavesAdopted = true
	return changeset.Of(hop, objects, before)
}

// source tells the package changeset what exists now, for one change set. It must not outlive its context.
type source struct {
	View    *owned.View
	Checker *drift.Checker
	ctx     context.Context
	hop     plan.Hop
	record  *record.Record
	others  func() *peers.Snapshot
	// sharedCRDs has the CRDs that someone else goes on writing, each with a warning or "".
	sharedCRDs map[object.ID]string

	leavesDisturbed, leavesAdopted bool
	// trustsRecord takes an object as recorded if its kind cannot be listed. An earlier step of the hop may mend that.
	trustsRecord bool
}

func (f Finder) newSource(ctx context.Context, hop plan.Hop, objects []*object.Object) (*source, error) {
	ownership := f.View.Ownership()
	ownership.GoingBack = hop.Kind == plan.Rollback
	shared, err := ownership.LeftToOthers(ctx, hop.Release, objects)
	return &source{
		View: f.View, Checker: f.Checker, ctx: ctx, hop: hop, record: f.View.Pass.Record, sharedCRDs: shared,
		others: sync.OnceValue(func() *peers.Snapshot { return f.View.Others.Snapshot(ctx) }),
	}, err
}

func (c *source) Present(o *object.Object) (changeset.Present, error) {
	present, err := c.present(o)
	if !c.trustsRecord || !workload.Unlistable(err) {
		return present, err
	}
	if entry := c.record.Inventory.Get(o.ID); entry.Settled() {
		return changeset.Present{Content: entry.Object}, nil
	}
	return changeset.Present{}, nil
}

func (c *source) present(o *object.Object) (changeset.Present, error) {
	if warning, shared := c.sharedCRDs[o.ID]; shared {
		return changeset.Present{Others: true, Warning: warning}, nil
	}
	if o.ID.GroupKind() != object.CRD {
		if yields, err := c.View.Yields(c.ctx, o); yields || err != nil {
			return changeset.Present{Others: true}, err
		}
	}
	entry := c.record.Inventory.Get(o.ID)
	adoptedAsItIs := entry != nil && entry.State == record.Adopting && !entry.Differs
	switch {
	case c.leavesAdopted && adoptedAsItIs:
		return changeset.Present{Content: o}, nil
	case !entry.Settled():
		return changeset.Present{}, nil
	case !entry.Holds(o):
		return changeset.Present{Content: entry.Object}, nil
	}
	stale, err := c.stale(entry)
	return changeset.Present{Content: entry.Object, Stale: stale}, err
}

// stale reports whether an object must be written though it was given the release's content.
func (c *source) stale(entry *record.Entry) (bool, error) {
	if entry.State == record.Adopted && !entry.Finished && !c.leavesAdopted {
		return true, nil
	}
	if entry.Disturbed {
		return !c.leavesDisturbed, nil
	}
	policy, err := c.View.Policy(c.ctx, c.hop.Release, entry.Object)
	if err != nil {
		return false, err
	}
	if entry.Ruled > 0 && !slices.Equal(entry.Ignore[:entry.Ruled], policy.Ignore) {
		return true, nil
	}
	if failed, err := c.View.JobFailed(c.ctx, entry); failed || err != nil {
		return true, err
	}
	finding, err := c.Checker.Check(c.ctx, entry)
	return finding != drift.Intact, err
}

func (c *source) Existing() []*object.Object { return record.Objects(c.record.Leaving(c.hop)) }

func (c *source) Leaving(o *object.Object) (rules.Leaving, error) {
	return c.View.Leaving(c.ctx, c.hop, c.record.Inventory.Get(o.ID), nil, c.others())
}

func (c *source) InUse(id object.ID) *object.Object {
	if entry := c.record.Inventory.Get(id); entry != nil && entry.State != record.Kept {
		return entry.Object
	}
	return nil
}

func (c *source) Claims(template object.ID) ([]object.ID, error) {
	return c.View.Pass.Holdings.Claims(c.ctx, template)
}

func (c *source) Exists(id object.ID) (bool, error) {
	found, err := c.View.Pass.Observer.Probe(c.ctx, []object.ID{id})
	return found[id] != nil, err
}
