// Package preflight refuses, before the first write, what can be known to fail.
package preflight

import (
	"context"
	"errors"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// Facts are what a path is checked against.
type Facts struct {
	Served *cluster.Served
	// Hopwise is this program's version.
	Hopwise version.Version
	// Others returns the releases that other installations are going to. It may have to wait for their plans.
	Others func() []*render.Release
}

// Path checks every hop: that it renders, that its kinds exist or are defined
// on the way, and that it suits this Kubernetes and this Hopwise. It returns a
// kind that the first hop needs and that only another installation will define, if there is such a kind.
func Path(ctx context.Context, hops []plan.Hop, facts Facts) (awaited string, err error) {
	var errs []error
	defined := kinds{}
	for i, hop := range hops {
		if hop.Err != nil {
			errs = append(errs, hop.Err)
		}
		if hop.Err != nil || hop.Kind == plan.Uninstall {
			continue
		}
		created, err := renderActions(ctx, hop)
		errs = append(errs, plan.CheckPlatform(hop.Release, facts.Served.Version, facts.Hopwise), plan.CheckOrder(hop.Release), err)
		missing, err := missingKinds(ctx, hop, created, facts.Served, defined)
		if len(missing) > 0 {
			elsewhere := kinds{}
			for _, release := range facts.Others() {
				elsewhere.define(release.Objects())
			}
			for kind := range missing {
				if served, _ := elsewhere.serves(kind); served {
					delete(missing, kind)
					if i == 0 {
						awaited = max(awaited, describe(kind))
					}
				}
			}
		}
		errs = append(errs, err, unserved(hop, missing))
	}
	return awaited, distinct(errs)
}

func distinct(errs []error) error {
	seen := map[string]bool{}
	return errors.Join(slices.DeleteFunc(errs, func(err error) bool {
		if err == nil || seen[err.Error()] {
			return true
		}
		seen[err.Error()] = true
		return false
	})...)
}

// renderActions fills in the templates that need no live object, and returns the objects of the create actions.
func renderActions(ctx context.Context, hop plan.Hop) (created []*object.Object, err error) {
	steps, err := hop.Steps(ctx)
	errs := []error{err}
	for _, s := range steps {
		for _, a := range s.Actions() {
			own := a
			own.Rollout = nil
			if plan.Mentions([]any{own, hop.Release.Jobs[catalog.FileOf(a)]}, ".Unit") {
				continue
			}
			moment := render.Moment{From: s.From}
			if !plan.Mentions(a.Patch, ".Object") {
				moment.Object = map[string]any{}
			}
			filled, err := hop.Release.Fill(ctx, a, moment)
			var objects []*object.Object
			if err == nil && catalog.FileOf(filled) != "" {
				objects, err = hop.Release.File(ctx, filled, render.Moment{From: s.From})
			}
			errs = append(errs, err)
			if a.Create != nil {
				created = append(created, objects...)
			}
		}
	}
	return created, errors.Join(errs...)
}
