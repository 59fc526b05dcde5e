package lint

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

func (l *linter) checkProduct(ctx context.Context, name string) {
	product, err := l.repository.Product(name)
	l.addError(Error, "file", catalog.Place{}, err)
	if err != nil {
		return
	}
	cluster, entry := catalog.DefaultCluster(name)
	planner := &plan.Planner{Context: ctx, Repository: l.repository, Cluster: cluster, Entry: entry}
	l.report.Releases += len(product.Releases)
	for _, release := range product.Releases {
		if ctx.Err() != nil {
			return
		}
		l.checkRenders(planner, release)
		l.checkPrerelease(release)
		eachAction(release, l.checkPatch)
		l.checkRequired(release)
		l.checkSchemaName(release)
		l.checkForcedStop(release)
	}
	l.checkStops(product)
	l.checkChannels(product)
	// The stops that CRDs force show only in releases that render, and rendering may need a cluster's values.
	if users := l.users[name]; len(users) > 0 && needsValues(planner, product) {
		planner = &plan.Planner{Context: ctx, Repository: l.repository, Cluster: users[0].cluster, Entry: users[0].entry}
	}
	l.checkPaths(ctx, planner, product)
}

func needsValues(planner *plan.Planner, product *catalog.Product) bool {
	return slices.ContainsFunc(product.Releases, func(r *catalog.Release) bool {
		_, err := planner.Render(r)
		return err != nil
	})
}

// valueWanted matches a fault that a cluster's values may fix.
var valueWanted = regexp.MustCompile(
	`(?i)has no value|correct the values|\.Values|required|must be (set|provided|specified)|please (set|provide|specify)`,
)

// checkRenders passes a release that renders on its own, or with the entry of any cluster that runs its product.
func (l *linter) checkRenders(planner *plan.Planner, release *catalog.Release) {
	rendered, err := planner.Render(release)
	if err == nil {
		l.checkRollouts(planner.Context, release, rendered)
		return
	}
	triedWithAllValues := false
	for _, u := range l.users[release.Product.Name] {
		if _, err = l.cache.RenderInCluster(
			plan.Planner{Context: planner.Context, Repository: l.repository, Cluster: u.cluster, Entry: u.entry},
			release,
		); err == nil {
			return
		}
		triedWithAllValues = triedWithAllValues || !u.entry.HasUnknownValues()
		if !valueWanted.MatchString(err.Error()) {
			break
		}
	}
	guess, guessed := errors.AsType[render.GuessError](err)
	for _, fault := range faults(err) {
		switch {
		case guessed && !guess.OfValues():
			fault.Remedy = "the release is not checked, as " + guess.Cause()
			l.addError(Warning, "render", catalog.Place{File: release.Dir}, fault)
		case guessed, !triedWithAllValues && valueWanted.MatchString(fault.Error()):
			fault.Remedy = "the release is not checked without it; give it under values, in release.yaml or a cluster file"
			l.addError(Warning, "values", catalog.Place{File: release.Dir}, fault)
		case release.Spec.Withdrawn != "":
			l.addError(Warning, "render", catalog.Place{File: release.Dir}, fault)
		default:
			l.addError(Error, "render", catalog.Place{File: release.Dir}, fault)
		}
	}
}

var numberWithoutDot = regexp.MustCompile(`(^|\.)([A-Za-z]+)-?(\d+)(\.|$)`)

func (l *linter) checkPrerelease(release *catalog.Release) {
	if suffix := release.Version.Prerelease(); numberWithoutDot.MatchString(suffix) {
		l.add(Warning, "prerelease", catalog.Place{File: release.Dir},
			fmt.Sprintf("SemVer orders %s as text, which puts 10 before 9",
				suffix), "name it "+numberWithoutDot.ReplaceAllString(suffix, "$1$2.$3$4"))
	}
}

func (l *linter) checkPatch(a api.Action, at catalog.Place) {
	if a.Patch != nil && !plan.Repeatable(a.Patch) {
		l.add(Warning, "patch", at, fmt.Sprintf("the patch %s cannot safely run twice, so after a crash it may wait for retry", a.Name),
			"use merge, or only replace and add on named fields, and do not read .Object")
	}
}

// eachAction visits a release's own actions, and the actions of its rollouts.
func eachAction(release *catalog.Release, visit func(api.Action, catalog.Place)) {
	inRollout := func(rollout *api.Rollout, at catalog.Place) {
		if rollout != nil {
			for _, a := range slices.Concat(rollout.BeforeEach, rollout.AfterEach) {
				visit(a, at)
			}
		}
	}
	for _, a := range release.Spec.Actions {
		visit(a, release.Place("actions."+a.Name))
		inRollout(a.Rollout, release.Place("actions."+a.Name))
	}
	for _, c := range release.Spec.Components {
		inRollout(c.Rollout, release.Place("components."+c.Name))
	}
}
