package lint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

func (l *linter) checkCluster(ctx context.Context, name string) {
	cluster, err := l.repository.Cluster(name)
	l.addError(Error, "file", catalog.Place{}, err)
	if err != nil || ctx.Err() != nil {
		return
	}
	if cluster.Blank {
		l.add(Warning, "empty", catalog.Place{File: cluster.File}, "the file lists no products",
			"add products: {NAME: {version: VERSION}}, or products: {} if the cluster runs none")
	}
	var members []plan.Member
	var checked []*catalog.Entry
	complete := true
	for _, entry := range cluster.Entries {
		l.installations[entry.Name] = true
		if entry.Spec.Absent && entry.Err == nil {
			continue
		}
		planner := plan.Planner{Context: ctx, Repository: l.repository, Cluster: cluster, Entry: entry}
		target, err := planner.Target(version.Version{})
		if err == nil {
			declared := &render.Release{Scope: render.Scope{Version: target.Version}, Requires: target.Release.Spec.Requires}
			if len(cluster.Entries) > 1 && len(l.Products) == 0 { // For the APIs that it serves and uses.
				rendered, _ := l.cache.Render(planner, target.Release)
				declared = cmp.Or(rendered, declared)
			}
			members = append(members, plan.Member{
				Name: entry.Name, Product: entry.Spec.Product, Stages: []plan.Stage{{}, plan.StageOf(declared)},
			})
		}
		complete = complete && err == nil
		if len(l.Products) > 0 && !slices.Contains(l.Products, entry.Spec.Product) {
			continue
		}
		l.addError(Error, "file", entry.Place("version"), err)
		if err == nil {
			l.checkEntry(planner, target.Release)
			checked = append(checked, entry)
		}
	}
	turns := plan.NewTurns(members)
	for _, entry := range checked {
		if complete {
			_, err := turns.Turn(entry.Name)
			l.addError(Error, "requires", entry.Place("version"), err)
		}
	}
}

func (l *linter) checkEntry(planner plan.Planner, release *catalog.Release) {
	cluster := planner.Cluster
	entry := planner.Entry
	at := entry.Place("version")
	l.users[entry.Spec.Product] = append(l.users[entry.Spec.Product], user{cluster, entry})
	if release.Spec.Withdrawn != "" {
		l.add(
			Warning,
			"withdrawn",
			at,
			fmt.Sprintf("%s %s is withdrawn: %s", entry.Name, release.Version, catalog.OneLine(release.Spec.Withdrawn)),
			"choose another version; no cluster can come to this one",
		)
	}
	if adopted, _ := version.Parse(entry.Spec.Adopt); !adopted.IsZero() && release.Product.Release(adopted) == nil {
		l.add(Warning, "adopt", entry.Place("adopt"), fmt.Sprintf("the catalog lacks %s, which adopt names", adopted),
			"add that release, or remove adopt once it is done")
	}
	for file, form := range entry.Forms() {
		if form == catalog.Blank {
			l.add(Warning, "empty", catalog.Place{File: file}, "the values file is empty, which blocks a cluster in which it held values",
				"restore it, or write {} in it to say that there are no values")
		}
	}
	l.checkApproved(entry, release.Product)
	l.checkOwnActions(entry, release.Product)
	rendered, err := l.cache.RenderInCluster(planner, release)
	guess, isGuess := errors.AsType[render.GuessError](err)
	if isGuess && !guess.OfValues() {
		l.add(Warning, "render", at, entry.Name+" is not checked, as "+guess.Cause()+"\n"+faults(err)[0].Error(), guess.Remedy())
		return
	}
	if isGuess {
		field := "valuesFrom"
		if len(entry.Spec.ValuesFrom) == 0 {
			field = "valuesFiles"
		}
		l.add(Warning, "values", entry.Place(field),
			entry.Name+" does not render without its "+field+", so it is not checked\n"+faults(err)[0].Error(),
			"give those values a placeholder under values")
		return
	}
	l.addError(Error, "render", at, err)
	if err != nil {
		l.add(Error, "render", at, fmt.Sprintf("%s %s does not render with this entry", entry.Name, release.Version),
			"correct the release, or the entry's values")
		return
	}
	l.checkServices(cluster, entry, entry.Extend(release), rendered)
	l.checkHops(planner, release)
	l.checkRollouts(planner.Context, entry.Extend(release), rendered)
	l.checkUnits(entry, release.Product, rendered)
	l.checkOverlay(entry, rendered)
	l.checkVariables(cluster, entry, rendered)
	if cluster.KubernetesVersion != "" {
		rendered.Requires.Hopwise = "" // The agent may have another version than this program.
		l.addError(Error, "requires", at, plan.CheckPlatform(rendered, cluster.KubernetesVersion, version.Version{}))
	}
}
