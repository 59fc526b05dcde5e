package adopt

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/kube/applier"
	"hopwise.dev/hopwise/pkg/internal/kube/live"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// writtenByHopwise reports whether an object, or the object that it is a copy of, got its content from Hopwise.
func writtenByHopwise(u *unstructured.Unstructured) bool {
	annotations := u.GetAnnotations()
	return u.GetLabels()[object.InstallationLabel] != "" &&
		annotations[object.OwnerAnnotation] != "" && annotations[object.AdoptedAnnotation] == ""
}

// lostInstallation returns the label and the inventory annotation of the installation whose record is gone. That
// installation may have had another name.
func (r candidate) lostInstallation() (name, inventory string) {
	for _, o := range r.Objects() {
		if u := r.current[o.ID]; u != nil && !o.ID.Shared() && writtenByHopwise(u) {
			return u.GetLabels()[object.InstallationLabel], u.GetAnnotations()[object.OwnerAnnotation]
		}
	}
	return "", ""
}

// keptKinds are the kinds of objects that a prune has most likely kept.
var keptKinds = []schema.GroupVersionKind{
	object.Claim.WithVersion("v1"), object.Volume.WithVersion("v1"), object.CRD.WithVersion("v1"), object.Secret.WithVersion("v1"),
}

// leftovers returns entries for the objects that the lost installation wrote, and that the release lacks. If a prune
// would keep an object, the Reason of its entry says why.
func (c Claim) leftovers(ctx context.Context, release candidate, beside *render.Release) ([]*record.Entry, error) {
	lost := *c.View.Applier
	like := release.Objects()
	lost.Installation, lost.Inventory = release.lostInstallation()
	if lost.Installation == "" || c.View.Others.Named(lost.Inventory) != "" {
		return nil, nil
	}
	if beside != nil {
		like = append(like, beside.Objects()...)
	}
	items, err := lost.Applied(ctx, like, slices.Concat(applier.CommonKinds, keptKinds)...)
	if err != nil {
		return nil, err
	}
	var entries []*record.Entry
	for _, item := range items {
		if id := object.IDOf(item.Unstructured); release.current[id] != nil || id.Shared() || item.GetDeletionTimestamp() != nil {
			continue
		}
		entry, err := c.leftover(ctx, release.Release, item)
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

// leftover returns the entry for one leftover object. The entry has only the object's metadata, as its content is never
// applied.
func (c Claim) leftover(ctx context.Context, release *render.Release, item *live.Item) (*record.Entry, error) {
	u := &unstructured.Unstructured{}
	u.SetGroupVersionKind(item.GroupVersionKind())
	u.SetNamespace(item.GetNamespace())
	u.SetName(item.GetName())
	u.SetLabels(item.GetLabels())
	o, err := object.New(u, "")
	if err != nil {
		return nil, err
	}
	policy, err := c.View.Policy(ctx, release, o)
	fate := rules.FateOf(rules.Leaving{Rule: policy.Prune, States: []*unstructured.Unstructured{item.Unstructured}})
	if fate.Until != "" {
		fate.Kept = "it is pruned only once " + fate.Until
	}
	return &record.Entry{Object: o, State: record.Adopting, UID: item.UID, Prune: policy.Prune, Reason: fate.Kept}, err
}

// alsoFits returns a later version that the objects do not contradict, and whose path from the claimed version runs a
// migration. The objects do not show whether a migration has run. It searches only after a lost record, since only then
// may Hopwise have taken that path before.
func (c Claim) alsoFits(ctx context.Context, release candidate, claimed *catalog.Release) (version.Version, error) {
	if name, _ := release.lostInstallation(); name == "" {
		return version.Version{}, nil
	}
	planner := c.Desired.From(release.Release)
	same := hashesOf(release.Release)
	for _, later := range claimed.Product.Releases {
		if later.Version.Compare(claimed.Version) <= 0 {
			continue
		}
		// A release that cannot be reached or rendered here is not what runs.
		if hops, err := planner.Path(later); err != nil || hops[len(hops)-1].Err != nil || !migrates(ctx, hops) {
			continue
		}
		other, err := c.loadCandidate(ctx, planner, later, release.Release)
		if err != nil {
			return version.Version{}, err
		}
		if compared, err := c.compare(ctx, other, same); compared.fits() || err != nil {
			return later.Version, err
		}
	}
	return version.Version{}, nil
}

func migrates(ctx context.Context, hops []plan.Hop) bool {
	writes := func(a api.Action) bool { return plan.Step{Action: a}.Writes() }
	return slices.ContainsFunc(hops, func(hop plan.Hop) bool {
		steps, _ := hop.Steps(ctx) // A hop whose steps cannot be worked out was never taken.
		return slices.ContainsFunc(steps, func(s plan.Step) bool {
			return s.Verb == plan.RunHooks || slices.ContainsFunc(s.Actions(), writes)
		})
	})
}
