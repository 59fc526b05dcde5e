// Package drift compares the live objects with the record, and repairs them. The record is trusted only as far as the
// cluster confirms it.
package drift

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"hopwise.dev/hopwise/pkg/internal/engine/owned"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/work"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/kube/live"
	"hopwise.dev/hopwise/pkg/internal/model/fields"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
)

// Finding is the result of comparing a live object with its entry.
type Finding int

// The findings.
const (
	// Intact means that the object has its recorded content.
	Intact Finding = iota
	// Changed means that someone else has altered or deleted the object.
	Changed
	// Restored means that the object has its recorded content, and was created again from a copy.
	Restored
	// Unrecorded means that the object has other content, which Hopwise itself has written.
	Unrecorded
)

// errUnsure means that an object may be Unrecorded, and that the server could not be asked.
var errUnsure = errors.New("it was applied later than the record says, and could not be compared")

// Checker compares objects with their entries, for one pass. It writes to neither.
type Checker struct {
	pass   *work.Pass
	view   *owned.View
	memory *Memory
}

// Memory is what the comparisons and the repairs of one pass leave for the next. Its zero value is ready.
type Memory struct {
	results   map[object.ID]result
	conflicts map[object.ID]*conflict
	// Settling is set from a write until the caller has seen the objects healthy again.
	Settling bool
}

// NewChecker returns a checker that reads through a view.
func NewChecker(view *owned.View, memory *Memory) *Checker {
	return &Checker{pass: view.Pass, view: view, memory: memory}
}

// result is the cached finding for one state of a live object.
type result struct {
	item    *live.Item
	against record.Baseline
	finding Finding
	// rebased is set for an object that looks different, and still has its content.
	rebased *record.Baseline
}

// Check compares the live object of a settled entry with that entry.
func (c *Checker) Check(ctx context.Context, entry *record.Entry) (Finding, error) {
	r, err := c.check(ctx, entry)
	return r.finding, err
}

func (c *Checker) check(ctx context.Context, entry *record.Entry) (result, error) {
	item, err := c.view.Live(ctx, entry.Object)
	id := entry.Object.ID
	switch last := c.memory.results[id]; {
	case err != nil:
		return result{}, err
	case item == nil:
		if _, ended, err := c.view.Vanished(ctx, entry); ended || err != nil {
			return result{}, err
		}
		return result{finding: Changed}, nil
	case entry.Finished && (item.UID == entry.UID || entry.UID == ""):
		return result{}, nil
	case entry.State == record.Drifted:
		return result{item: item, finding: Changed}, nil
	case last.item == item && sameBaseline(last.against, entry.Baseline):
		return last, nil
	}
	entry.CompleteBaseline(func() record.Baseline { return owned.BaselineOf(item, entry.Ignore, entry.Ruled) })
	r, err := c.compare(ctx, entry, item)
	if err != nil {
		return result{}, err
	}
	if c.memory.results == nil || len(c.memory.results) > 2*c.pass.Record.Inventory.Len() {
		c.memory.results = map[object.ID]result{}
	}
	r.item = item
	r.against = entry.Baseline
	c.memory.results[id] = r
	return r, nil
}

func sameBaseline(a, b record.Baseline) bool {
	return a.Fields == b.Fields && a.Values == b.Values && a.Written == b.Written
}

