package livecrd

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/version"

	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/parallel"
)

// The servers for which Update.IsValid is enough. Older ones have not been compared with the library's validation. From
// 1.36 on, a server can load webhooks and policies from files, which its API does not show.
var (
	oldestServer = version.MajorMinor(1, 33)
	newestServer = version.MajorMinor(1, 35)
)

var admissionKinds = []string{
	"ValidatingWebhookConfiguration", "MutatingWebhookConfiguration", "ValidatingAdmissionPolicy", "MutatingAdmissionPolicy",
}

// OnlyValidationJudges reports whether it is known that a server accepts each CRD that passes Update.IsValid: it runs
// the same validation, and none of its webhooks or admission policies matches CRDs.
func OnlyValidationJudges(ctx context.Context, client *cluster.Client) bool {
	served, err := client.Kinds.Served(ctx)
	if err != nil {
		return false
	}
	server, err := version.ParseMajorMinor(served.Version)
	if err != nil || server.LessThan(oldestServer) || server.GreaterThan(newestServer) {
		return false
	}
	matches, err := parallel.Map(ctx, len(admissionKinds), admissionKinds, func(ctx context.Context, name string) (bool, error) {
		kind := schema.GroupVersionKind{Group: "admissionregistration.k8s.io", Kind: name}
		if _, err := served.Mapping(kind); cluster.Absent(err) {
			return false, nil
		}
		all, err := client.All(ctx, kind, "", "")
		return slices.ContainsFunc(all, mayMatchCRDs), err
	})
	return err == nil && !slices.Contains(matches, true)
}

// mayMatchCRDs looks only at the groups in the rules of a policy or a webhook configuration. Nothing else can widen a match.
func mayMatchCRDs(u unstructured.Unstructured) bool {
	rules := object.Maps(u.Object, "spec", "matchConstraints", "resourceRules")
	for _, webhook := range object.Maps(u.Object, "webhooks") {
		rules = append(rules, object.Maps(webhook, "rules")...)
	}
	return slices.ContainsFunc(rules, func(rule map[string]any) bool {
		groups, _, _ := unstructured.NestedStringSlice(rule, "apiGroups")
		return slices.Contains(groups, "*") || slices.Contains(groups, object.CRD.Group)
	})
}
