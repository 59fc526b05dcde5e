package plan

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/crd"
	"hopwise.dev/hopwise/pkg/internal/model/expr"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/plan/route"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// CRDChange is a CRD that two releases both have, with different content.
type CRDChange struct{ Before, After crd.Definition }

// CRDChanges compares the CRDs among objects with the CRDs of the previous release, which may be nil.
func CRDChanges(before *render.Release, objects []*object.Object) []CRDChange {
	if before == nil {
		return nil
	}
	old := map[object.ID]*object.Object{}
	for _, o := range before.Objects() {
		if o.ID.GroupKind() == object.CRD {
			old[o.ID] = o
		}
	}
	var changes []CRDChange
	for _, o := range objects {
		if was := old[o.ID]; was != nil && was.Hash != o.Hash {
			changes = append(changes, CRDChange{crd.Read(was), crd.Read(o)})
		}
	}
	return changes
}

// CRDsOf returns the IDs of a release's CRDs. The release may be nil.
func CRDsOf(release *render.Release) (ids []object.ID) {
	if release != nil {
		for _, d := range crd.Definitions(release.Objects()) {
			ids = append(ids, d.Object.ID)
		}
	}
	return ids
}

// Route finds paths, under the catalog's rules and the rules that follow from CRDs.
type Route struct {
	// Rendered returns a version's release. If the release is nil, its CRDs put no limit on the path. If there is an
	// error, the path avoids that version where it can.
	Rendered func(version.Version) (*render.Release, error)
	// Stored, if set, returns the version that the cluster stores a CRD's objects in now, or "".
	Stored func(crd.Definition) string
	// Allows, if set, is one more rule for each hop.
	Allows func(from, to version.Version) error
}

// Find returns a path. It prefers a path in which, for every hop, each CRD serves a common version before and after the
// hop. If there is no such path, it returns warnings.
func (r Route) Find(ctx context.Context, request route.Request) (hops []route.Move, warnings []string, err error) {
	pair := func(from, to version.Version) (before, after *render.Release) {
		before, _ = r.Rendered(from)
		after, _ = r.Rendered(to)
		return before, after
	}
	allowed := func(from, to version.Version) error {
		if r.Allows != nil {
			if err := r.Allows(from, to); err != nil {
				return err
			}
		}
		before, after := pair(from, to)
		return r.storedVersionsKept(ctx, before, after, from.Equal(request.From))
	}
	request.Test = allowed
	if hops, err = route.Find(request); err != nil || request.From.IsZero() {
		return hops, nil, err
	}
	for _, hop := range hops {
		if hop.From.Compare(hop.Release.Version) < 0 {
			if gap := servedOnBothSides(pair(hop.From, hop.Release.Version)); gap != nil {
				warnings = append(warnings, gap.Error()+", so its clients stop working until they use the new one")
			}
		}
	}
	if len(warnings) == 0 {
		return hops, nil, nil
	}
	request.Test = func(from, to version.Version) error {
		if err := allowed(from, to); err != nil {
			return err
		}
		_, renderErr := r.Rendered(to)
		return cmp.Or(renderErr, servedOnBothSides(pair(from, to)))
	}
	if better, err := route.Find(request); err == nil {
		return better, nil, nil
	}
	return hops, warnings, nil
}

// servedOnBothSides returns an error if a CRD serves no common version in the two releases. It accepts a release that
// cannot be rendered.
func servedOnBothSides(before, after *render.Release) error {
	if after == nil {
		return nil
	}
	for _, c := range CRDChanges(before, after.Objects()) {
		shared := slices.ContainsFunc(c.Before.Served, func(v string) bool { return slices.Contains(c.After.Served, v) })
		if !shared && len(c.Before.Served) > 0 && len(c.After.Served) > 0 {
			return fmt.Errorf("%s serves %s as %s, and %s only as %s", before.Scope.Version, c.Before.Kind.Kind,
				strings.Join(c.Before.Served, " and "), after.Scope.Version, strings.Join(c.After.Served, " and "))
		}
	}
	return nil
}

