package review

import (
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/tools/review/offline"
)

// A site is one cluster, on both sides of the change.
type site struct {
	name string
	// before and after are nil if that side has no such file. They are also nil if the file cannot be read, and baseErr
	// and err then say why.
	before, after *catalog.Cluster
	baseErr, err  error
	installations []*installation
	// partial is set if the installations that were not asked for are not rendered.
	partial bool
	// provided has the APIs that the cluster's products define anywhere on their paths.
	provided offline.Provided
	// kinds has the kinds of those APIs, and of CRDs that serve no version.
	kinds map[schema.GroupKind]bool
	// owners has, for each object, the installations that have it after the change.
	owners map[object.ID][]string
	turns  *plan.Turns
}

type installation struct {
	name, product string
	// before and after have no Entry if that side has no entry for the installation.
	before, after plan.Planner
	// given is the version that the base asks for. The installed version is after.From.
	given version.Version
	// running is the installed release, where a catalog has it, and origin the planner that renders it.
	running *catalog.Release
	origin  plan.Planner
	// baseErr says why the base does not tell what is installed. The version may be known even so.
	baseErr                     error
	adopted, reported, rendered bool
	// plan is nil if the entry is dropped, or if planning failed. err then says why it failed.
	plan *plan.Plan
	err  error
}

func (r *reviewer) planSite(ctx context.Context, name string) *site {
	s := &site{name: name}
	s.before, s.baseErr = r.clusterOf(r.base, name)
	s.after, s.err = r.clusterOf(r.head, name)
	if s.err != nil {
		return s
	}
	if s.before != nil && s.after != nil && !slices.Equal(s.before.APIVersions, s.after.APIVersions) {
		// The list only tells what the cluster has. An edit to it changes nothing there.
		s.before = new(*s.before)
		s.before.APIVersions = s.after.APIVersions
	}
	before := entries(s.before)
	after := entries(s.after)
	all := maps.Clone(before)
	maps.Copy(all, after)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		in := &installation{
			name: name, product: all[name].Spec.Product, baseErr: s.baseErr,
			before: plan.Planner{Context: ctx, Repository: r.base, Cluster: s.before, Entry: before[name], Compared: true},
			after:  plan.Planner{Context: ctx, Repository: r.head, Cluster: s.after, Entry: after[name], Compared: true},
		}
		r.locate(s.name, in)
		s.installations = append(s.installations, in)
	}
	r.renderSite(s, r.wants)
	if s.partial && s.needsAll() {
		r.renderSite(s, func(*installation) bool { return true })
	}
	r.renderWithOtherAPIs(s)
	s.index()
	for _, in := range s.installations {
		r.collectSecrets(in.releases())
	}
	return s
}

func entries(cluster *catalog.Cluster) map[string]*catalog.Entry {
	byName := map[string]*catalog.Entry{}
	if cluster != nil {
		for _, entry := range cluster.Entries {
			byName[entry.Name] = entry
		}
	}
	return byName
}

func (r *reviewer) renderSite(s *site, wanted func(*installation) bool) {
	for _, in := range s.installations {
		if wanted(in) && !in.rendered {
			r.render(in)
		}
	}
	s.partial = slices.ContainsFunc(s.installations, func(in *installation) bool { return !in.rendered })
}

// render renders what is installed, and each hop from there.
func (r *reviewer) render(in *installation) {
	in.rendered = true
	if in.running != nil && in.adopted {
		in.after.Installed, in.err = r.cache.Render(in.origin, in.running)
	} else if in.running != nil {
		in.after.Installed, in.baseErr = r.cache.Render(in.origin, in.running)
	}
	if in.after.Entry != nil && (!in.adopted || in.err == nil) {
		in.plan, in.err = r.cache.Plan(in.after)
	}
}

// releases returns all the rendered releases of the installation. Some may be nil.
func (in *installation) releases() []*render.Release {
	all := []*render.Release{in.after.Installed}
	if in.plan != nil {
		for _, hop := range in.plan.Hops {
			all = append(all, hop.Previous, hop.Release)
		}
	}
	return all
}

// fault says why the installation has no plan, or why some of its hops do not render.
func (in *installation) fault() error {
	if in.plan != nil {
		return in.plan.Err()
	}
	return in.err
}

func (in *installation) failed() bool { return in.fault() != nil }

// collectSecrets notes the secrets of releases.
func (r *reviewer) collectSecrets(releases []*render.Release) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, release := range releases {
		if release != nil {
			r.secrets.AddObjects(slices.DeleteFunc(withHooks(release), func(o *object.Object) bool {
				known := r.learned[o.Hash]
				r.learned[o.Hash] = true
				return known
			}))
		}
	}
}

func withHooks(release *render.Release) []*object.Object {
	return append(release.Objects(), release.Hooks()...)
}
