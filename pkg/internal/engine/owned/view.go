// Package owned handles an installation's live objects: it judges their health, decides what becomes of an object that
// leaves the release, and writes them. A View only reads; a Writer writes.
package owned

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"hopwise.dev/hopwise/pkg/internal/engine/peers"
	"hopwise.dev/hopwise/pkg/internal/engine/preflight"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/work"
	"hopwise.dev/hopwise/pkg/internal/kube/applier"
	"hopwise.dev/hopwise/pkg/internal/kube/live"
	"hopwise.dev/hopwise/pkg/internal/model/expr"
	"hopwise.dev/hopwise/pkg/internal/model/fields"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// View reads an installation's objects from the cache, for one pass.
type View struct {
	Pass    *work.Pass
	Applier *applier.Applier
	Others  peers.Others

	// Memo outlasts the pass.
	Memo *Memo
}

// Memo keeps what one pass has worked out about a release's objects for the next pass, so that a pass costs little more
// than reading each object from the cache. Its zero value is ready to use.
type Memo struct {
	release  *render.Release
	hashes   map[string]bool
	policies map[*object.Object]rules.Policy
	health   map[object.ID]judgement
	// lateBinding has, by storage class, whether claims wait for their first consumer.
	lateBinding map[string]bool
	rest        restCheck
	// keys is nil until IsKey needs it.
	keys sets.Set[object.ID]
	// lagging has, for each object, the time since which it has been unhealthy although all its pods are ready.
	lagging map[object.ID]time.Time
}

// current returns the memo of the release whose rules hold now.
func (v *View) current() *Memo {
	if release := v.Pass.Record.Release(); v.Memo.release != release || v.Memo.policies == nil {
		*v.Memo = Memo{
			release: release, policies: map[*object.Object]rules.Policy{},
			health: map[object.ID]judgement{}, lateBinding: map[string]bool{}, lagging: map[object.ID]time.Time{},
		}
	}
	return v.Memo
}

// has reports whether the release has exactly this content.
func (m *Memo) has(o *object.Object) bool {
	if m.hashes == nil {
		m.hashes = map[string]bool{}
		for _, own := range m.release.Objects() {
			m.hashes[own.Hash] = true
		}
	}
	return m.hashes[o.Hash]
}

// Warm starts the watches of all the objects' kinds at once.
func (v *View) Warm(ctx context.Context, objects []*object.Object) {
	kinds := map[schema.GroupVersionKind]bool{}
	for _, o := range objects {
		if !kinds[o.GVK()] {
			kinds[o.GVK()] = true
			v.Applier.Cache.Warm(ctx, o.GVK())
		}
	}
}

// Live returns an object as the cache has it, or nil if no such object has Hopwise's label.
func (v *View) Live(ctx context.Context, o *object.Object) (*live.Item, error) {
	return v.Applier.Cache.Get(ctx, o.ID, o.Version)
}

// LiveOrContent returns an object as the cache has it, or else as the release has it.
func (v *View) LiveOrContent(ctx context.Context, o *object.Object) (*unstructured.Unstructured, error) {
	item, err := v.Live(ctx, o)
	if item == nil {
		return o.Content(), err
	}
	return item.Unstructured, nil
}

// vars returns what a release's rules see.
func (v *View) vars(release *render.Release) expr.Vars {
	hop := plan.Hop{Release: release}
	if underWay := v.Pass.Record.Journal.Hop; underWay != nil {
		hop.From = underWay.From
		hop.Through = underWay.Through
	}
	return v.Pass.VarsOf(hop)
}

// Policy returns what a release's rules say of an object.
func (v *View) Policy(ctx context.Context, release *render.Release, o *object.Object) (rules.Policy, error) {
	m := v.current()
	if policy, known := m.policies[o]; known && m.release == release {
		return policy, nil
	}
	policy, err := rules.For(ctx, release.Rules, o, v.vars(release))
	if err == nil && m.release == release {
		m.policies[o] = policy
	}
	return policy, err
}

