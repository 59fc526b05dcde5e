package owned

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/engine/peers"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/model/fields"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
	"hopwise.dev/hopwise/pkg/internal/plan/changeset"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// Stay says why an object that has left the release is not deleted. It is zero if the object is deleted.
type Stay struct {
	Reason string
	// ForNow is set if the object will be deleted once a rule's CEL holds, or once a doubt is resolved. Polled is set
	// if it waits for the CEL.
	ForNow, Polled bool
}

// Leaving returns what decides the fate of an entry that a release lacks.
func (v *View) Leaving(ctx context.Context, release *render.Release, entry *record.Entry, others *peers.Snapshot) (rules.Leaving, error) {
	policy, err := v.Policy(ctx, release, entry.Object)
	leaving := rules.Leaving{Rule: policy.Prune, EarlierRule: entry.Prune}
	leaving.NewOwner, leaving.MaybeOwner = others.NewOwner(entry.Object.ID)
	return leaving, err
}

// Departure returns what becomes of an entry that a release lacks. The live object, which may be nil, can add a reason
// to keep it.
func (v *View) Departure(
	ctx context.Context, release *render.Release, entry *record.Entry, current *unstructured.Unstructured, others *peers.Snapshot,
) (changeset.Departure, error) {
	leaving, err := v.Leaving(ctx, release, entry, others)
	if current != nil {
		leaving.States = append(leaving.States, current)
	}
	return changeset.DepartureOf(release, entry.Object, leaving), err
}

// Stays applies an entry's fate to its object as it is now.
func (v *View) Stays(ctx context.Context, release *render.Release, entry *record.Entry, current *unstructured.Unstructured,
	others *peers.Snapshot,
) (Stay, error) {
	departure, err := v.Departure(ctx, release, entry, current, others)
	fate := departure.Fate
	if fate.Kept != "" || err != nil {
		return Stay{Reason: fate.Kept}, err
	}
	if fate.Until != "" {
		vars := v.vars(release)
		vars.Object = current.Object
		if holds, why, err := rules.Holds(ctx, fate.Until, vars); !holds {
			return Stay{Reason: "it is pruned only once " + why, ForNow: true, Polled: true}, err
		}
	}
	return Stay{Reason: fate.Doubt, ForNow: fate.Doubt != ""}, nil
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
