package lint

import (
	"cmp"
	"fmt"
	"slices"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// checkOwnActions checks the actions that a cluster's entry adds.
func (l *linter) checkOwnActions(entry *catalog.Entry, product *catalog.Product) {
	if len(entry.Spec.Actions) == 0 {
		return
	}
	var components []string
	for _, release := range product.Releases {
		for _, c := range entry.Extend(release).Spec.Components {
			components = append(components, c.Name)
		}
	}
	components = slices.Compact(slices.Sorted(slices.Values(components)))
	for _, a := range entry.Spec.Actions {
		at := entry.Place("actions." + a.Name)
		if name := cmp.Or(a.Before, a.After); name != "" && !slices.Contains(components, name) {
			l.unmatched(at, catalog.Suggest(name, components),
				"the cluster's action %s names the component %s, which no release has", a.Name, name)
		}
		l.checkPatch(a, at)
	}
}

// checkServices finds the settings that a release needs and its cluster file lacks. The release would wait for them
// forever.
func (l *linter) checkServices(cluster *catalog.Cluster, entry *catalog.Entry, release *catalog.Release, rendered *render.Release) {
	encrypted := func(c render.Component) bool { return len(c.Memo.Encrypted) > 0 }
	readsEncrypted := len(entry.Encrypted()) > 0 || slices.ContainsFunc(rendered.Components, encrypted)
	if cluster.Decryption == nil && readsEncrypted {
		l.add(Warning, "decryption", entry.Place("valuesFiles"),
			entry.Name+" reads encrypted files, and the cluster file names no keys for an agent",
			"add decryption: {secret: sops-keys}")
	}
	if cluster.Prometheus != nil {
		return
	}
	needs := func(what, name string, own []string, part any, at catalog.Place) {
		if slices.Contains(own, name) {
			what = "cluster's " + what
		}
		if plan.Mentions(part, "promql(") {
			l.add(Warning, "prometheus", at,
				fmt.Sprintf("the %s %s uses promql, and %s names no Prometheus, so it never passes", what, name, cluster.File),
				"add prometheus: {url: URL} to the cluster file")
		}
	}
	for _, c := range release.Spec.Checks {
		needs("check", c.Name, release.FromCluster.Checks, c.Expect, release.Place("checks."+c.Name))
	}
	eachAction(release, func(a api.Action, at catalog.Place) {
		needs("action", a.Name, release.FromCluster.Actions, []any{a.Verify, a.Wait, a.Create}, at)
	})
}
