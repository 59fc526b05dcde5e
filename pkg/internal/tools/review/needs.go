package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"hopwise.dev/hopwise/pkg/internal/model/builtin"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/plan/render/chart"
	"hopwise.dev/hopwise/pkg/internal/tools/review/hazard"
)

func (o *outcome) kubernetes() string {
	return cmp.Or(o.site.after.KubernetesVersion, chart.DefaultKubernetesVersion)
}

// guess returns a line to add to a message that relies on the default version of Kubernetes, or "" if the cluster file
// has a version.
func (o *outcome) guess() string {
	if o.site.after.KubernetesVersion != "" {
		return ""
	}
	return "\nthe cluster file has no kubernetesVersion, so it is taken to be " + o.kubernetes()
}

func (o *outcome) checkRequires(release *render.Release) {
	known := *release
	if o.Hopwise.IsZero() {
		known.Requires.Hopwise = ""
	}
	if err := plan.CheckPlatform(&known, o.kubernetes(), o.Hopwise); err != nil && o.guess() == "" {
		o.flag(hazard.Refusal(hazard.Requires, "%v", err))
	} else if err != nil {
		known.Requires.Kubernetes = ""
		refused := plan.CheckPlatform(&known, "", o.Hopwise) != nil
		o.flag(hazard.Hazard{Kind: hazard.Requires, Message: err.Error() + o.guess(), Refused: refused})
	}
}

func (o *outcome) checkInstalled(ctx context.Context) {
	kubernetesChanges := o.site.before != nil && o.site.before.KubernetesVersion != o.site.after.KubernetesVersion
	if len(o.plan.Hops) == 0 && o.plan.Final != nil && kubernetesChanges {
		o.checkRequires(o.plan.Final)
		o.checkAPIs(ctx, plan.Hop{Release: o.plan.Final, Previous: o.plan.Final})
	}
}

// oldestKubernetes is the lowest minor version that a cluster with no kubernetesVersion is thought to have.
const oldestKubernetes = 30

// checkAPIs flags the APIs that a hop needs and the cluster lacks, each kind once. A kind that nothing here defines may
// come from elsewhere, so it is only a warning, and only when it is first used.
func (o *outcome) checkAPIs(ctx context.Context, hop plan.Hop) {
	seen := map[schema.GroupVersionKind]bool{}
	used := map[schema.GroupVersionKind]bool{}
	own := plan.StageOf(hop.Release).Serves
	for _, was := range byID(hop.Previous) {
		used[was.GVK()] = true
	}
	for _, obj := range withHooks(hop.Release) {
		kind := obj.GVK()
		if seen[kind] || o.policy(ctx, hop.Release, obj).NoDryRun {
			continue
		}
		seen[kind] = true
		versions, defined := own[kind.GroupKind()]
		if !defined {
			if o.site.serves(kind) {
				continue
			}
			defined = o.site.kinds[kind.GroupKind()]
		}
		what := fmt.Sprintf("%s needs %s %s", obj.ID, kind.GroupVersion(), kind.Kind)
		switch why, builtIn, sure := o.lacks(kind); {
		case why != "" && sure:
			o.flag(hazard.Refusal(hazard.MissingAPI, "%s (%s), and %s%s", what, obj.Source, why, o.guess()))
		case why != "":
			o.flag(hazard.Warning(hazard.Unknown, "%s (%s), and %s%s\n"+
				"to find out, set kubernetesVersion", what, obj.Source, why, o.guess()))
		case defined && !slices.Contains(versions, kind.Version):
			o.flag(hazard.Refusal(hazard.MissingAPI, "%s (%s), and its CRD does not serve that version", what, obj.Source))
		case builtIn || defined || used[kind]:
		case o.site.partial:
			o.flag(hazard.Warning(hazard.MissingAPI, "%s, which no product of this review defines\n"+
				"to look in the others, review them all", what))
		default:
			o.flag(hazard.Warning(hazard.MissingAPI, "%s, which no product of the cluster defines\n"+
				"if something else does, list it under apiVersions", what))
		}
	}
}

// lacks is builtin.Lacks for the cluster. sure is false if the answer relies on a guess at the version of Kubernetes.
func (o *outcome) lacks(kind schema.GroupVersionKind) (why string, builtIn, sure bool) {
	kubernetes, _ := version.ParseKubernetes(o.kubernetes())
	why, builtIn = builtin.Lacks(kind, int(kubernetes.Minor()))
	earlier, _ := builtin.Lacks(kind, oldestKubernetes)
	return why, builtIn, o.guess() == "" || earlier != ""
}

// serves reports whether the cluster file lists an API, or a product defines it anywhere on its way.
func (s *site) serves(kind schema.GroupVersionKind) bool {
	api := kind.GroupVersion().String()
	return s.provided[api+"/"+kind.Kind] != nil || slices.Contains(s.after.APIVersions, api) ||
		slices.Contains(s.after.APIVersions, api+"/"+kind.Kind)
}

// checkOrder refuses a depends-on that cannot be followed.
func (o *outcome) checkOrder(release *render.Release) {
	var shape string
	for _, c := range release.Components {
		shape += plan.Digest(c.Objects)
	}
	if _, err := o.orders.Get(shape, func() (struct{}, error) { return struct{}{}, plan.CheckOrder(release) }); err != nil {
		o.flag(hazard.Refusal(hazard.Broken, "%v", err))
	}
}
