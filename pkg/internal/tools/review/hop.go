package review

import (
	"cmp"
	"context"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/tools/review/hazard"
)

// A move is a hop that is being described. Its releases have no random values.
type move struct {
	*outcome
	plan.Hop
	out   HopChanges
	steps []plan.Step
	// actions are the actions that run, with their templates filled in.
	actions []api.Action
	// hooks are the hooks that run.
	hooks []render.Hook
}

func (o *outcome) describeHops(ctx context.Context) {
	for _, hop := range o.plan.Hops {
		m := move{outcome: o, Hop: hop, out: HopChanges{
			Version: cmp.Or(hop.To.String(), hop.From.String()), Reason: hop.Reason, Kind: hop.Kind, Notes: hop.Notes,
			Steps: []string{}, Added: []Object{}, Changed: []Object{}, Removed: []Object{}, Kept: []Object{},
		}}
		first := len(o.group.Hazards)
		m.describe(ctx)
		for i := first; i < len(o.group.Hazards); i++ {
			o.group.Hazards[i].Version = m.out.Version
		}
		if m.matters() {
			m.out.Images = tidyImages(m.out.Images)
			o.group.Hops = append(o.group.Hops, m.out)
		}
	}
	if len(o.group.Hops) > 0 {
		o.describeSteering()
		o.describeCalendar()
	} else if o.after.Installed != nil {
		// A new kubernetesVersion matters to what is installed, too.
		o.checkInstalled(ctx)
	}
	if o.touched() {
		for _, warning := range o.plan.Final.Warnings() {
			o.remark("%s.", o.secrets.Hide(warning))
		}
	}
}

// matters is false for a hop that only records new inputs.
func (m *move) matters() bool {
	objects := len(m.out.Added) + len(m.out.Changed) + len(m.out.Removed) + len(m.out.Kept) + len(m.out.Hooks)
	keepsVersion := m.Kind == plan.Change || m.Kind == plan.Refresh
	return !keepsVersion || objects+len(m.actions)+len(m.hooks) > 0
}

func (m *move) describe(ctx context.Context) {
	if m.Kind == plan.Uninstall {
		m.flag(hazard.Warning(hazard.Uninstall, "%s is uninstalled", m.name))
	}
	m.describeSkipped()
	if m.Release == nil {
		m.cannotRender(m.Err)
		return
	}
	if m.Kind != plan.Uninstall {
		m.checkRequires(m.Release)
		m.checkAPIs(ctx, m.Hop)
		m.checkOrder(m.Release)
	}
	m.describeUnused()
	m.Previous = m.cache.Steady(m.Previous)
	m.Release = m.cache.Steady(m.Release)
	m.describeSteps(ctx)
	if m.Previous == nil && m.Kind != plan.Install {
		m.flag(hazard.Warning(hazard.Unknown, "%s cannot be rendered, so the hop's objects are not compared\n"+
			"to see them, run hopwise diff against the cluster", m.From))
		m.describeWayBack()
		return
	}
	set := m.changeSet(ctx)
	if m.Kind != plan.Uninstall {
		m.describeWrites(ctx, set.Writes)
		m.describeRenamed()
		m.describeHooks()
	}
	m.describeRemovals(ctx, set.Departures)
	m.describeLosses(set.Losses)
	m.describeWayBack()
}

func byID(release *render.Release) map[object.ID]*object.Object {
	if release == nil {
		return indexOf(nil)
	}
	return indexOf(release.Objects())
}

func indexOf(objects []*object.Object) map[object.ID]*object.Object {
	index := map[object.ID]*object.Object{}
	for _, o := range objects {
		index[o.ID] = o
	}
	return index
}
