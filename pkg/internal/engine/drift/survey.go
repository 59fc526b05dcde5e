package drift

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/kube/applier"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// Survey is the result of comparing all of an installation's objects with the record.
type Survey struct {
	// Changed has the objects to repair.
	Changed []*record.Entry
	// Disagreement is set if the record must not be acted on.
	Disagreement error
	// Err says why some objects could not be compared.
	Err error

	rebased map[*record.Entry]record.Baseline
	yielded []object.ID
	// urgent has each changed object that was created from a copy, and each Secret that is missing, with whether its
	// content is intact.
	urgent map[*record.Entry]bool
}

// Survey compares every object. With strays, it also looks for objects that Hopwise wrote and the record lacks.
func (c *Checker) Survey(ctx context.Context, strays bool) Survey {
	s := Survey{rebased: map[*record.Entry]record.Baseline{}, urgent: map[*record.Entry]bool{}}
	var unrecorded []object.ID
	for entry := range c.pass.Record.Inventory.All() {
		if !c.repairable(entry) {
			continue
		}
		r, err := c.check(ctx, entry)
		yields := false
		if r.finding != Intact && err == nil {
			yields, err = c.view.Yields(ctx, entry.Object)
		}
		switch id := entry.Object.ID; {
		case errors.Is(err, errUnsure):
			s.Disagreement = fmt.Errorf("%s: %w", id, err)
		case err != nil:
			s.Err = fmt.Errorf("%s: %w", id, err)
		case yields:
			s.yielded = append(s.yielded, id)
		case r.rebased != nil:
			s.rebased[entry] = *r.rebased
		case r.finding == Unrecorded:
			unrecorded = append(unrecorded, id)
		case r.finding != Intact:
			s.Changed = append(s.Changed, entry)
			if r.item == nil && id.GroupKind() == object.Secret {
				s.urgent[entry] = false
			} else if r.item != nil && r.item.Copied {
				s.urgent[entry] = r.finding == Restored
			}
		}
	}
	if len(unrecorded) > 0 {
		s.Disagreement = c.view.Ownership().OlderRecord(unrecorded, "with other content than the record has")
	} else if strays && s.Disagreement == nil && c.pass.Record.Release() != nil {
		s.Disagreement = c.strays(ctx, len(s.Changed) > 0)
	}
	return s
}

// repairable leaves alone what a step has yet to write, what an action has changed, and what has left the release.
func (c *Checker) repairable(entry *record.Entry) bool {
	return entry.Settled() && (!entry.Disturbed || c.pass.Record.Journal.Hop == nil)
}

// strays looks for objects that Hopwise wrote and the record lacks, among the kinds that are watched anyway. If a later
// release had replaced every object of those kinds, some recorded objects would be missing. For that case,
// searchCommonKinds makes it search the common kinds too.
func (c *Checker) strays(ctx context.Context, searchCommonKinds bool) error {
	var kinds []schema.GroupVersionKind
	if searchCommonKinds {
		kinds = applier.CommonKinds
	}
	items, err := c.view.Applier.Applied(ctx, record.Objects(c.pass.Record.Inventory.Where(c.repairable)), kinds...)
	if err != nil {
		return nil //nolint:nilerr // Comparing the objects of that kind has met the same error, and reports it.
	}
	var strays []*object.Object
	for _, item := range items {
		if id := object.IDOf(item.Unstructured); c.pass.Record.Inventory.Get(id) == nil {
			strays = append(strays, &object.Object{ID: id, Version: item.GroupVersionKind().Version})
		}
	}
	return c.view.Ownership().CheckStrays(ctx, strays) // The cache may still have an object that was just deleted.
}

// Note takes into the record what needs no repair: objects that only look different, or are now owned by another
// installation.
func (s Survey) Note(r *record.Record) {
	for entry, baseline := range s.rebased {
		r.Inventory.Rebase(entry, baseline)
	}
	for _, id := range s.yielded {
		r.Inventory.Forget(id)
	}
}

// Urgent returns the objects to repair before a hop to a release, which may be nil. Hopwise owns no field of a copy, so
// the hop could not remove any field. The hop's hooks and actions may need a Secret. An object that was altered or deleted, and
// that the release lacks, is left as it is.
func (s Survey) Urgent(release *render.Release) []*record.Entry {
	if len(s.urgent) == 0 {
		return nil
	}
	staying := plan.IDs(release)
	return slices.DeleteFunc(slices.Clone(s.Changed), func(e *record.Entry) bool {
		intact, isUrgent := s.urgent[e]
		belongsToOthers := !intact && !staying[e.Object.ID]
		return !isUrgent || belongsToOthers
	})
}
