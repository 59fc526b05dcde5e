package peers

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/engine/decide"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// Others is one installation's way to ask about the other installations, under one commit.
type Others struct {
	registry *Registry
	self     string
	wanted   *decide.Wanted
	// waitForAll is set to wait for the slow plans of unrelated installations too.
	waitForAll bool
}

// Others returns the named installation's view of the other installations. wanted is nil if there is no commit.
func (r *Registry) Others(self string, wanted *decide.Wanted) Others {
	return Others{registry: r, self: self, wanted: wanted}
}

// Patiently returns a way to ask that waits for every slow plan, and not only for the plans of related installations.
func (o Others) Patiently() Others {
	o.waitForAll = true
	return o
}

// Named returns the other installation that an inventory annotation names, or "".
func (o Others) Named(inventory string) string {
	name, here := strings.CutPrefix(inventory, o.registry.namespace+"/")
	o.registry.mu.Lock()
	defer o.registry.mu.Unlock()
	m := o.registry.members[name]
	hasPosition := m != nil && m.position != (record.Position{})
	if here && name != o.self && hasPosition {
		return name
	}
	return ""
}

// Release returns the release that an installation has or is going to, or nil.
func (o Others) Release(name string) *render.Release {
	o.registry.mu.Lock()
	defer o.registry.mu.Unlock()
	return cmp.Or(o.registry.members[name], &member{}).position.End()
}

// Positions returns where the other installations are now.
func (o Others) Positions() (positions []record.Position) {
	o.registry.mu.Lock()
	defer o.registry.mu.Unlock()
	for name, m := range o.registry.members {
		if name != o.self {
			positions = append(positions, m.position)
		}
	}
	return positions
}

// Listing is a CRD as another installation's release has it.
type Listing struct {
	Installation string
	CRD          *object.Object
}

// CRDs returns the CRDs of the releases that the other installations have, or are in a hop to.
func (o Others) CRDs() map[object.ID][]Listing {
	o.registry.mu.Lock()
	defer o.registry.mu.Unlock()
	listings := map[object.ID][]Listing{}
	for _, name := range slices.Sorted(maps.Keys(o.registry.members)) {
		position := o.registry.members[name].position
		for _, release := range []*render.Release{position.Installed, position.Target} {
			if release == nil || name == o.self {
				continue
			}
			for _, listed := range release.Objects() {
				if listed.ID.GroupKind() == object.CRD {
					listings[listed.ID] = append(listings[listed.ID], Listing{name, listed})
				}
			}
		}
	}
	return listings
}

// Wants reports whether an installation keeps an object, or may keep it. If there is no commit, any installation may
// keep it.
func (o Others) Wants(ctx context.Context, name string, id object.ID) bool {
	if o.wanted == nil {
		return true
	}
	o.registry.mu.Lock()
	result := o.registry.startPlanning(name, o.wanted, false)
	o.registry.mu.Unlock()
	wants, known := o.registry.await(ctx, result, func() bool { return true }).wants(id)
	return wants || !known
}

// ClusterFiles returns the names of the cluster files that the records follow, sorted.
func (o Others) ClusterFiles() []string {
	o.registry.mu.Lock()
	defer o.registry.mu.Unlock()
	var names []string
	for _, m := range o.registry.members {
		if name := m.position.Cluster; name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Snapshot has the PlanResult of every installation, including the installation that asks, with the positions of one
// moment.
type Snapshot struct {
	others Others
	peers  []peer
	moves  int
}

type peer struct {
	name string
	*PlanResult
}

// Snapshot takes a snapshot of all installations. It starts any planning that is missing, and waits for the plans.
func (o Others) Snapshot(ctx context.Context) *Snapshot {
	o.registry.mu.Lock()
	s := &Snapshot{others: o, moves: o.registry.moves}
	for _, name := range slices.Sorted(maps.Keys(o.registry.members)) {
		s.peers = append(s.peers, peer{name, o.registry.startPlanning(name, o.wanted, false)})
	}
	o.registry.mu.Unlock()
	for i, p := range s.peers {
		s.peers[i].PlanResult = o.registry.await(ctx, p.PlanResult, func() bool { return o.waitForAll || s.related(p) })
	}
	return s
}

// Claim sets the installation's position, unless any installation has moved since the snapshot was taken.
func (s *Snapshot) Claim(position record.Position) bool {
	registry := s.others.registry
	registry.mu.Lock()
	defer registry.mu.Unlock()
	if registry.moves != s.moves {
		return false
	}
	registry.setPosition(s.others.self, position)
	return true
}

// followsPlan reports whether a peer will follow its plan in this run.
func (s *Snapshot) followsPlan(p peer) bool {
	return s.others.wanted.Selects(p.name) && !p.Position.Unknown && p.Plan != nil && p.Plan.Err() == nil
}

// Coming returns the releases that the other installations are going to.
func (s *Snapshot) Coming() []*render.Release {
	var releases []*render.Release
	for _, p := range s.peers {
		if p.name == s.others.self {
			continue
		}
		if p.Position.Target != nil {
			releases = append(releases, p.Position.Target)
		}
		if s.followsPlan(p) {
			for _, hop := range p.Plan.Hops {
				releases = append(releases, hop.Release)
			}
		}
	}
	return releases
}

// Final returns the release that another installation will end at in this run. Known is false if it will not follow a plan.
// The release is nil after an uninstall.
func (s *Snapshot) Final(name string) (release *render.Release, known bool) {
	for _, p := range s.peers {
		if p.name == name && s.followsPlan(p) {
			return p.Plan.Final, true
		}
	}
	return nil, false
}

// NewOwner returns, as sure, the other installation whose target has an object. If there is none, it returns, as maybe,
// an installation whose target cannot be known.
func (s *Snapshot) NewOwner(id object.ID) (sure, maybe string) {
	for _, p := range s.peers {
		switch wants, known := p.wants(id); {
		case p.name == s.others.self:
		case wants:
			return p.name, ""
		case !known:
			maybe = p.name
		}
	}
	return "", maybe
}

// OwnTargetHas reports whether the target of the installation that asks has an object, or may have it.
func (s *Snapshot) OwnTargetHas(id object.ID) bool {
	return slices.ContainsFunc(s.peers, func(p peer) bool {
		wants, known := p.wants(id)
		return p.name == s.others.self && (wants || !known)
	})
}
