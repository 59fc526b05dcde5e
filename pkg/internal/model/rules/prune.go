package rules

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// Leaving is what is known of an object that has left its release.
type Leaving struct {
	// Rule is the object's prune rule in the release that the hop goes to. EarlierRule is its prune rule in the last
	// release that had the object.
	Rule, EarlierRule string
	// Hook is set if the release that the hop goes to has the object as a hook that stays.
	Hook bool
	// NewOwner is another installation whose target has the object.
	NewOwner string
	// MaybeOwner is another installation whose target cannot be known, and so may have the object.
	MaybeOwner string
	// States has the object as it was rendered and, if it is known, the live object.
	States []*unstructured.Unstructured
}

// Fate is what becomes of an object that has left its release. The zero Fate is deletion.
type Fate struct {
	// Kept says why the object stays for good.
	Kept string
	// Until is CEL that must hold before the object is deleted.
	Until string
	// Doubt says why the object stays for now, even if Until holds.
	Doubt string
}

// FateOf is the one answer to "will this object be pruned?". If there is no rule, a protection on any of the object's
// states keeps the object.
func FateOf(l Leaving) Fate {
	rule := cmp.Or(l.Rule, l.EarlierRule)
	var fate Fate
	switch {
	case l.NewOwner != "":
		return Fate{Kept: "it is handed over to " + l.NewOwner}
	case l.Hook:
		return Fate{Kept: "it is now a hook"}
	case rule == PruneNever:
		return Fate{Kept: "it has the rule prune: never"}
	case rule == "":
		for _, u := range l.States {
			if reason := protection(u); reason != "" {
				return Fate{Kept: reason}
			}
		}
	case rule != PruneAlways:
		fate.Until = rule
	}
	if l.MaybeOwner != "" {
		fate.Doubt = "the target of " + l.MaybeOwner + " cannot be rendered, and may have it"
	}
	return fate
}

// protections are the marks by which other tools are told not to delete an object.
var protections = []struct{ key, value string }{
	{"helm.sh/resource-policy", "keep"},
	{"kustomize.toolkit.fluxcd.io/prune", "disabled"},
	{"argocd.argoproj.io/sync-options", "Prune=false"},
	{"argocd.argoproj.io/sync-options", "Prune=confirm"},
	{"argocd.argoproj.io/sync-options", "Delete=false"},
	{"cli-utils.sigs.k8s.io/on-remove", "keep"},
	{"client.lifecycle.config.k8s.io/deletion", "detach"},
}

// protection says why an object is kept when it has no prune rule. It returns "" if the object is pruned.
func protection(u *unstructured.Unstructured) string {
	if object.IDOf(u).HoldsData() {
		return "it may hold data"
	}
	for _, marks := range []map[string]string{u.GetAnnotations(), u.GetLabels()} {
		for _, p := range protections {
			for value := range strings.SplitSeq(marks[p.key], ",") {
				if strings.EqualFold(strings.TrimSpace(value), p.value) {
					return "it has " + p.key + ": " + p.value
				}
			}
		}
	}
	return ""
}

// LargePrune reports whether deleting so many of a product's objects needs approval.
func LargePrune(deleted, total int) bool { return deleted > 10 && 2*deleted > total }
