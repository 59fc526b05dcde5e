package preflight

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"hopwise.dev/hopwise/pkg/internal/engine/peers"
	"hopwise.dev/hopwise/pkg/internal/kube/livecrd"
	"hopwise.dev/hopwise/pkg/internal/model/crd"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/approval"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// LeftToOthers returns the CRDs among objects that exist and that someone else goes on writing, each with a warning or
// "". The installation takes over another installation's CRD only if it has a higher release of the same product or,
// for another product, if its CRD extends the live CRD. It takes over a CRD that was created by hand only if its CRD
// extends that CRD. It never takes over a CRD that another tool manages. Whoever has the CRD, it is left as it is
// where the release would only take away what another installation lists.
func (w Ownership) LeftToOthers(ctx context.Context, release *render.Release, objects []*object.Object) (map[object.ID]string, error) {
	doubtful := map[object.ID]*object.Object{}
	listings := sync.OnceValue(w.Others.CRDs)
	for _, o := range objects {
		if o.ID.GroupKind() != object.CRD {
			continue
		}
		item, _ := w.Applier.Cache.Get(ctx, o.ID, o.Version) // The probe below reports the same error.
		changesForOthers := !w.Inventory.Get(o.ID).Holds(o) && len(listings()[o.ID]) > 0
		if item == nil || item.Installation != w.Applier.Installation || changesForOthers {
			doubtful[o.ID] = o
		}
	}
	if len(doubtful) == 0 {
		return nil, nil
	}
	found, err := w.Applier.Observer.Probe(ctx, slices.Collect(maps.Keys(doubtful)))
	left := map[object.ID]string{}
	for id, live := range found {
		if err == nil {
			err = w.share(ctx, release, doubtful[id], live, listings()[id], left)
		}
	}
	return left, err
}

// share adds a CRD to left, unless the installation is to write it.
func (w Ownership) share(
	ctx context.Context, release *render.Release, o *object.Object, meta *metav1.ObjectMeta, listings []peers.Listing,
	left map[object.ID]string,
) error {
	entry := w.Inventory.Get(o.ID)
	owner := w.owner(meta)
	labelled := meta.Labels[object.InstallationLabel] == w.Applier.Installation
	recorded := entry != nil && entry.UID == meta.UID
	keptOrRecorded := object.Kept(meta) || recorded
	ours := labelled || (owner == "" && keptOrRecorded)
	free := ours || (owner != "" && !w.Others.Wants(ctx, owner, o.ID))
	if free && len(listings) == 0 {
		return nil
	}
	live, err := livecrd.Read(ctx, w.Applier.Observer, o.ID)
	if live == nil {
		return err
	}
	next := crd.Read(o)
	extends := livecrd.Extends(*live, next)
	covered := livecrd.Extends(next, *live)
	writer := installer(meta)
	takes := extends && !managedByTool(meta)
	losers := narrowedFor(listings, *live, next)
	if owner != "" && !free {
		writer = "the installation " + owner
		takes = extends && !covered
		if theirs := w.Others.Release(owner); theirs != nil && theirs.Scope.Product == release.Scope.Product {
			takes = release.Scope.Version.Compare(theirs.Scope.Version) > 0
		}
		// The owner has left the CRD wider than its own, for installations that have all let go of that part now.
		ownerLeftIt := slices.ContainsFunc(listings, func(l peers.Listing) bool {
			return l.Installation == owner && !livecrd.Within(*live, crd.Read(l.CRD))
		})
		takes = takes || (ownerLeftIt && len(losers) == 0 && !livecrd.Within(*live, next))
	}
	onlyNarrows := livecrd.Within(next, *live)
	switch {
	case len(losers) > 0 && (onlyNarrows || w.GoingBack):
		left[o.ID] = ""
	case free, takes:
	case covered:
		left[o.ID] = ""
	default:
		left[o.ID] = fmt.Sprintf("%s lacks a part of the release's, and stays as it is, since it belongs to %s; "+
			"to have it written, hand it over: %s",
			o.ID, writer, o.ID.Kubectl("label --overwrite", object.InstallationLabel+"="+w.Applier.Installation))
	}
	return nil
}

// narrowedFor returns the listings that would lose a part of a CRD if next took the place of live.
func narrowedFor(listings []peers.Listing, live, next crd.Definition) []peers.Listing {
	if len(listings) == 0 || livecrd.Within(live, next) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(listings), func(l peers.Listing) bool { return livecrd.Within(crd.Read(l.CRD), next) })
}

// checkListings refuses a CRD that adds what its own release needs, and takes away what another installation lists. That
// installation does not count if it is on its way to a release that does without that part.
func (w Ownership) checkListings(ctx context.Context, hop plan.Hop, listings []peers.Listing, live, next crd.Definition) error {
	for _, l := range narrowedFor(listings, live, next) {
		final, known := w.Others.Snapshot(ctx).Final(l.Installation)
		stillNeeds := !known || (final != nil && slices.ContainsFunc(crd.Definitions(final.Objects()), func(d crd.Definition) bool {
			return d.Kind == next.Kind && !livecrd.Within(d, next)
		}))
		if stillNeeds {
			request := hop.Request(approval.CRDs)
			return &problem.Problem{
				Cause:    fmt.Errorf("%s would lose a version, field or value that the installation %s lists", next.Object.ID, l.Installation),
				Approval: request.ID(),
				Remedies: []problem.Remedy{
					problem.Edit("upgrade " + l.Installation + " in the same commit, to a release that does without it"),
					request.Remedy(w.Applier.Installation, "or, if "+l.Installation+" does not use it"),
				},
			}
		}
	}
	return nil
}

func managedByTool(live *metav1.ObjectMeta) bool {
	return toolOf(live) != "" || len(live.OwnerReferences) > 0 ||
		live.Labels["olm.managed"]+live.Labels["addonmanager.kubernetes.io/mode"] != ""
}
