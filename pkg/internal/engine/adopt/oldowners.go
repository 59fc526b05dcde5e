package adopt

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/kube/gitops"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// findOldOwners notes which of Flux's and Argo CD's objects have a hold on a release, and refuses those that have not stopped.
func (c Claim) findOldOwners(ctx context.Context, found *Found, release candidate, estate gitops.Estate) error {
	var taken []*unstructured.Unstructured
	for _, o := range release.Objects() {
		if u := release.current[o.ID]; u != nil && !o.ID.Shared() && c.owner(u) == "" {
			taken = append(taken, u)
		}
	}
	found.Strangers = shortList(estate.Strangers(taken))

	var writers, owners gitops.Estate
	for _, r := range estate {
		at := slices.IndexFunc(taken, r.Manages)
		if at < 0 {
			continue
		}
		writers = append(writers, r)
		owners = append(owners, estate.Ancestors(r)...)
		if reason := estate.NotStopped(r); reason != "" {
			cause := fmt.Errorf("%s still reconciles %s, and %s", r.ID, object.IDOf(taken[at]), reason)
			found.Reconciled = errors.Join(found.Reconciled, problem.New(cause, stopRemedies(estate, r)...))
		}
	}
	threats, err := estate.Threats(ctx, c.View.Applier.Observer, idsOf(release.Release), c.Desired.From(nil).Inputs())
	for _, threat := range threats {
		owners = append(owners, threat.By)
	}
	others := slices.Compact(slices.SortedFunc(slices.Values(owners.IDs()), object.ID.Compare))
	found.Adoption = found.WithOldOwners(record.OldOwners{Writers: writers.IDs(), Others: others})
	return err
}

func stopRemedies(estate gitops.Estate, r gitops.Reconciler) []problem.Remedy {
	purpose := "do not delete it yet; to stop it without a deletion"
	var remedies []problem.Remedy
	for _, command := range estate.Stop(r) {
		remedies = append(remedies, problem.Run(purpose, command))
		purpose = "and then"
	}
	// Its controller may be set to ignore the pause.
	if parent := estate.Parent(r); parent != nil && parent.GroupKind() == gitops.ApplicationSet && !parent.Active() {
		remedies = append(remedies, problem.Edit("if that is undone, make the same change in the template of "+parent.String()+
			", and set its syncPolicy.preserveResourcesOnDeletion"))
	}
	return remedies
}

func idsOf(release *render.Release) (ids []object.ID) {
	for _, o := range release.Objects() {
		ids = append(ids, o.ID)
	}
	return ids
}

// WatchOldOwners returns a warning for each way in which the tool that a release was adopted from could still harm it.
// It also reports whether any of the old owners is left. One that is gone is not forgotten before the others, as its
// parent may create it again.
func WatchOldOwners(
	ctx context.Context, client *cluster.Client, old record.OldOwners, release *render.Release, inputs []object.ID,
) (warnings []string, anyLeft bool, err error) {
	ids := slices.Compact(slices.SortedFunc(slices.Values(slices.Concat(old.Writers, old.Others)), object.ID.Compare))
	estate, err := gitops.Read(ctx, client, ids)
	if err != nil {
		return nil, true, err
	}
	own := sets.New(slices.DeleteFunc(idsOf(release), object.ID.Shared)...)
	for _, r := range estate {
		inventory := r.Inventory()
		wantsObjects := slices.Contains(old.Writers, r.ID) && (inventory == nil || own.HasAny(inventory...))
		if reason := estate.NotStopped(r); reason != "" && wantsObjects {
			var commands []string
			for _, command := range estate.Stop(r) {
				commands = append(commands, command.String())
			}
			warnings = append(warnings, fmt.Sprintf("%s is no longer stopped, and %s; do not delete it yet, and stop it again: %s",
				r.ID, reason, strings.Join(commands, " && ")))
		} else if wantsObjects && r.GroupKind() == gitops.Kustomization { // It often holds more, and so gets resumed.
			warnings = append(warnings, r.String()+" is suspended, and would take the objects back if it were resumed; "+
				"take them out of its files first, or remove it")
		}
	}
	threats, err := estate.Threats(ctx, client, idsOf(release), inputs)
	for _, threat := range threats {
		warnings = append(warnings, fmt.Sprintf("%s could still delete %s, which this product needs; to prevent that: %s",
			threat.By.ID, threat.Object, threat.Protect))
	}
	return warnings, len(estate) > 0, err
}
