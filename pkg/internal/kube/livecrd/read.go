// Package livecrd keeps stored objects whole while their CustomResourceDefinition changes.
package livecrd

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/kube/live"
	"hopwise.dev/hopwise/pkg/internal/model/crd"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// Read reads a CRD from the cluster. It returns nil if there is none.
func Read(ctx context.Context, client *cluster.Client, id object.ID) (*crd.Definition, error) {
	u, err := client.Read(ctx, id, "v1")
	if u == nil {
		return nil, err
	}
	unstructured.RemoveNestedField(u.Object, "metadata", "managedFields")
	o, err := object.New(u, "the cluster")
	if err != nil {
		return nil, err
	}
	return new(crd.Read(o)), nil
}

// KeepsShape reports whether the cache has a CRD, and next keeps its scope and all its versions. That is the usual
// case, and the caller then need not read the schemas, which can be a megabyte.
func KeepsShape(ctx context.Context, cache *live.Cache, next crd.Definition) bool {
	item, err := cache.Get(ctx, next.Object.ID, "v1")
	if item == nil || err != nil {
		return false
	}
	dropped := func(v map[string]any) bool { return !slices.Contains(next.Versions, object.Text(v, "name")) }
	sameScope := object.Text(item.Object, "spec", "scope") == next.Scope
	return sameScope && !slices.ContainsFunc(object.Maps(item.Object, "spec", "versions"), dropped)
}
