package preflight

import (
	"context"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"hopwise.dev/hopwise/pkg/internal/kube/livecrd"
	"hopwise.dev/hopwise/pkg/internal/model/crd"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// LeftToOthers returns the CRDs among objects that exist and that someone else goes on writing, each with a warning or
// "". The installation takes over another installation's CRD only if it has a higher release of the same product or,
// for another product, if its CRD extends the live CRD. It takes over a CRD that was created by hand only if its CRD
// extends that CRD. It never takes over a CRD that another tool manages.
func (w Ownership) LeftToOthers(ctx context.Context, release *render.Release, objects []*object.Object) (map[object.ID]string, error) {
	doubtful := map[object.ID]*object.Object{}
	for _, o := range objects {
		if o.ID.GroupKind() != object.CRD {
			continue
		}
		item, _ := w.Applier.Cache.Get(ctx, o.ID, o.Version) // The probe below reports the same error.
		if item == nil || item.Installation != w.Applier.Installation {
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
			err = w.share(ctx, release, doubtful[id], live, left)
		}
	}
	return left, err
}

// share adds a CRD to left, unless the installation is to write it.
func (w Ownership) share(
	ctx context.Context, release *render.Release, o *object.Object, meta *metav1.ObjectMeta, left map[object.ID]string,
) error {
	entry := w.Inventory.Get(o.ID)
	owner := w.owner(meta)
	labelled := meta.Labels[object.InstallationLabel] == w.Applier.Installation
	recorded := entry != nil && entry.UID == meta.UID
	keptOrRecorded := object.Kept(meta) || recorded
	ours := labelled || (owner == "" && keptOrRecorded)
	if ours || (owner != "" && !w.Others.Wants(ctx, owner, o.ID)) {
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
	if owner != "" {
		writer = "the installation " + owner
		takes = extends && !covered
		if theirs := w.Others.Release(owner); theirs != nil && theirs.Scope.Product == release.Scope.Product {
			takes = release.Scope.Version.Compare(theirs.Scope.Version) > 0
		}
	}
	switch {
	case takes:
	case covered:
		left[o.ID] = ""
	default:
		left[o.ID] = fmt.Sprintf("%s lacks a part of the release's, and stays as it is, since it belongs to %s; "+
			"to have it written, hand it over: %s",
			o.ID, writer, o.ID.Kubectl("label --overwrite", object.InstallationLabel+"="+w.Applier.Installation))
	}
	return nil
}

func managedByTool(live *metav1.ObjectMeta) bool {
	return toolOf(live) != "" || len(live.OwnerReferences) > 0 ||
		live.Labels["olm.managed"]+live.Labels["addonmanager.kubernetes.io/mode"] != ""
}
