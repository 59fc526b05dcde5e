package gitops

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
)

// Estate is a set of reconcilers.
type Estate []Reconciler

// All returns the reconcilers in a cluster, as far as the client may list them.
func All(ctx context.Context, client *cluster.Client) (Estate, error) {
	var all Estate
	for _, kind := range Kinds {
		found, err := client.All(ctx, kind.WithVersion(""), "", "")
		if err != nil && !apierrors.IsForbidden(err) {
			return nil, fmt.Errorf("listing each %s: %w", kind, err)
		}
		for _, u := range found {
			all = append(all, Reconciler{object.IDOf(&u), &u})
		}
	}
	return all, nil
}

// Read returns those of some reconcilers that still exist.
func Read(ctx context.Context, client *cluster.Client, ids []object.ID) (Estate, error) {
	var found Estate
	for _, id := range ids {
		u, err := client.Read(ctx, id, "")
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", id, err)
		}
		if u != nil {
			found = append(found, Reconciler{id, u})
		}
	}
	return found, nil
}

// IDs returns the ID of each reconciler.
func (e Estate) IDs() (ids []object.ID) {
	for _, r := range e {
		ids = append(ids, r.ID)
	}
	return ids
}

// Here returns the reconcilers that write to the cluster that they are in. Where Argo CD has another name for that cluster,
// the evidence is an object here with the marks of an Application that has that destination.
func (e Estate) Here(ctx context.Context, client *cluster.Client) (Estate, error) {
	const triesPerDestination = 5
	destinationOf := func(r Reconciler) string {
		return r.Spec("destination", "server") + " " + r.Spec("destination", "name")
	}
	isHere := map[string]bool{}
	tries := map[string]int{}
	for _, r := range e {
		destination := destinationOf(r)
		if r.GroupKind() != Application || r.isLocal() || isHere[destination] || tries[destination] == triesPerDestination {
			continue
		}
		listed := slices.DeleteFunc(r.Inventory(), object.ID.Shared)
		if len(listed) == 0 {
			continue
		}
		tries[destination]++
		u, err := client.Read(ctx, listed[0], "")
		if err != nil && !apierrors.IsForbidden(err) {
			return nil, err
		}
		isHere[destination] = u != nil && r.Manages(u)
	}
	return slices.DeleteFunc(slices.Clone(e), func(r Reconciler) bool {
		return !r.isLocal() && (r.GroupKind() != Application || !isHere[destinationOf(r)])
	}), nil
}

// Parent returns the reconciler that writes another reconciler: a Kustomization, an app of apps or an ApplicationSet.
// It returns nil if there is none.
func (e Estate) Parent(child Reconciler) *Reconciler {
	isParent := func(r Reconciler) bool {
		if r.GroupKind() == Kustomization { // A child that has opted out is still among its files.
			return fluxObject{r}.labels(child.Content)
		}
		return r.Manages(child.Content)
	}
	var parent *Reconciler
	for at, r := range e {
		// An ApplicationSet copies labels to its Applications, so its own claim is the surest.
		if r.ID != child.ID && (parent == nil || r.GroupKind() == ApplicationSet) && isParent(r) {
			parent = &e[at]
		}
	}
	return parent
}

// Ancestors returns a reconciler's parent, that one's parent, and so on.
func (e Estate) Ancestors(child Reconciler) Estate {
	chain := Estate{child}
	for parent := e.Parent(child); parent != nil && !slices.Contains(chain.IDs(), parent.ID); parent = e.Parent(*parent) {
		chain = append(chain, *parent)
	}
	return chain[1:]
}

// Strangers describes each owner that the marks on some live objects name, and that the estate lacks. It may run on
// another cluster, where nothing shows whether it has stopped.
func (e Estate) Strangers(objects []*unstructured.Unstructured) []string {
	ids := e.IDs()
	first := map[string]object.ID{}
	for _, u := range objects {
		var missing []string
		for _, kind := range []schema.GroupKind{HelmRelease, Kustomization} {
			if owner, named := fluxOwner(u, kind); named && !slices.Contains(ids, owner) {
				missing = append(missing, "Flux's "+owner.String())
			}
		}
		tracks := func(r Reconciler) bool { return r.GroupKind() == Application && r.Manages(u) }
		if tracker := trackerOf(u); tracker != "" && !slices.ContainsFunc(e, tracks) {
			missing = append(missing, "Argo CD's Application "+terminal.Line(tracker))
		}
		for _, owner := range missing {
			first[owner] = cmp.Or(first[owner], object.IDOf(u))
		}
	}
	var lines []string
	for _, owner := range slices.Sorted(maps.Keys(first)) {
		lines = append(lines, fmt.Sprintf("%s has the marks of %s", first[owner], owner))
	}
	return lines
}

// Marks returns the labels and the annotations by which the old tools claim a live object.
func Marks(u *unstructured.Unstructured) (labels, annotations []string) {
	labels = []string{argoInstanceLabel}
	for _, kind := range []schema.GroupKind{HelmRelease, Kustomization} {
		labels = append(labels, kind.Group+"/name", kind.Group+"/namespace")
	}
	if hasArgoInstance(u) && u.GetAnnotations()[trackingAnnotation] == "" {
		labels = append(labels, InstanceLabel)
	}
	return labels, []string{trackingAnnotation, object.HelmNameAnnotation, object.HelmNamespaceAnnotation}
}
