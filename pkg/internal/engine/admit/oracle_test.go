package admit

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/engine/decide"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan/approval"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// oracle is what has happened to the product's objects and data. It does not judge by what the engine believes of them.
type oracle struct {
	// Live has the hash of each object, by name.
	Live map[string]string
	// Data is the version that last finished a hop, or that a first install started with. It is zero while there is no data.
	Data version.Version
	// Begun is the highest release whose migration has written, and Migrated has those whose migration has succeeded.
	Begun    version.Version
	Migrated map[string]bool
	// BackedUp is set from a backup that has succeeded until another hop begins.
	BackedUp bool
}

func (o *oracle) clone() oracle {
	return oracle{maps.Clone(o.Live), o.Data, o.Begun, maps.Clone(o.Migrated), o.BackedUp}
}

func (r testRelease) once() bool { return strings.Contains(r.migrate, "from:") }

// migration is the same for two releases whose migrations do the same work.
func (r testRelease) migration() string {
	if r.once() {
		return "the migration from below 2.0.0"
	}
	return "the migration of " + r.version
}

func find(releases []testRelease, v version.Version) testRelease {
	return releases[slices.IndexFunc(releases, func(r testRelease) bool { return r.version == v.String() })]
}

// changeCourse is a change of course that has passed its gates.
func (o *oracle) changeCourse(w *world, d decide.Decision) error {
	if d.Kind == decide.Adopt {
		if w.Cluster.Edited && !approval.Listed(w.Approved, "1.0.0/adopt") {
			return errors.New("what differs from 1.0.0 is adopted with no approval")
		}
		w.Cluster.Preinstalled = false
		return nil
	}
	forward := d.Kind == decide.Begin || d.Kind == decide.Replace || d.Kind == decide.Interrupt
	under := w.record.Journal.Hop
	fixes := under != nil && (under.Failed || strings.Contains(w.Commit.Withdrawn, under.To.String()))
	running := w.record.Installed != nil
	switch {
	case w.Cluster.Preinstalled:
		return fmt.Errorf("%s is taken over a product that was not adopted", d.Hop())
	case w.Cluster.JobRuns && d.Kind != decide.Retarget:
		return fmt.Errorf("%s is taken while a Job runs", d.Hop())
	case forward && w.Cluster.Refuses:
		return fmt.Errorf("%s is taken though its preflight fails", d.Hop())
	case forward && running && w.Commit.Frozen && !fixes && len(w.Approved) == 0 && d.Hop().Alters():
		return fmt.Errorf("%s is taken in a freeze", d.Hop())
	}
	return nil
}

// migrate is a run of a release's migration.
func (o *oracle) migrate(w *world, v version.Version, succeeds bool) error {
	migration := find(w.releases(), v).migration()
	if o.Migrated[migration] {
		return fmt.Errorf("%s runs twice", migration)
	}
	if w.catalog.guarded && !o.BackedUp {
		return fmt.Errorf("%s runs with no backup", migration)
	}
	o.Begun = v
	if succeeds {
		o.Migrated[migration] = true
	}
	return o.noStopBefore(w, v)
}

// backUp is a run of the cluster's backup, for a hop to a version.
func (o *oracle) backUp(w *world, v version.Version, succeeds bool) error {
	switch {
	case o.BackedUp:
		return errors.New("a second backup follows one that succeeded")
	case find(w.releases(), v).migrate == "":
		return fmt.Errorf("the hop to %s can be undone, and is backed up", v)
	}
	o.BackedUp = succeeds
	return nil
}

// start is a start of a release's database. Announced is set if the user was told that migrations will run again.
func (o *oracle) start(w *world, v version.Version, announced bool) error {
	if o.Data.IsZero() {
		o.Data = v
	}
	if w.catalog.gates.bus && !w.Cluster.BusMoved && v.String() >= "2.1.0" {
		return fmt.Errorf("%s starts with the old bus", v)
	}
	for _, from := range []version.Version{o.Begun, o.Data} {
		if v.Compare(from) >= 0 {
			continue
		}
		allowed := find(w.releases(), from).downgradeTo
		migrated := slices.ContainsFunc(w.releases(), func(r testRelease) bool {
			at := version.MustParse(r.version)
			due := r.migrate != "" && (!r.once() || v.Major() < 2)
			return due && at.Compare(v) > 0 && at.Compare(from) <= 0 && !catalog.AllowsDowngrade(r.downgradeTo, v)
		})
		approved := approval.Listed(w.Approved, v.String()+"/downgrade") && !migrated
		if !catalog.AllowsDowngrade(allowed, v) && !approved {
			return fmt.Errorf("%s starts on data of %s", v, from)
		}
		if from.Compare(o.Data) > 0 && !announced {
			return fmt.Errorf("the migration of %s is undone, and nothing says that it will run again", from)
		}
	}
	if v.Compare(o.Begun) < 0 {
		o.goBackTo(w, v)
	}
	return o.noStopBefore(w, v)
}

// goBackTo makes the migrations above a version due again.
func (o *oracle) goBackTo(w *world, v version.Version) {
	o.Begun = version.Version{}
	for _, r := range w.releases() {
		if version.MustParse(r.version).Compare(v) > 0 {
			delete(o.Migrated, r.migration())
		}
	}
}

func (o *oracle) noStopBefore(w *world, v version.Version) error {
	if stop := w.catalog.stop; !o.Data.IsZero() && o.Data.Major() < stop && stop < v.Major() {
		return fmt.Errorf("the stop %d.x is skipped between %s and %s", stop, o.Data, v)
	}
	return nil
}

// prune deletes objects at the end of a hop to a release.
func (o *oracle) prune(w *world, release *render.Release, deleted []*object.Object) error {
	for _, object := range release.Objects() {
		mayLag := object.ID.Name == "unit" && w.record.Inventory.Get(object.ID).Behind != ""
		if o.Live[object.ID.Name] != object.Hash && !mayLag {
			return fmt.Errorf("the prune comes before %s has its content", object.ID)
		}
	}
	for _, object := range deleted {
		delete(o.Live, object.ID.Name)
	}
	if len(o.Live) != len(release.Objects()) {
		return fmt.Errorf("the prune for %s leaves %v", release.Scope.Version, o.Live)
	}
	return o.arrive(w, release.Scope.Version)
}

// arrive wants each migration on the way to have run. A later release's stands in for an earlier one's, and never the other way.
func (o *oracle) arrive(w *world, v version.Version) error {
	between := slices.DeleteFunc(w.releases(), func(r testRelease) bool {
		at := version.MustParse(r.version)
		return at.Compare(o.Data) <= 0 || at.Compare(v) > 0 || r.migrate == ""
	})
	for i, r := range between {
		// A fix may have come into the catalog after the hop began, so it counts only as the hop's end.
		due := (!r.once() || o.Data.Major() < 2) && (strings.HasSuffix(r.version, ".0") || r.version == v.String())
		if due && !slices.ContainsFunc(between[i:], func(by testRelease) bool { return o.Migrated[by.migration()] }) {
			return fmt.Errorf("%s is skipped between %s and %s", r.migration(), o.Data, v)
		}
	}
	o.Data = v
	return nil
}
