package review

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/tools/review/offline"
)

// mayNeedOtherAPIs reports whether the APIs of other products could change how the installation renders.
func (in *installation) mayNeedOtherAPIs() bool {
	if !in.rendered {
		return false
	}
	installedFails := in.running != nil && in.baseErr != nil
	return in.failed() || installedFails || slices.ContainsFunc(in.releases(), offline.Asks)
}

// needsAll reports whether the installations that are rendered cannot be judged without the others.
func (s *site) needsAll() bool {
	turns := plan.NewTurns(s.members())
	return slices.ContainsFunc(s.installations, func(in *installation) bool {
		if in.mayNeedOtherAPIs() {
			return true
		}
		if in.plan == nil || len(in.plan.Hops) == 0 {
			return false
		}
		_, err := turns.Turn(in.name)
		return err != nil || slices.ContainsFunc(in.plan.Hops, stopsServing)
	})
}

// stopsServing reports whether a hop takes away a version of an API, in which others may have objects.
func stopsServing(hop plan.Hop) bool {
	return hop.Release != nil && slices.ContainsFunc(plan.CRDChanges(hop.Previous, hop.Release.Objects()), func(c plan.CRDChange) bool {
		return slices.ContainsFunc(c.Before.Served, func(v string) bool { return !slices.Contains(c.After.Served, v) })
	})
}

// renderWithOtherAPIs renders again the charts that asked for a custom API, this time with the APIs that the other
// products define.
func (r *reviewer) renderWithOtherAPIs(s *site) {
	installed := offline.Provided{}
	s.provided = offline.Provided{}
	for _, in := range s.installations {
		installed.Add(in.name, in.after.Installed)
		for _, release := range in.releases() {
			s.provided.Add(in.name, release)
		}
	}
	for _, in := range s.installations {
		if in.mayNeedOtherAPIs() {
			if withAPIs := installed.Tell(in.origin.Cluster, in.name); withAPIs != nil {
				in.origin.Cluster = withAPIs
			}
			if withAPIs := s.provided.Tell(in.after.Cluster, in.name); withAPIs != nil {
				in.after.Cluster = withAPIs
				r.render(in)
			}
		}
		r.findRefresh(in)
	}
}

// findRefresh marks as a refresh a change that comes from the cluster's Kubernetes or APIs alone. The agent applies
// only what such a change adds.
func (r *reviewer) findRefresh(in *installation) {
	if in.plan == nil || len(in.plan.Hops) != 1 || in.plan.Hops[0].Kind != plan.Change || in.origin.Cluster == nil {
		return
	}
	p := in.after
	was := in.origin.Cluster
	if was.KubernetesVersion == p.Cluster.KubernetesVersion && slices.Equal(was.APIVersions, p.Cluster.APIVersions) {
		return
	}
	p.Cluster = new(*p.Cluster)
	p.Cluster.KubernetesVersion = was.KubernetesVersion
	p.Cluster.APIVersions = was.APIVersions
	if same, err := r.cache.Render(p, releaseOf(p, p.From)); err == nil && same.Inputs == p.Installed.Inputs {
		hop := &in.plan.Hops[0]
		hop.Kind = plan.Refresh
		hop.Reason = "the cluster's Kubernetes or its APIs change, so its chart adds to it"
	}
}

// index works out once what each installation asks about the others.
func (s *site) index() {
	s.turns = plan.NewTurns(s.members())
	s.owners = map[object.ID][]string{}
	s.kinds = map[schema.GroupKind]bool{}
	for _, in := range s.installations {
		for _, release := range in.releases() {
			s.provided.Add(in.name, release)
			for kind := range plan.StageOf(release).Serves {
				s.kinds[kind] = true
			}
		}
		last := in.after.Installed
		if in.plan != nil {
			last = in.plan.Final
		}
		for id := range plan.IDs(last) {
			s.owners[id] = append(s.owners[id], in.name)
		}
	}
}

// newOwner returns the other installation that has an object after the change, or "".
func (s *site) newOwner(in *installation, id object.ID) string {
	for _, name := range s.owners[id] {
		if name != in.name {
			return name
		}
	}
	return ""
}
