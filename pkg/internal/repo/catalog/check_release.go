package catalog

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/expr"
)

// maxReleaseName is Helm's limit.
const maxReleaseName = 53

func (f field) checkRelease(r *Release) {
	f.key("upgradeFrom").checkOptionalRange(r.Spec.UpgradeFrom)
	f.key("downgradeTo").checkDowngradeTo(r.Spec.DowngradeTo)
	f.key("requires").checkRequires(r.Spec.Requires)
	f.key("extraImages").checkExtraImages(r)
	f.key("supports").key("kubernetes").checkOptionalRange(r.Spec.Supports.Kubernetes)
	f.key("checks").checkChecks(r.Spec.Checks)
	f.key("rules").checkRules(r.Spec.Rules)
	f.key("settle").checkDuration(string(r.Spec.Settle))
	components := map[string]Place{}
	for i, c := range r.Spec.Components {
		at := f.key("components").item(i)
		at.checkUnique(c.Name, components)
		at.checkComponent(c, r.Dir)
	}
	actions := map[string]Place{}
	for i, a := range r.Spec.Actions {
		at := f.key("actions").item(i)
		at.checkUnique(a.Name, actions)
		at.checkAction(a, site{dir: r.Dir, absent: []string{"object", "unit"}})
		if !f.report.unread[f.node.get("components")] {
			at.key("before").checkComponentName(a.Before, r)
			at.key("after").checkComponentName(a.After, r)
		}
	}
}

func (f field) checkRequires(r api.Requires) {
	f.key("kubernetes").checkOptionalRange(r.Kubernetes)
	f.key("hopwise").checkOptionalRange(r.Hopwise)
	for product, versions := range r.Products {
		at := f.key("products").key(product)
		at.parseRange(versions)
		at.name = "the product's name"
		at.checkName(product)
	}
}

func (f field) checkChecks(checks []api.Check) {
	names := map[string]Place{}
	for i, c := range checks {
		at := f.item(i)
		at.key("name").present(c.Name)
		at.checkUnique(c.Name, names)
		if at.key("expect").present(c.Expect) {
			at.key("expect").checkCEL(c.Expect, "object", "unit")
		}
	}
}

func (f field) checkComponent(c api.Component, dir string) {
	f.key("name").checkName(c.Name)
	f.key("path").resolvePath(dir, c.Path)
	f.key("timeout").checkDuration(string(c.Timeout))
	f.key("releaseName").checkReleaseName(c.ReleaseName)
	if c.Rollout != nil {
		f.key("rollout").checkRollout(*c.Rollout, dir)
	}
}

func (f field) checkReleaseName(name string) {
	if name == "" {
		return
	}
	if len(name) > maxReleaseName || len(validation.IsDNS1123Subdomain(name)) > 0 {
		f.fail("releaseName %s is not valid in Helm; "+
			"use up to %d lower-case letters, digits, dots and hyphens", quote(name), maxReleaseName)
	}
}

func (f field) checkComponentName(name string, r *Release) {
	if name == "" || !f.literal(name) {
		return
	}
	var known []string
	for _, c := range r.Spec.Components {
		known = append(known, c.Name)
	}
	if !slices.Contains(known, name) {
		f.fail("%s: %s has no component %s; %s", f.name, r.Version, quote(name), Suggest(name, known))
	}
}

// neverRecreated are the kinds whose deletion takes data with it.
var neverRecreated = []string{"CustomResourceDefinition", "Namespace", "PersistentVolumeClaim"}

func (f field) checkRules(rules []api.Rule) {
	names := map[string]Place{}
	for i, rule := range rules {
		f.item(i).checkUnique(rule.Name, names)
		f.item(i).checkRule(rule)
	}
}

func (f field) checkRule(r api.Rule) {
	f.key("select").checkSelector(r.Select)
	f.key("healthy").checkCEL(r.Healthy)
	f.key("failed").checkCEL(r.Failed)
	for name, condition := range map[string]string{"healthy": r.Healthy, "failed": r.Failed, "prune": r.Prune} {
		f.key(name).refuseQueries(condition)
	}
	for i, pointer := range r.Ignore {
		f.key("ignore").item(i).checkPointer(pointer)
	}
	if r.Prune != "" && r.Prune != "never" && r.Prune != "always" {
		if err := expr.Check(r.Prune); err != nil {
			message, _ := splitRemedy(err.Error())
			f.key("prune").fail("prune: %s; write never, always or a condition in CEL", message)
		}
	}
	if r.Recreate != nil && *r.Recreate && slices.Contains(neverRecreated, r.Select.Kind) {
		f.key("recreate").fail("a %s is never recreated, as its data would go with it; remove recreate", r.Select.Kind)
	}
	hasCondition := r.Healthy+r.Failed+r.Prune != ""
	hasSetting := r.Ignore != nil || r.Recreate != nil || r.DryRun != nil
	if !hasCondition && !hasSetting && r.Name == "" {
		f.fail("the rule does nothing; give it healthy, failed, ignore, recreate, prune or dryRun")
	}
}

func (f field) checkSelector(sel api.Selector) {
	for name, text := range map[string]*string{
		"apiVersion": &sel.APIVersion, "kind": &sel.Kind, "name": &sel.Name,
		"namespace": &sel.Namespace, "labels": &sel.Labels, "where": &sel.Where,
	} {
		if !f.key(name).checkableNow(*text) {
			*text = ""
		}
	}
	f.check(expr.CheckSelector(sel))
	f.key("where").refuseQueries(sel.Where)
}
