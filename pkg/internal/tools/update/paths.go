package update

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/parallel"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/plan/route"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/tools/rulemerge"
	"hopwise.dev/hopwise/pkg/internal/tools/upstream"
)

// pathFinder finds every start's path, and fetches the releases that are tried on the way.
type pathFinder struct {
	*survey
	target version.Version
	// rendered has the renderings of the releases whose files are available, for each start that needed them.
	rendered map[renderKey]rendering
}

type renderKey struct {
	entry   *catalog.Entry
	version version.Version
}

type rendering struct {
	release *render.Release
	err     error
}

// paths has the path from each start that is below the target.
type paths struct {
	hops     [][]route.Move
	warnings []string
}

// where returns the releases on the paths that pass a test, each once.
func (p paths) where(test func(version.Version) bool) (versions []version.Version) {
	for _, hop := range slices.Concat(p.hops...) {
		if v := hop.Release.Version; test(v) && !slices.Contains(versions, v) {
			versions = append(versions, v)
		}
	}
	return versions
}

// needed returns the paths, and the releases that they need and the catalog lacks, in order.
func (f *pathFinder) needed(ctx context.Context) (paths, []version.Version, error) {
	if err := f.fetch(ctx, f.target); err != nil {
		return paths{}, nil, err
	}
	if err := f.mergeStarts(ctx); err != nil {
		return paths{}, nil, err
	}
	if err := f.fetchOwnRules(ctx); err != nil {
		return paths{}, nil, err
	}
	if err := f.dropUnneededOffers(ctx, f.target); err != nil {
		return paths{}, nil, err
	}
	if found, err := f.find(ctx, []version.Version{f.target}); err == nil && len(found.warnings) == 0 {
		return found, f.lacking([]version.Version{f.target}), nil
	}
	// A release that is not fetched yet is assumed to have CRDs that fit. So the releases on the best paths are
	// fetched, and the search is repeated, until every release on the paths has been fetched.
	for {
		found, err := f.find(ctx, nil)
		if err != nil {
			return found, nil, err
		}
		unfetched := found.where(func(v version.Version) bool { return !f.has(v) && f.drafts[v] == nil })
		if len(unfetched) == 0 {
			return f.dropUnneeded(ctx, found)
		}
		if err := f.fetch(ctx, unfetched...); err != nil {
			return found, nil, err
		}
	}
}

// mergeStarts keeps only one of the starts that have the same version and get the same CRDs. Values may turn CRDs on or
// off.
func (f *pathFinder) mergeStarts(ctx context.Context) error {
	repository, product, err := f.open()
	if err != nil {
		return err
	}
	target := product.Release(f.target)
	count := map[version.Version]int{}
	seen := map[string]bool{}
	for _, from := range f.starts {
		count[from.version]++
	}
	repeats := func(parts ...any) bool {
		key := object.DigestOf(parts)
		defer func() { seen[key] = true }()
		return seen[key]
	}
	f.starts = slices.DeleteFunc(f.starts, func(from start) bool {
		if count[from.version] == 1 || from.version.Compare(f.target) >= 0 {
			return false
		}
		if repeats(from.version.String(), from.entry.Spec, from.entry.Values(target, nil), from.cluster.Labels) {
			return true
		}
		planner := plan.Planner{Context: ctx, Repository: repository, Cluster: from.cluster, Entry: from.entry}
		release, _ := planner.Render(target) // If it does not render, its CRDs are ignored.
		return repeats(from.version.String(), plan.CRDsOf(release))
	})
	return nil
}

// fetchOwnRules fetches each release on the way that ships a release.yaml, because that may have a migration which no
// path may skip. A recipe stands for the rules of makers who ship none.
func (f *pathFinder) fetchOwnRules(ctx context.Context) error {
	source, err := rulemerge.SourceOf(f.held, f.product.Name)
	hasRecipe := source.Recipe != "" && f.feed.Catalog == nil
	if err != nil || hasRecipe || len(f.starts) == 0 || !f.feed.MayShipRules() {
		return err
	}
	var between []version.Version
	for _, offer := range f.offers {
		if v := offer.Version; v.Compare(f.starts[0].version) > 0 && v.Compare(f.target) < 0 && !f.has(v) {
			between = append(between, v)
		}
	}
	if len(between) == 0 {
		return nil
	}
	f.Progress(fmt.Sprintf("%s: looking for rules in %s on the way", f.product.Name, terminal.Count(len(between), "release")))
	ships, err := parallel.Map(ctx, 2*atOnce, between, f.feed.ShipsRules)
	if err != nil {
		return err
	}
	var withRules []version.Version
	for i, v := range between {
		if ships[i] {
			withRules = append(withRules, v)
		}
	}
	return f.fetch(ctx, withRules...)
}