// compare asks the server only where the cache leaves a doubt. Whoever changes a field takes it from
// Hopwise, and leaves the time of Hopwise's own entry in managedFields as it was. That is plain drift.
func (c *Checker) compare(ctx context.Context, entry *record.Entry, item *live.Item) (result, error) {
	now := owned.BaselineOf(item, entry.Ignore, entry.Ruled)
	ours := c.ours(item)
	sameObject := item.UID == entry.UID && now.Fields == entry.Fields
	rewritten := ours && now.Written != entry.Written // Hopwise has applied it at another time than the entry says.
	switch {
	case sameObject && sameBaseline(now, entry.Baseline):
		return result{}, nil
	case item.UID == entry.UID && !sameObject && !rewritten:
		return c.compareReplicas(ctx, entry, now, item)
	case item.UID != entry.UID && !rewritten && !item.Copied:
		return result{finding: Changed}, nil
	}
	current, applied, err := c.dryRun(ctx, entry)
	switch {
	case cluster.Transient(err) && rewritten:
		return result{}, fmt.Errorf("%w: %w", errUnsure, err)
	case cluster.Transient(err):
		return result{}, err
	case err != nil && rewritten:
		return result{finding: Unrecorded}, nil
	case err != nil && sameObject: // Its kind is now served in another version.
		return result{}, nil
	case err != nil, current == nil:
		return result{finding: Changed}, nil
	}
	switch intact := fields.SameContent(current, applied); {
	case intact && item.Copied:
		return result{finding: Restored}, nil
	case intact && sameObject:
		return result{rebased: &now}, nil
	case intact || !ours:
	case rewritten, sameObject && ownValuesDiffer(entry, current, applied):
		return result{finding: Unrecorded}, nil
	}
	return result{finding: Changed}, nil
}

// ours reports whether Hopwise has applied an object for this very installation.
func (c *Checker) ours(item *live.Item) bool {
	return item.Owned.Any() && object.Text(item.Object, "metadata", "annotations", object.OwnerAnnotation) == c.view.Applier.Inventory
}

// ownValuesDiffer detects a write by Hopwise that the time in managedFields does not show, because that time has only
// whole seconds. The sign is that a field which Hopwise still owns has another value. Secrets are left out: a write to
// stringData changes a field of data without taking it from Hopwise.
func ownValuesDiffer(entry *record.Entry, current, applied *unstructured.Unstructured) bool {
	if entry.State != record.Applied || entry.Altered || entry.Object.ID.GroupKind() == object.Secret {
		return false
	}
	have := live.NewItem(current)
	want := live.NewItem(applied)
	wanted := have.Owned.Values(want.Object, entry.Ignore)
	// If applying would not give the baseline either, a webhook sets the value.
	return have.Owned.Values(have.Object, entry.Ignore) != wanted && entry.Values == wanted
}

// compareReplicas lets an autoscaler that has appeared keep the replicas.
func (c *Checker) compareReplicas(ctx context.Context, entry *record.Entry, now record.Baseline, item *live.Item) (result, error) {
	if rest, _, scales := strings.Cut(now.Fields, "+"); !scales || !strings.HasPrefix(entry.Fields, rest) {
		return result{finding: Changed}, nil
	}
	changes, err := c.view.Changes(ctx, c.pass.Record.Release(), entry.Object)
	if err != nil {
		return result{}, err
	}
	ignore, err := c.view.Applier.Autoscalers().Ignored(ctx, changes[0])
	if err != nil || !slices.Contains(ignore, rules.Replicas) {
		return result{finding: Changed}, err
	}
	return result{rebased: new(owned.BaselineOf(item, ignore, len(changes[0].Policy.Ignore)))}, nil
}

// dryRun returns an object as it is, and as it would be with its recorded content.
func (c *Checker) dryRun(ctx context.Context, entry *record.Entry) (current, applied *unstructured.Unstructured, err error) {
	changes, err := c.view.Changes(ctx, c.pass.Record.Release(), entry.Object)
	if err != nil {
		return nil, nil, err
	}
	if current, err = c.view.Applier.Observer.Read(ctx, entry.Object.ID, entry.Object.Version); current == nil {
		return nil, nil, err
	}
	results, err := c.view.Applier.DryRun(ctx, changes)
	if err == nil {
		applied = results[0].Answer
		err = results[0].Err
	}
	if err == nil && !results[0].Recreates && applied.GetResourceVersion() != current.GetResourceVersion() {
		err = apierrors.NewConflict(schema.GroupResource{},
			entry.Object.ID.String(), errors.New("it changed while it was compared"))
	}
	return current, applied, err
}
