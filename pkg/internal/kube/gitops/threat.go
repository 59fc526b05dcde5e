package gitops

import (
	"context"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
)

// Threat is a reconciler that could delete an object which a product needs.
type Threat struct {
	By     Reconciler
	Object object.ID
	// Protect is the command that ends the threat.
	Protect terminal.Command
}

// Threats returns what the estate could delete of all that some objects need: their Namespaces, the CRDs of their kinds, and
// the inputs, which are the Secrets and ConfigMaps that they are rendered from.
func (e Estate) Threats(ctx context.Context, client *cluster.Client, objects, inputs []object.ID) ([]Threat, error) {
	if len(e) == 0 {
		return nil, nil
	}
	needed, err := needs(ctx, client, slices.Concat(objects, inputs))
	if err != nil {
		return nil, err
	}
	needed = append(needed, inputs...)
	found, err := client.Probe(ctx, needed)
	if err != nil && !apierrors.IsForbidden(err) {
		return nil, err
	}
	var threats []Threat
	for _, id := range needed {
		if found[id] == nil {
			continue
		}
		metadata, err := runtime.DefaultUnstructuredConverter.ToUnstructured(found[id])
		if err != nil {
			return nil, err
		}
		u := &unstructured.Unstructured{Object: map[string]any{"metadata": metadata}}
		u.SetGroupVersionKind(id.GroupKind().WithVersion("v1"))
		threats = append(threats, e.threatsTo(u)...)
	}
	return threats, nil
}

func (e Estate) threatsTo(u *unstructured.Unstructured) (threats []Threat) {
	for _, r := range e {
		switch {
		case r.GroupKind() == Kustomization && kustomization{fluxObject{r}}.mayDelete(u):
			threats = append(threats, Threat{r, object.IDOf(u), protectFromFlux(u)})
		case r.GroupKind() == Application && application{r}.mayDelete(u):
			threats = append(threats, Threat{r, object.IDOf(u), protectFromArgo(u)})
		}
	}
	return threats
}

// needs returns the objects that others would not outlive: their Namespaces, and the CRDs of their kinds.
func needs(ctx context.Context, client *cluster.Client, objects []object.ID) ([]object.ID, error) {
	served, err := client.Kinds.Served(ctx)
	if err != nil {
		return nil, err
	}
	needed := map[object.ID]bool{}
	for _, id := range objects {
		if id.Namespace != "" {
			needed[object.ID{Kind: object.Namespace.Kind, Name: id.Namespace}] = true
		}
		if mapping, err := served.Mapping(id.GroupKind().WithVersion("")); err == nil && id.Custom() {
			needed[object.ID{Group: object.CRD.Group, Kind: object.CRD.Kind, Name: mapping.Resource.GroupResource().String()}] = true
		}
	}
	return slices.SortedFunc(maps.Keys(needed), object.ID.Compare), nil
}
