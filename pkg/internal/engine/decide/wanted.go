package decide

import (
	"context"
	"errors"
	"io/fs"
	"reflect"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/content"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// Wanted is what one commit wants of the cluster.
type Wanted struct {
	Repository *catalog.Repository
	// Commit and Author describe the snapshot of the repository. Use Origin to describe the files that were read from
	// it.
	Commit, Author string
	// Edited reports whether a file that has been read so far differs from the file in the commit. Edited is nil if no
	// file can differ.
	Edited func() bool
	// Oldest searches the history of the files. It is nil if they have none.
	Oldest func(context.Context, func(fs.FS) (has, known bool)) (files fs.FS, release func(), err error)
	// Cluster is nil if the cluster file cannot be read. Err then says why.
	Cluster *catalog.Cluster
	Err     error
	// Only narrows the work to these installations or products.
	Only []string
	// Current ends when another commit replaces this commit. It is nil if that cannot happen.
	Current context.Context
}

// Origin returns the commit that the files are from, and its author. For files that are not committed, the commit ends
// in -dirty, and there is no author.
func (w *Wanted) Origin() (commit, author string) {
	if w.Author != "" && w.Edited != nil && w.Edited() {
		return w.Commit + "-dirty", ""
	}
	return w.Commit, w.Author
}

// Entry returns an installation's entry. It returns nil if there is no such entry, or no commit.
func (w *Wanted) Entry(name string) *catalog.Entry {
	if w == nil || w.Cluster == nil {
		return nil
	}
	return catalog.Find(w.Cluster.Entries, name)
}

// Selects reports whether Only includes an installation.
func (w *Wanted) Selects(name string) bool {
	if w == nil || len(w.Only) == 0 || slices.Contains(w.Only, name) {
		return true
	}
	entry := w.Entry(name)
	return entry != nil && slices.Contains(w.Only, entry.Spec.Product)
}

// Desired is what a commit wants of one installation. It is never changed once made.
type Desired struct {
	// Planner is the planner as it was set up. Use From to get a copy. If Planner is nil, Err says why.
	Planner *plan.Planner
	// Plan leads from the end of the hop under way to the target. If Plan is nil, Err says why.
	Plan *plan.Plan
	Err  error
	// Contents is set only if the cluster sends reports.
	Contents record.Contents
}

// Desire plans from a position. Earlier, which may be zero, is what was desired before: its renderings may be used again.
func Desire(planner plan.Planner, position record.Position, earlier Desired) Desired {
	planner.Earlier = slices.DeleteFunc([]*render.Release{position.Target, position.Installed},
		func(r *render.Release) bool { return r == nil })
	planner.UnderWay = position.Target
	d := Desired{Planner: &planner}
	later := d.From(position.End())
	later.Earlier = slices.Concat(later.Earlier, withoutCharts(earlier.Plan))
	later.Later = earlier.laterHops(later)
	d.Plan, d.Err = later.Plan()
	hasAnotherPath := d.Err != nil || len(d.Plan.Hops) == 0 || later.Later[d.Plan.Hops[0].To] != nil
	if len(later.Later) > 0 && hasAnotherPath {
		later = later.Afresh()
		d.Plan, d.Err = later.Plan()
	}
	if planner.Cluster.Reports != nil {
		d.Contents = contentsOf(later, d.Plan, position)
	}
	return d
}

// laterHops returns the releases of the hops after the next one, if a planner has the same commit and values as the plan
// had. They are only checked and shown, and each is rendered again when it is next. Rendering all of them after each hop
// would make a long path quadratic.
func (d Desired) laterHops(planner *plan.Planner) map[version.Version]*render.Release {
	was := d.Planner
	if d.Plan == nil || was.Repository != planner.Repository || was.Entry != planner.Entry {
		return nil
	}
	hasSameValues := reflect.DeepEqual(was.ValuesFrom, planner.ValuesFrom) && reflect.DeepEqual(was.VarsFrom, planner.VarsFrom)
	hasSameServer := was.Live != nil && planner.Live != nil && was.Live.Version == planner.Live.Version
	next := slices.IndexFunc(d.Plan.Hops, func(hop plan.Hop) bool { return hop.From == planner.From })
	if !hasSameValues || !hasSameServer || next < 0 {
		return nil
	}
	releases := map[version.Version]*render.Release{}
	for _, hop := range d.Plan.Hops[next+1:] {
		if hop.Release != nil {
			releases[hop.To] = hop.Release
		}
	}
	return releases
}

// contentsOf says what the commit has for the target, and for the release that the position ends at. The plan may be nil.
func contentsOf(planner *plan.Planner, planned *plan.Plan, position record.Position) (c record.Contents) {
	index := content.NewIndex(planner.Repository)
	if target, err := planner.Target(planner.From); err == nil && target.Release != nil && !planner.Entry.Spec.Absent {
		c.Wanted = new(index.Of(planner.Cluster, planner.Entry, target.Release))
	}
	product, _ := planner.Product()
	if planned == nil || product == nil || product.Release(planner.From) == nil {
		return c
	}
	release := product.Release(planner.From)
	isAsCommitted := len(planned.Hops) == 0
	if !isAsCommitted && position.Kind != "" {
		rendered, err := planner.Render(release)
		isAsCommitted = err == nil && rendered.IsMadeFrom(position.End().Inputs)
	}
	if isAsCommitted {
		c.Running = new(index.Of(planner.Cluster, planner.Entry, release))
		c.Release = index.Release(release).With(index.Entry(planner.Entry))
		c.Inputs = position.End().Inputs
	}
	return c
}

// OverLimit reports whether a rendering was too slow or too large, so that another try would fail too.
func (d Desired) OverLimit() bool {
	return errors.Is(d.Err, render.ErrLimit) || (d.Plan != nil && errors.Is(d.Plan.Err(), render.ErrLimit))
}

// From returns a planner that starts at a release, which is nil for a first install.
func (d Desired) From(installed *render.Release) *plan.Planner {
	planner := *d.Planner
	planner.Installed = installed
	planner.From = version.Version{}
	if installed != nil {
		planner.From = installed.Scope.Version
	}
	return &planner
}

// withoutCharts returns what a later plan may use again. A chart is left out, as what it looks up may have changed.
func withoutCharts(p *plan.Plan) []*render.Release {
	if p == nil {
		return nil
	}
	var releases []*render.Release
	for _, hop := range p.Hops {
		if hop.Release != nil {
			release := *hop.Release
			release.Components = slices.DeleteFunc(slices.Clone(release.Components), render.Component.IsChart)
			release.Inputs = ""
			releases = append(releases, &release)
		}
	}
	return releases
}