// Changes returns objects of a release with their policies, for the hop under way or for a repair.
func (v *View) Changes(ctx context.Context, release *render.Release, objects ...*object.Object) ([]applier.Change, error) {
	hop := plan.Hop{Release: release}
	if underWay := v.Pass.Record.Journal.Hop; underWay != nil {
		hop.Kind = underWay.Kind
	}
	return v.changes(hop, objects, func(o *object.Object) (rules.Policy, error) { return v.Policy(ctx, release, o) })
}

// ChangesOf is Changes for a hop that has not begun.
func (v *View) ChangesOf(ctx context.Context, hop plan.Hop, objects []*object.Object) ([]applier.Change, error) {
	vars := v.Pass.VarsOf(hop)
	return v.changes(hop, objects, func(o *object.Object) (rules.Policy, error) { return rules.For(ctx, hop.Release.Rules, o, vars) })
}

func (v *View) changes(hop plan.Hop, objects []*object.Object, policyOf func(*object.Object) (rules.Policy, error)) ([]applier.Change, error) {
	changes := make([]applier.Change, len(objects))
	scaled := plan.Scaled(hop.Release)
	for i, o := range objects {
		policy, err := policyOf(o)
		if err != nil {
			return nil, err
		}
		changes[i] = applier.Change{Object: o, Policy: policy, Scaled: scaled[o.ID], KeepsStorage: v.keepsStorage(hop.Kind, o)}
	}
	return changes, nil
}

// isRepair reports whether no commit asks for what is written now: it is a repair at rest, or follows a change in the cluster.
func (v *View) isRepair() bool {
	hop := v.Pass.Record.Journal.Hop
	return hop == nil || hop.Kind == plan.Refresh
}

// keepsStorage reports whether an object is a CRD whose write is not meant to change its storage version. A repair is
// never meant to change it. A hop is meant to change it only if the hop goes back, or if its release has another
// storage version than the installed release.
func (v *View) keepsStorage(kind plan.Kind, o *object.Object) bool {
	if o.ID.GroupKind() != object.CRD || v.Pass.Record.Installed == nil {
		return false
	}
	if v.Pass.Record.Inventory.Get(o.ID).Holds(o) {
		return true
	}
	if kind == plan.Rollback || kind == plan.Downgrade {
		return false
	}
	return !slices.ContainsFunc(plan.CRDChanges(v.Pass.Record.Installed, []*object.Object{o}),
		func(c plan.CRDChange) bool { return c.Before.Storage != c.After.Storage })
}

// Yields reports whether another installation has an object, and is to keep it.
func (v *View) Yields(ctx context.Context, o *object.Object) (bool, error) {
	item, err := v.Live(ctx, o)
	if item == nil || item.Installation == v.Pass.Name || !item.Owned.Any() {
		return false, err
	}
	if o.ID.GroupKind() == object.CRD {
		left, err := v.Ownership().LeftToOthers(ctx, v.Pass.Record.Release(), []*object.Object{o})
		_, yields := left[o.ID]
		return yields, err
	}
	owner := v.Others.Named(object.Text(item.Object, "metadata", "annotations", object.OwnerAnnotation))
	if owner == "" {
		return o.ID.Shared(), nil
	}
	return v.Others.Wants(ctx, owner, o.ID), nil
}

// Ownership returns the check that keeps the installation off other people's objects.
func (v *View) Ownership() preflight.Ownership {
	return preflight.Ownership{Applier: v.Applier, Inventory: v.Pass.Record.Inventory, Others: v.Others}
}

// BaselineOf returns the baseline of a live object, without the fields at the pointers in ignore. Ruled is how many of
// those pointers, counted from the start, come from rules.
func BaselineOf(item *live.Item, ignore []string, ruled int) record.Baseline {
	b := record.Baseline{Fields: item.Fingerprint(ignore), Values: item.Owned.Values(item.Object, ignore), Ignore: ignore, Ruled: ruled}
	if !item.Owned.Applied.IsZero() {
		b.Written = item.Owned.Applied.Unix()
	}
	// The ownership of replicas is kept apart, after a +, because an autoscaler may turn out to own that field.
	if _, scales := fields.At(item.Object, rules.Replicas); scales {
		b.Fields = item.Fingerprint(append(slices.Clip(ignore), rules.Replicas)) + "+" + b.Fields[:6]
	}
	return b
}
