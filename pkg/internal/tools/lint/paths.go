package lint

import (
	"context"
	"fmt"
	"slices"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/route"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// checkPaths checks that each release has a path to the newest release. It starts from withdrawn releases too, since
// clusters may still be on them.
func (l *linter) checkPaths(ctx context.Context, planner *plan.Planner, product *catalog.Product) {
	newest, _, err := product.Resolve("latest")
	if err != nil {
		return
	}
	// next is the nearest release that is known to lead to the newest. If a release reaches next, the rest of the way
	// need not be searched.
	next := newest
	for _, release := range slices.Backward(product.Releases) {
		planner.From = release.Version
		if release.Version.Compare(newest.Version) >= 0 || ctx.Err() != nil {
			continue
		}
		_, err := planner.Path(next)
		if err != nil && next != newest {
			_, err = planner.Path(newest)
		}
		l.addError(Error, "path", release.Place("upgradeFrom"), err)
		if err == nil && release.Spec.Withdrawn == "" && !release.Version.IsPrerelease() {
			next = release
		}
	}
}

// checkStops reports the stops that no release can meet. Such a stop is an error only if a path between two releases
// has to pass it.
func (l *linter) checkStops(product *catalog.Product) {
	for _, stop := range product.Stops {
		has := func(test func(version.Version) bool, withdrawnToo bool) bool {
			return slices.ContainsFunc(product.Releases,
				func(r *catalog.Release) bool { return test(r.Version) && (withdrawnToo || r.Spec.Withdrawn == "") })
		}
		isBehindAll := !has(stop.Range.Above, true) && !has(stop.Range.Contains, true) // It is for older installations.
		isStillToFetch := product.Upstream != nil && !has(stop.Range.Below, true) && !has(stop.Range.Contains, true)
		if has(stop.Range.AsksFor, false) || isBehindAll || isStillToFetch {
			continue
		}
		severity := Warning
		if has(stop.Range.Above, true) && has(stop.Range.Below, false) {
			severity = Error
		}
		l.add(severity, "stop", stop.Place, fmt.Sprintf("no release can meet the stop %q, so no upgrade gets past it", stop.Range),
			"add a release in it that is not withdrawn, or remove the stop")
	}
}

// checkForcedStop finds a migration that forces a stop because the next release lacks it, unless the catalog declares
// that stop anyway.
func (l *linter) checkForcedStop(release *catalog.Release) {
	product := release.Product
	at, _ := slices.BinarySearchFunc(product.Releases, release.Version,
		func(r *catalog.Release, v version.Version) int { return r.Version.Compare(v) })
	older := product.Releases[:at]
	newer := product.Releases[at+1:]
	i := slices.IndexFunc(newer, func(r *catalog.Release) bool { return r.Spec.Withdrawn == "" && !r.Version.IsPrerelease() })
	if i < 0 || release.Version.IsPrerelease() {
		return
	}
	next := newer[i]
	takes := catalog.Range(next.Spec.UpgradeFrom)
	for _, a := range release.Spec.Actions {
		if !catalog.Migrates(a) {
			continue
		}
		runs := runsFrom(release.Spec.Actions, a.Name)
		carried := runsFrom(next.Spec.Actions, a.Name)
		lost := func(from *catalog.Release) bool {
			return takes.Contains(from.Version) && runs(from.Version) &&
				!carried(from.Version) && route.Declared(from.Version, next)
		}
		if i := slices.IndexFunc(older, lost); i >= 0 {
			l.add(Warning, "forced-stop", release.Place("actions."+a.Name),
				fmt.Sprintf("the action %s forces a stop: %s cannot go straight to %s, which lacks it",
					a.Name, older[i].Version, next.Version),
				fmt.Sprintf("copy it into %s with from: \"<%s\", or declare the stop in stops or upgradeFrom",
					next.Version, release.Version))
		}
	}
}

// runsFrom returns a test for the versions from which an upgrade runs the action of a name.
func runsFrom(actions []api.Action, name string) func(version.Version) bool {
	i := slices.IndexFunc(actions, func(a api.Action) bool { return a.Name == name })
	if i < 0 || !catalog.RunsOn(actions[i], catalog.Upgrade, version.Version{}) {
		return func(version.Version) bool { return false }
	}
	return catalog.Range(actions[i].From).Contains
}