// dropUnneeded leaves out each new release that the catalog's own releases can replace on the paths.
func (f *pathFinder) dropUnneeded(ctx context.Context, found paths) (paths, []version.Version, error) {
	isNew := func(v version.Version) bool { return !f.has(v) }
	for _, v := range found.where(isNew) {
		others := slices.DeleteFunc(append(found.where(isNew), f.target),
			func(other version.Version) bool { return other == v && v != f.target })
		if without, err := f.find(ctx, others); err == nil && len(without.warnings) <= len(found.warnings) {
			found = without
		}
	}
	return found, f.lacking(append(found.where(isNew), f.target)), nil
}

func (f *pathFinder) lacking(versions []version.Version) []version.Version {
	slices.SortFunc(versions, version.Version.Compare)
	return slices.DeleteFunc(slices.Compact(versions), f.has)
}

// noPathError says that a cluster has no path to the target, or that there is no target.
type noPathError struct{ error }

var errLeftOut = errors.New("it is not in the catalog")

// find finds the paths. Beside the catalog's releases, it uses the offers that only lists, or any offer if only is nil.
// The other offers still count for the rules.
func (f *pathFinder) find(ctx context.Context, only []version.Version) (found paths, err error) {
	repository, product, err := f.open()
	if err != nil {
		return found, err
	}
	for _, from := range f.starts {
		if from.version.Compare(f.target) >= 0 {
			continue
		}
		planner := plan.Planner{Context: ctx, Repository: repository, Cluster: from.cluster, Entry: from.entry}
		hops, warnings, err := plan.Route{
			Rendered: func(v version.Version) (*render.Release, error) { return f.render(&planner, product, v) },
			Allows: func(_, to version.Version) error {
				if only != nil && !f.has(to) && !slices.Contains(only, to) {
					return errLeftOut
				}
				return nil
			},
		}.Find(ctx, route.Request{Product: product, From: from.version, To: product.Release(f.target)})
		if err != nil {
			return found, cmp.Or[error](ctx.Err(), noPathError{err})
		}
		same := func(a, b route.Move) bool { return a.From == b.From && a.Release == b.Release }
		if !slices.ContainsFunc(found.hops, func(other []route.Move) bool { return slices.EqualFunc(other, hops, same) }) {
			found.hops = append(found.hops, hops)
		}
		found.warnings = append(found.warnings, warnings...)
	}
	return found, nil
}

func (f *pathFinder) render(planner *plan.Planner, product *catalog.Product, v version.Version) (*render.Release, error) {
	if !f.has(v) && f.drafts[v] == nil {
		return nil, nil
	}
	key := renderKey{planner.Entry, v}
	r, known := f.rendered[key]
	if !known {
		r.release, r.err = planner.Render(product.Release(v))
		f.rendered[key] = r
	}
	return r.release, r.err
}

// renderError returns why a release did not render for the first start that it failed for, or nil.
func (f *pathFinder) renderError(v version.Version) error {
	for _, from := range f.starts {
		if err := f.rendered[renderKey{from.entry, v}].err; err != nil {
			return err
		}
	}
	return nil
}

// fetch downloads releases. It skips the releases that the catalog has, or that are already fetched.
func (s *survey) fetch(ctx context.Context, versions ...version.Version) error {
	versions = slices.DeleteFunc(slices.Clone(versions), func(v version.Version) bool { return s.has(v) || s.drafts[v] != nil })
	drafts, err := parallel.Map(ctx, atOnce, versions, func(ctx context.Context, v version.Version) (*upstream.Draft, error) {
		s.Progress(fmt.Sprintf("%s: fetching %s", s.product.Name, v))
		d, err := s.feed.Fetch(ctx, v)
		if err != nil {
			return nil, fmt.Errorf("fetching %s: %w", v, err)
		}
		return d, nil
	})
	if err != nil {
		return err
	}
	for i, d := range drafts {
		s.drafts[versions[i]] = d
		for name, content := range d.Content() {
			s.files.Put(name, content)
		}
	}
	return nil
}
