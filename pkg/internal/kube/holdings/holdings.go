// Package holdings finds the data that depends on a live object: what the garbage collector would delete with it, and the
// claims of its StatefulSets. It starts at the data, and follows owner references upwards, so it needs no knowledge of
// the kinds in between.
package holdings

import (
	"context"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/kube/livecrd"
	"hopwise.dev/hopwise/pkg/internal/kube/workload"
	"hopwise.dev/hopwise/pkg/internal/model/crd"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
)

// Finder lists each namespace once, and so should not outlast a pass. It is safe for concurrent use.
type Finder struct {
	client *cluster.Client
	mu     sync.Mutex
	// scopes has an index for each namespace, and for "", which is the whole cluster.
	scopes map[string]*index
}

// New returns a finder that has listed nothing.
func New(client *cluster.Client) *Finder { return &Finder{client: client, scopes: map[string]*index{}} }

// Of returns the holdings of a live object.
func (f *Finder) Of(ctx context.Context, u *unstructured.Unstructured) (rules.Holdings, error) {
	var held rules.Holdings
	id := object.IDOf(u)
	if id.GroupKind() == object.Pod {
		return held, nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	// An object in a namespace can own only objects of that namespace.
	x, err := f.index(ctx, id.Namespace)
	if err != nil {
		return held, err
	}
	takes := x.below[u.GetUID()]
	if rules.IsData(u) {
		takes = append([]object.ID{id}, takes...)
	}
	if held.Claims, err = x.claimsOf(ctx, u); err != nil {
		return held, err
	}
	if id.GroupKind() == object.StatefulSet { // Its claims are detached before it is deleted.
		takes = without(takes, held.Claims)
	}
	held.Claims = without(held.Claims, takes)
	if id.Custom() {
		held.Unknown = x.unknown
	}
	held.Takes, err = f.withoutEmptyCRDs(ctx, takes)
	return held, err
}

// Claims returns the claims that exist of a claim template.
func (f *Finder) Claims(ctx context.Context, template object.ID) ([]object.ID, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	x, err := f.index(ctx, template.Namespace)
	if err != nil {
		return nil, err
	}
	return x.claims[template], nil
}

func (f *Finder) index(ctx context.Context, namespace string) (*index, error) {
	if f.scopes[namespace] == nil {
		x, err := newIndex(ctx, f.client, namespace)
		if err != nil {
			return nil, err
		}
		f.scopes[namespace] = x
	}
	return f.scopes[namespace], nil
}

func (f *Finder) withoutEmptyCRDs(ctx context.Context, data []object.ID) (rest []object.ID, err error) {
	for _, id := range data {
		hasObjects := true
		if id.GroupKind() == object.CRD {
			var definition *crd.Definition
			if definition, err = livecrd.Read(ctx, f.client, id); definition != nil {
				hasObjects, err = f.client.Any(ctx, definition.Kind)
			}
		}
		if err != nil && !workload.Unlistable(err) {
			return nil, err
		}
		if hasObjects || err != nil {
			rest = append(rest, id)
		}
		err = nil
	}
	return rest, nil
}

func without(ids, others []object.ID) []object.ID {
	return slices.DeleteFunc(slices.Clone(ids), sets.New(others...).Has)
}
