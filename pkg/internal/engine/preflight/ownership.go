package preflight

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"hopwise.dev/hopwise/pkg/internal/engine/peers"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/kube/applier"
	"hopwise.dev/hopwise/pkg/internal/model/fields"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// Ownership keeps an installation off objects that are not its own.
type Ownership struct {
	Applier   *applier.Applier
	Inventory *record.Inventory
	Others    peers.Others
	// GoingBack is set for a rollback, which has no preflight to refuse it.
	GoingBack bool
}

// Check refuses to write an object that exists and does not belong to the installation. It asks the server only about
// objects that were never seen to be written. LeftToOthers decides who writes a CRD.
func (w Ownership) Check(ctx context.Context, objects []*object.Object) error {
	ids, found, err := w.probe(ctx, objects)
	errs := []error{err}
	for _, id := range ids {
		if live := found[id]; live != nil {
			errs = append(errs, w.existing(ctx, id, live))
		}
	}
	return refusal(errs...)
}

func (w Ownership) probe(ctx context.Context, objects []*object.Object) ([]object.ID, map[object.ID]*metav1.ObjectMeta, error) {
	var ids []object.ID
	for _, o := range objects {
		entry := w.Inventory.Get(o.ID)
		neverWritten := entry == nil || entry.UID == ""
		if neverWritten && !o.ID.Shared() && o.ID.GroupKind() != object.CRD {
			ids = append(ids, o.ID)
		}
	}
	if len(ids) == 0 {
		return nil, nil, nil
	}
	found, err := w.Applier.Observer.Probe(ctx, ids)
	if err != nil {
		return nil, nil, err
	}
	return ids, found, nil
}

// checkHop is Check for a whole hop. Where there is no record, an object that
// exists is a sign of an earlier install, and ignoring that install could skip a hop.
func (w Ownership) checkHop(ctx context.Context, hop plan.Hop, objects []*object.Object) error {
	ids, found, err := w.probe(ctx, objects)
	if err != nil {
		return err
	}
	unrecorded := hop.Kind == plan.Install && w.Inventory.Len() == 0
	others := w.Others.Snapshot(ctx)
	var earlier, strays []object.ID
	var errs []error
	for _, id := range ids {
		switch live := found[id]; {
		case live == nil || object.Kept(live):
			newOwner, _ := others.NewOwner(id)
			errs = append(errs, w.contested(ctx, id, newOwner))
		case unrecorded && w.owner(live) == "" && metav1.GetControllerOf(live) == nil:
			earlier = append(earlier, id)
		case w.stray(id, live):
			strays = append(strays, id)
		default:
			errs = append(errs, w.existing(ctx, id, live))
		}
	}
	if unrecorded && len(earlier) == 0 {
		if earlier, err = w.applied(ctx, hop.Release); err != nil {
			return err
		}
	}
	if len(earlier) > 0 {
		return fmt.Errorf("there is no record of %s, but its objects exist: %s\n"+
			"set adopt, in the cluster file, to the version that runs", w.Applier.Installation, list(earlier))
	}
	return cmp.Or(w.strays(strays), refusal(errs...))
}

// owner returns the other installation that has applied an object, or "".
func (w Ownership) owner(live *metav1.ObjectMeta) string {
	if !fields.Applied(live.ManagedFields) {
		return ""
	}
	return w.Others.Named(live.Annotations[object.OwnerAnnotation])
}

// existing accepts an object that exists only if another installation hands it over, an uninstall kept it, or its label
// gives it to this installation.
func (w Ownership) existing(ctx context.Context, id object.ID, live *metav1.ObjectMeta) error {
	if owner := w.owner(live); owner != "" || object.Kept(live) {
		return w.contested(ctx, id, owner)
	}
	if ref := metav1.GetControllerOf(live); ref != nil && !w.written(live) {
		return fmt.Errorf("%s exists, and belongs to %s %s\n"+
			"take it out of the release, or give it another name", id, ref.Kind, ref.Name)
	}
	if live.Labels[object.InstallationLabel] == w.Applier.Installation {
		return nil
	}
	command := id.Kubectl("label --overwrite", object.InstallationLabel+"="+w.Applier.Installation)
	remedy := "delete it if nothing needs it, or keep it and hand it over"
	if id.HoldsData() {
		remedy = "give the release's another name, or keep this one and hand it over"
	}
	return problem.New(fmt.Errorf("%s exists, and belongs to %s", id, installer(live)), problem.Run(remedy, command))
}

// contested refuses an object that two installations both want to keep.
func (w Ownership) contested(ctx context.Context, id object.ID, other string) error {
	if other == "" || !w.Others.Wants(ctx, other, id) || !w.Others.Wants(ctx, w.Applier.Installation, id) {
		return nil
	}
	return fmt.Errorf("%s belongs to the installation %s\n"+
		"take it out of one of the two releases, or give it another name", id, other)
}

// toolOf returns the tool that manages an object, or "".
func toolOf(live *metav1.ObjectMeta) string {
	for _, sign := range []struct{ key, tool string }{
		{object.HelmNameAnnotation, "the Helm release "},
		{"kustomize.toolkit.fluxcd.io/name", "the Flux Kustomization "},
		{"argocd.argoproj.io/tracking-id", "Argo CD, as "},
		{object.OwnerAnnotation, "the inventory "},
	} {
		if name := live.Annotations[sign.key] + live.Labels[sign.key]; name != "" {
			return sign.tool + name
		}
	}
	return ""
}

func installer(live *metav1.ObjectMeta) string {
	if tool := toolOf(live); tool != "" {
		return tool
	}
	if len(live.ManagedFields) > 0 {
		return "someone else, who wrote it with " + live.ManagedFields[0].Manager
	}
	return "someone else"
}

// applied finds what Hopwise wrote for this installation under names that the target lacks.
func (w Ownership) applied(ctx context.Context, release *render.Release) ([]object.ID, error) {
	items, err := w.Applier.Applied(ctx, release.Objects(), applier.CommonKinds...)
	var ids []object.ID
	for _, item := range items {
		if id := object.IDOf(item.Unstructured); !id.Shared() && id.GroupKind() != object.CRD {
			ids = append(ids, id)
		}
	}
	return ids, err
}

func list(ids []object.ID) string {
	slices.SortFunc(ids, object.ID.Compare)
	return object.Some(ids, 3)
}
