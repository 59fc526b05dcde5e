package rules

import (
	"cmp"
	"slices"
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
	// Wanted is set if the installation's own target has the object, which a hop that is undone had taken over.
	Wanted bool
	// Uninstall is set if the whole product leaves. Data is then deleted after an approval, unless it is of one of
	// Kubernetes' own kinds.
	Uninstall bool
	// States has the object as it was rendered and, if it is known, the live object.
	States []*unstructured.Unstructured
	// Holdings is empty for an object that is gone.
	Holdings Holdings
	// Key is set for a generated Secret of a product that has data. The data may be of no use without it.
	Key bool
	// KeptForData is the reason of an earlier fate that had ForData.
	KeptForData string
	// Controller names an object that has taken this one over.
	Controller string
}

// Fate is what becomes of an object that has left its release. The zero Fate is deletion.
type Fate struct {
	// Kept says why the object stays for good.
	Kept string
	// Until is CEL that must hold before the object is deleted.
	Until string
	// Doubt says why the object stays for now, even if Until holds.
	Doubt string
	// ForData is set if the object is kept because of data. That is decided once, as only a commit may delete it later.
	ForData bool
	// LetGo is set if the object is no longer the installation's.
	LetGo bool
	// Takes has the data that is deleted with an object that is not kept.
	Takes []object.ID
}

// Certain reports whether the object is deleted, with no condition.
func (f Fate) Certain() bool { return f.Kept == "" && f.Until == "" && f.Doubt == "" }

// FateOf is the one answer to "will this object be pruned?". If there is no rule, data is kept, and so is an object with a
// protection on any of its states.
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
		if fate = l.protected(); fate.Kept != "" {
			return fate
		}
	case rule != PruneAlways:
		fate.Until = rule
	}
	if l.Controller != "" && rule != PruneAlways {
		return Fate{Kept: "it now belongs to " + l.Controller, LetGo: true}
	}
	fate.Takes = l.takes(rule)
	switch {
	case l.MaybeOwner != "":
		fate.Doubt = "the target of " + l.MaybeOwner + " cannot be rendered, and may have it"
	case l.Wanted:
		fate.Doubt = "the release that git asks for has it"
	case l.Holdings.Unknown != "" && rule == "" && !l.Uninstall:
		fate.Doubt = l.Holdings.Describe(object.IDOf(l.States[0]))
	}
	return fate
}

// protected returns the fate of an object that has no rule, or the zero Fate if nothing protects it.
func (l Leaving) protected() Fate {
	for _, u := range l.States {
		if reason := protection(u); reason != "" {
			return Fate{Kept: reason}
		}
	}
	switch {
	case l.KeptForData != "":
		return Fate{Kept: l.KeptForData, ForData: true}
	case l.Key:
		return Fate{Kept: "a chart generated it, and the product's data may need it", ForData: true}
	case len(l.Holdings.Takes) > 0 && !l.Uninstall:
		return Fate{Kept: l.Holdings.Describe(object.IDOf(l.States[0])), ForData: true}
	}
	return Fate{}
}

// takes returns the data that is deleted with the object. A StatefulSet's claims are detached from it first, except under
// prune: always.
func (l Leaving) takes(rule string) []object.ID {
	if len(l.States) == 0 {
		return nil
	}
	latest := l.States[len(l.States)-1]
	id := object.IDOf(latest)
	if rule == PruneAlways && object.DeletesClaimsWhen(latest, "whenDeleted") {
		return slices.Concat(l.Holdings.Takes, l.Holdings.Claims)
	}
	return l.Holdings.AtStake(id)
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