// storedVersionsKept returns an error if a hop drops the version that a CRD's objects are stored in. It accepts a
// release that cannot be rendered. For the first hop, the cluster knows better than the release what is stored.
func (r Route) storedVersionsKept(ctx context.Context, before, after *render.Release, first bool) error {
	if after == nil {
		return nil
	}
	for _, c := range CRDChanges(before, after.Objects()) {
		kept := func(stored string) bool { return slices.Contains(c.After.Versions, stored) }
		if c.Before.Storage == "" || kept(c.Before.Storage) || bridged(ctx, c, before.Scope.Version, after) {
			continue
		}
		var stored string
		if first && r.Stored != nil {
			stored = r.Stored(c.Before)
		}
		if stored == "" {
			stored = movedStorage(ctx, c.Before, before)
		}
		if kept(stored) {
			continue
		}
		err := fmt.Errorf("%s stores %s as %s, which %s drops",
			before.Scope.Version, c.Before.Kind.Kind, c.Before.Storage, after.Scope.Version)
		if slices.Contains(c.Before.Served, c.After.Storage) {
			return route.WithRemedy(
				err,
				fmt.Sprintf(
					"add a release between them that bridges them, or give %s the action "+
						"{name: storage, storageVersion: {select: {name: \"*.%s\"}, to: %s}}",
					after.Scope.Version,
					c.After.Kind.Group,
					c.After.Storage,
				),
			)
		}
		return err
	}
	return nil
}

// movedStorage returns the version that an action of a CRD's own release makes it store, or "". The action may not have
// run, but the cluster is asked before the next hop begins.
func movedStorage(ctx context.Context, d crd.Definition, release *render.Release) (to string) {
	for _, a := range release.Actions {
		movesInUpgrade := a.StorageVersion != nil && catalog.RunsOn(a, string(Upgrade), version.Version{})
		if movesInUpgrade && slices.Contains(d.Served, a.StorageVersion.To) && selects(ctx, release, a, version.Version{}, d) {
			to = a.StorageVersion.To
		}
	}
	return to
}

// selects reports whether an action that is the release's own selects a CRD.
func selects(ctx context.Context, release *render.Release, a api.Action, from version.Version, d crd.Definition) bool {
	if slices.Contains(release.FromCluster.Actions, a.Name) {
		return false
	}
	filled, err := release.Fill(ctx, a, render.Moment{From: from})
	if err != nil {
		return false
	}
	if a.Delete != nil {
		return expr.MayMatch(filled.Delete.Select, d.Object.ID)
	}
	matches, err := expr.Matches(ctx, Selector(filled, ""), d.Object.Content(), Hop{Release: release, From: from}.Vars())
	return matches || err != nil // A selector that needs the cluster is checked when the action runs.
}

// bridged reports whether, before a CRD is applied, an action deletes the CRD or makes it store a version that the new
// release keeps.
func bridged(ctx context.Context, c CRDChange, from version.Version, after *render.Release) bool {
	componentIndex := func(name string) int {
		return slices.IndexFunc(after.Components, func(c render.Component) bool { return c.Name == name })
	}
	crdComponent := slices.IndexFunc(after.Components,
		func(component render.Component) bool { return slices.Contains(component.Objects, c.After.Object) })
	return slices.ContainsFunc(after.Actions, func(a api.Action) bool {
		storesKeptVersion := a.StorageVersion != nil && slices.Contains(c.Before.Served, a.StorageVersion.To) &&
			slices.Contains(c.After.Versions, a.StorageVersion.To)
		runsBeforeCRD := func() bool {
			return componentIndex(a.Before) <= crdComponent && componentIndex(a.After) < crdComponent
		}
		movesStorage := storesKeptVersion && runsBeforeCRD()
		return (movesStorage || a.Delete != nil) && catalog.RunsOn(a, string(Upgrade), from) && selects(ctx, after, a, from, c.Before)
	})
}
