package owned

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"hopwise.dev/hopwise/pkg/internal/engine/peers"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/kube/workload"
	"hopwise.dev/hopwise/pkg/internal/model/fields"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/changeset"
)

// Stay is what becomes of an object that has left the release, as the object is now.
type Stay struct {
	changeset.Departure
	// Reason says why the object is not deleted. It is "" if the object is deleted.
	Reason string
	// ForNow is set if the object will be deleted once a rule's CEL holds, or once a doubt is resolved. Polled is set
	// if no watch tells of that.
	ForNow, Polled bool
}

// Leaving returns what decides the fate of an entry that a hop's release lacks. If current is nil, the cache has the live
// object.
func (v *View) Leaving(
	ctx context.Context, hop plan.Hop, entry *record.Entry, current *unstructured.Unstructured, others *peers.Snapshot,
) (rules.Leaving, error) {
	o := entry.Object
	policy, err := v.Policy(ctx, hop.Release, o)
	if err != nil {
		return rules.Leaving{}, err
	}
	leaving := rules.Leaving{Rule: policy.Prune, EarlierRule: entry.Prune, KeptForData: entry.KeptForData}
	leaving.Key = entry.Key || v.IsKey(ctx, o.ID)
	leaving.NewOwner, leaving.MaybeOwner = others.NewOwner(o.ID)
	wentBack := hop.Kind == plan.Rollback || entry.State == record.Kept
	leaving.Wanted = wentBack && entry.Inherited && others.OwnTargetHas(o.ID)
	if current == nil {
		item, err := v.Live(ctx, o)
		switch {
		case item != nil:
			current = item.Unstructured
		case workload.Unlistable(err):
			current = o.Content()
			current.SetUID(entry.UID)
		default:
			return leaving, err
		}
	}
	leaving.States = []*unstructured.Unstructured{current}
	leaving.Controller = v.controllerOf(current, hop.Kind)
	if entry.State == record.Kept && !changeset.DepartureOf(hop, o, leaving).Deleted() {
		return leaving, nil // At rest, what stays kept costs no request.
	}
	leaving.Holdings, err = v.Pass.Holdings.Of(ctx, current)
	return leaving, err
}

// IsKey reports whether an object is a generated Secret that the product's data may need, by the installed release or by
// the release of the hop under way.
func (v *View) IsKey(ctx context.Context, id object.ID) bool {
	if id.GroupKind() != object.Secret {
		return false
	}
	m := v.current()
	if m.keys == nil {
		m.keys = changeset.Keys(ctx, v.Pass.Record.Installed).Union(changeset.Keys(ctx, v.Pass.Record.Target))
	}
	return m.keys.Has(id)
}

// controllerOf names the object that controls a live object, or returns "". In an uninstall, the installation's own objects
// do not count, as they leave too.
func (v *View) controllerOf(u *unstructured.Unstructured, kind plan.Kind) string {
	ref := metav1.GetControllerOf(u)
	if ref == nil {
		return ""
	}
	group := schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind).Group
	for _, namespace := range []string{u.GetNamespace(), ""} {
		own := v.Pass.Record.Inventory.Get(object.ID{Group: group, Kind: ref.Kind, Namespace: namespace, Name: ref.Name})
		if kind == plan.Uninstall && own != nil && own.State != record.Kept {
			return ""
		}
	}
	return ref.Kind + " " + ref.Name
}

// Departure returns what becomes of an entry that a hop's release lacks. The live object may be nil, as for Leaving.
func (v *View) Departure(
	ctx context.Context, hop plan.Hop, entry *record.Entry, current *unstructured.Unstructured, others *peers.Snapshot,
) (changeset.Departure, error) {
	leaving, err := v.Leaving(ctx, hop, entry, current, others)
	return changeset.DepartureOf(hop, entry.Object, leaving), err
}

// Stays applies an entry's fate to its object as it is now.
func (v *View) Stays(ctx context.Context, hop plan.Hop, entry *record.Entry, current *unstructured.Unstructured,
	others *peers.Snapshot,
) (Stay, error) {
	departure, err := v.Departure(ctx, hop, entry, current, others)
	fate := departure.Fate
	if fate.Kept != "" || err != nil {
		return Stay{Departure: departure, Reason: fate.Kept}, err
	}
	if fate.Until != "" {
		vars := v.vars(hop.Release)
		vars.Object = current.Object
		if holds, why, err := rules.Holds(ctx, fate.Until, vars); !holds {
			return Stay{departure, "it is pruned only once " + why, true, true}, err
		}
	}
	if fate.Doubt != "" {
		return Stay{departure, fate.Doubt, true, len(fate.Takes) > 0}, nil
	}
	return Stay{Departure: departure}, nil
}

// StaysForPods is Stays for an object whose turn to be deleted has come. A ConfigMap or Secret also stays for as long as
// a pod needs it, except in an uninstall.
func (v *View) StaysForPods(ctx context.Context, entry *record.Entry, current *unstructured.Unstructured, others *peers.Snapshot) (Stay, error) {
	hop := v.Course()
	stay, err := v.Stays(ctx, hop, entry, current, others)
	if stay.Reason != "" || err != nil || hop.Kind == plan.Uninstall {
		return stay, err
	}
	reader, err := v.Pass.ReaderOf(ctx, entry.Object.ID)
	if reader != (object.ID{}) {
		return Stay{stay.Departure, reader.String() + " still needs it", true, true}, nil
	}
	return stay, err
}

// Course returns the hop under way. At rest, it returns a hop of no kind, which has the installed release.
func (v *View) Course() plan.Hop {
	if v.Pass.Record.Journal.Hop == nil {
		return plan.Hop{Release: v.Pass.Record.Installed}
	}
	return v.Pass.Record.UnderWay()
}

// ReadOwn reads the entries' objects from the server. It leaves out the objects that are gone, or that no longer belong
// to the installation.
func (v *View) ReadOwn(ctx context.Context, entries []*record.Entry) (map[object.ID]*unstructured.Unstructured, error) {
	current, err := v.Applier.Observer.ReadAll(ctx, record.Objects(entries))
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if u := current[entry.Object.ID]; u != nil && !v.owns(entry, u) {
			delete(current, entry.Object.ID)
		}
	}
	return current, nil
}

// owns reports whether a live object is the object that an entry records. Its UID may differ only if Hopwise itself
// wrote it, just before the process was killed.
func (v *View) owns(entry *record.Entry, u *unstructured.Unstructured) bool {
	owner := u.GetAnnotations()[object.OwnerAnnotation]
	if owner != "" && owner != v.Applier.Inventory {
		return false
	}
	if u.GetUID() == entry.UID {
		return true
	}
	return owner != "" && fields.AppliedAlone(u, object.InstallationLabel)
}
