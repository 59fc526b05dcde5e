package review

import (
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/plan/route"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// members returns the cluster's installations, each with the stages that it goes through beside the others.
func (s *site) members() (members []plan.Member) {
	for _, in := range s.installations {
		m := plan.Member{Name: in.name, Product: in.product, Stages: []plan.Stage{plan.StageOf(in.after.Installed)}}
		if !in.rendered {
			m.Stages = in.declaredStages()
		} else if in.plan != nil && in.plan.Err() == nil {
			m.AddPlan(in.plan)
		}
		m.Stages[0].Version = in.after.From
		members = append(members, m)
	}
	return members
}

// declaredStages works out the stages from the catalog alone, for an installation that is not rendered.
func (in *installation) declaredStages() []plan.Stage {
	stages := []plan.Stage{declared(in.running)}
	from := in.after.From
	if in.after.Entry == nil {
		return stages
	}
	if in.after.Entry.Spec.Absent && !from.IsZero() {
		return append(stages, plan.Stage{})
	}
	target, err := in.after.Target(version.Version{})
	if err != nil || in.after.Entry.Spec.Absent {
		return stages
	}
	if target.Floating && target.Version.Compare(from) < 0 {
		return stages
	}
	hops, _ := route.Find(route.Request{Product: target.Release.Product, From: from, To: target.Release}) // With no path, it stays.
	for _, hop := range hops {
		stages = append(stages, declared(hop.Release))
	}
	return stages
}

func declared(release *catalog.Release) plan.Stage {
	if release == nil {
		return plan.Stage{}
	}
	return plan.StageOf(&render.Release{Scope: render.Scope{Version: release.Version}, Requires: release.Spec.Requires})
}
