package lint

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/plan/route"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// checkHops finds the releases that an entry must pass through, and does not render with. They are on its way to the
// newest release, or on the way to its target from an older release that it does render with. Entries that set the same
// keys are checked once, as a fleet has many.
func (l *linter) checkHops(planner plan.Planner, target *catalog.Release) {
	entry := planner.Entry
	product := target.Product
	kind := object.DigestOf([]any{target.Dir, keysOf(entry.Values(target, nil)), entry.Spec.ValuesFor, entry.Spec.Patches})
	if l.checkedHops[kind] || len(product.Releases) == 0 {
		return
	}
	l.checkedHops[kind] = true
	newest, _, err := product.Resolve("latest")
	if err != nil || newest.Version.Compare(target.Version) < 0 {
		newest = target
	}
	mayBeRunning := false
	for _, release := range slices.Concat(pathBetween(product.Releases[0], target), pathBetween(target, newest)[1:]) {
		_, err := l.cache.RenderInCluster(planner, release)
		_, mayWorkInCluster := errors.AsType[render.GuessError](err)
		if err != nil && mayBeRunning && !mayWorkInCluster {
			l.add(Warning, "hop", entry.Place("version"),
				fmt.Sprintf("%s %s does not render with this entry, so no path gets past it\n%s",
					entry.Name, release.Version, faults(err)[0]),
				"correct the release, or give the entry valuesFor it")
		}
		mayBeRunning = mayBeRunning || err == nil
	}
}

// pathBetween returns the start and the hops, by the declared rules. With no path, it returns only the two ends.
func pathBetween(from, to *catalog.Release) []*catalog.Release {
	if from.Version.Compare(to.Version) >= 0 {
		return []*catalog.Release{to}
	}
	hops, err := route.Find(route.Request{Product: to.Product, From: from.Version, To: to})
	if err != nil { // Another check reports that.
		return []*catalog.Release{from, to}
	}
	releases := []*catalog.Release{from}
	for _, hop := range hops {
		releases = append(releases, hop.Release)
	}
	return releases
}

// keysOf returns the keys of some values, at every depth.
func keysOf(values map[string]any) (keys []string) {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		inner, _ := values[key].(map[string]any)
		keys = append(keys, fmt.Sprint(key, keysOf(inner)))
	}
	return keys
}

// checkRollouts picks each component's units, as an upgrade would.
func (l *linter) checkRollouts(ctx context.Context, release *catalog.Release, rendered *render.Release) {
	hop := plan.Hop{Kind: plan.Upgrade, From: release.Version, To: release.Version, Release: rendered}
	for _, c := range rendered.Components {
		if err := hop.CheckUnits(ctx, c); err != nil {
			l.add(Error, "rollout", release.Place("components."+c.Name), "the units of "+c.Name+" cannot be picked: "+err.Error(),
				"correct where, which sees only the rendered object and the values")
		}
	}
}
