package peers

import (
	"context"
	"fmt"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
	"hopwise.dev/hopwise/pkg/internal/plan/changeset"
)

// Renamed returns an error if a first install would take the objects of another installation, and so skip its hops. Both
// installations get the error.
func (s *Snapshot) Renamed(ctx context.Context) error {
	for _, fresh := range s.peers {
		if fresh.Position.Installed != nil || fresh.Plan == nil || fresh.Plan.Final == nil {
			continue
		}
		for _, old := range s.peers {
			involvesSelf := fresh.name == s.others.self || old.name == s.others.self
			if !involvesSelf || !fresh.skipsHopsOf(ctx, old) {
				continue
			}
			at := old.Position.Installed.Scope.Version
			refusal := problem.New(
				fmt.Errorf("%s would take over the objects of %s as a first install, and so could skip hops", fresh.name, old.name),
				problem.Edit(fmt.Sprintf("to rename it: drop %s from the cluster file, delete the Installation %s/%[1]s, and give %[3]s adopt: %s",
					old.name, s.others.registry.namespace, fresh.name, at)))
			if old.Position.Installed.Scope.Product != fresh.Plan.Product {
				refusal.Remedies = append(refusal.Remedies,
					problem.Edit(fmt.Sprintf("or install %s at %s, the version of its data, and change that once it is installed", fresh.name, at)))
			}
			return refusal
		}
	}
	return nil
}

// skipsHopsOf reports whether a first install would continue another installation, without knowing its version.
//
// Another product continues it if it takes its objects while it is uninstalled, or takes its data and has a release of
// its version. It may then do so only at that version.
func (p peer) skipsHopsOf(ctx context.Context, old peer) bool {
	installed := old.Position.Installed
	if installed == nil {
		return false
	}
	taken := slices.DeleteFunc(installed.Objects(), func(o *object.Object) bool {
		kept, known := old.wants(o.ID)
		givenUp := known && !kept
		return o.ID.Shared() || !p.Plan.Ends(o.ID) || !givenUp
	})
	if len(taken) == 0 || installed.Scope.Product == p.Plan.Product {
		return len(taken) > 0
	}
	taken = slices.DeleteFunc(taken, func(o *object.Object) bool { return o.ID.GroupKind() == object.CRD })
	if len(taken) == 0 || p.Plan.To.Equal(installed.Scope.Version) {
		return false
	}
	product, _ := p.Planner.Product()
	hasThatVersion := product != nil && product.Release(installed.Scope.Version) != nil
	isUninstalled := old.Planner != nil && old.Planner.Entry.Spec.Absent
	return isUninstalled || (hasThatVersion && changeset.HasData(ctx, taken))
}
