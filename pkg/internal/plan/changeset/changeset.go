// Package changeset is the one answer to "what will this hop do to objects?". The executor, the preflight, diff and the
// review all read it. It is pure: a Source tells it what is there before the hop.
package changeset

import (
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
	"hopwise.dev/hopwise/pkg/internal/plan"
)

// ChangeSet is what a hop does to objects. An object that is in none of its lists stays as it is.
type ChangeSet struct {
	// Writes has the objects that are created or changed, in the order of the release.
	Writes []Write
	// LeftToOthers has the objects of the release that someone else goes on writing.
	LeftToOthers []Shared
	// Departures has the objects that leave the release.
	Departures []Departure
	// Losses has the data that the hop deletes or leaves behind only after the approval "data".
	Losses []Loss
}

// Write is an object that a hop applies.
type Write struct {
	// Before is nil for an object that is created. It has the same content as After for an object that has drifted.
	Before, After *object.Object
}

// Restarts reports whether the write starts pods of a template that has not run.
func (w Write) Restarts() bool {
	switch {
	case !w.After.ID.KeepsPods() && w.After.ID.GroupKind() != object.Pod:
		return false
	case w.Before == nil:
		return true
	case w.Before.Hash == w.After.Hash:
		return false
	}
	return !reflect.DeepEqual(object.PodTemplate(w.Before.Content()), object.PodTemplate(w.After.Content()))
}

// Shared is an object that the release has, and someone else writes.
type Shared struct {
	Object *object.Object
	// Warning says what the release's own form would add. It may be "".
	Warning string
}

// Departure is an object that leaves the release. Its fate says whether it is deleted, kept or handed over.
type Departure struct {
	Object *object.Object
	Fate   rules.Fate
	// Leaves has the object's data that no product goes on using, whether it is kept or not.
	Leaves []object.ID
}

// Deleted reports whether the object is to be deleted, at once or when a condition holds.
func (d Departure) Deleted() bool { return d.Fate.Kept == "" }

// NeedsBackup reports whether the object's deletion would take a custom resource or data.
func (d Departure) NeedsBackup() bool { return d.Object.ID.Custom() || len(d.Fate.Takes) > 0 }

// Present is what is known, before a hop, of an object that the hop's release has.
type Present struct {
	// Content is what was last applied to the object. It is nil if nothing has been applied yet.
	Content *object.Object
	// Stale is set if the object must be written even if the release has that same content.
	Stale bool
	// Others is set if someone else goes on writing the object. Warning then has the same meaning as in Shared.
	Others  bool
	Warning string
}

// Source tells what is there before a hop: a cluster with its record, or an earlier release.
type Source interface {
	Present(*object.Object) (Present, error)
	// Existing returns the objects that the installation has, except the objects that lagging units still need.
	Existing() []*object.Object
	// Leaving returns what decides the fate of an object. DepartureOf adds what the release says.
	Leaving(*object.Object) (rules.Leaving, error)
	// InUse returns an object as the installation uses it now. It is nil for a new object, or one that had left before.
	InUse(object.ID) *object.Object
	// Claims returns the claims that exist of a claim template.
	Claims(template object.ID) ([]object.ID, error)
	// Exists reports whether an object that is not in use exists all the same.
	Exists(object.ID) (bool, error)
}

// Of returns the change set of a hop. The objects argument lists the release's objects that still need to be examined.
func Of(hop plan.Hop, objects []*object.Object, source Source) (ChangeSet, error) {
	if hop.Kind == plan.Uninstall {
		objects = nil
	}
	set, err := OfWrites(objects, source)
	if err != nil {
		return set, err
	}
	staying := Staying(hop)
	for _, o := range source.Existing() {
		if staying[o.ID] {
			continue
		}
		leaving, err := source.Leaving(o)
		if err != nil {
			return set, err
		}
		set.Departures = append(set.Departures, DepartureOf(hop, o, leaving))
	}
	set.Losses, err = lossesOf(hop, set.Departures, source)
	return set, err
}

// OfWrites returns the part of a change set that is about some of the release's own objects.
func OfWrites(objects []*object.Object, source Source) (ChangeSet, error) {
	var set ChangeSet
	for _, o := range objects {
		switch present, err := source.Present(o); {
		case err != nil:
			return set, err
		case present.Others:
			set.LeftToOthers = append(set.LeftToOthers, Shared{o, present.Warning})
		case present.Content == nil, present.Content.Hash != o.Hash, present.Stale:
			set.Writes = append(set.Writes, Write{Before: present.Content, After: o})
		}
	}
	return set, nil
}

// Staying returns the objects that are in the release once a hop is done.
func Staying(hop plan.Hop) map[object.ID]bool {
	if hop.Kind == plan.Uninstall {
		return map[object.ID]bool{}
	}
	return plan.IDs(hop.Release)
}

// DepartureOf returns what becomes of an object that a hop's release lacks.
func DepartureOf(hop plan.Hop, o *object.Object, leaving rules.Leaving) Departure {
	leaving.Uninstall = hop.Kind == plan.Uninstall
	leaving.Hook = hop.Release.KeepsAsHook(o.ID)
	leaving.States = append([]*unstructured.Unstructured{o.Content()}, leaving.States...)
	d := Departure{Object: o, Fate: rules.FateOf(leaving)}
	if leaving.NewOwner == "" && !leaving.Hook && !d.Fate.LetGo {
		d.Leaves = slices.Concat(leaving.Holdings.Takes, leaving.Holdings.Claims)
	}
	return d
}

// Written returns the new content of each write.
func (c ChangeSet) Written() []*object.Object {
	objects := make([]*object.Object, len(c.Writes))
	for i, w := range c.Writes {
		objects[i] = w.After
	}
	return objects
}
