package review

import (
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/tools/review/hazard"
)

// describeSupport judges the target on the cluster's Kubernetes, if the change moves either of them.
func (o *outcome) describeSupport() {
	release := releaseOf(o.after, o.plan.To)
	kubernetes := kubernetesOf(o.site.after)
	if release == nil || kubernetes.IsZero() || !catalog.Range(release.Spec.Requires.Kubernetes).Contains(kubernetes) {
		return // A requirement that is not met has its own hazard.
	}
	before := kubernetesOf(o.site.before)
	kubernetesMoves := !before.IsZero() && !before.SameMinor(kubernetes)
	switch support := plan.SupportOf(release, kubernetes); {
	case support.Verdict == plan.Unsupported && (kubernetesMoves || before.IsZero() || o.plan.To != o.after.From):
		o.flag(hazard.Warning(hazard.Unsupported, "%s, and the cluster has %s\n"+
			"hopwise plan --kubernetes orders the upgrades of products and of Kubernetes", support.Reason, kubernetes))
	case support.Verdict == plan.Unknown && kubernetesMoves:
		o.remark("It is not known to work on Kubernetes %s: %s.", kubernetes, support.Reason)
	}
}

// kubernetesOf returns the version in a cluster's file, or zero.
func kubernetesOf(cluster *catalog.Cluster) (v version.Version) {
	if cluster != nil {
		v, _ = version.ParseKubernetes(cluster.KubernetesVersion)
	}
	return v
}
