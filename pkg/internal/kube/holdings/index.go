package holdings

import (
	"context"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/kube/workload"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/parallel"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
)

// index has the data of one namespace, or of the whole cluster, by the objects that own it.
type index struct {
	client    *cluster.Client
	namespace string
	// owners has the owner references of each object of the kinds in listed.
	owners map[types.UID][]metav1.OwnerReference
	listed map[schema.GroupKind]bool
	// below has, for each object, the data that it owns, directly or through other objects.
	below map[types.UID][]object.ID
	// claims has the claims of each claim template.
	claims map[object.ID][]object.ID
	// templates has, for each object, the claim templates of the StatefulSets that it owns. It is nil until it is needed.
	templates map[types.UID][]object.ID
	// unknown says which kind could not be listed, or is "".
	unknown string
}

func newIndex(ctx context.Context, client *cluster.Client, namespace string) (*index, error) {
	x := &index{
		client: client, namespace: namespace, owners: map[types.UID][]metav1.OwnerReference{},
		listed: map[schema.GroupKind]bool{}, below: map[types.UID][]object.ID{}, claims: map[object.ID][]object.ID{},
	}
	data, err := x.list(ctx, append(rules.DataKinds(), object.Claim, object.Volume, object.Namespace, object.CRD)...)
	if err != nil {
		return nil, err
	}
	for _, id := range slices.SortedFunc(maps.Keys(data), object.ID.Compare) {
		if id.GroupKind() == object.Claim {
			x.claims[id.Template()] = append(x.claims[id.Template()], id)
		}
		ancestors, err := x.ancestors(ctx, x.owners[data[id]])
		if err != nil {
			return nil, err
		}
		for _, uid := range ancestors {
			x.below[uid] = append(x.below[uid], id)
		}
	}
	return x, nil
}

// member is a listed object.
type member struct {
	id     object.ID
	uid    types.UID
	owners []metav1.OwnerReference
}

// list notes the owners of the objects of some kinds, and returns those objects. It leaves out a kind that was listed
// before.
func (x *index) list(ctx context.Context, kinds ...schema.GroupKind) (map[object.ID]types.UID, error) {
	type listing struct {
		members []member
		err     error
	}
	kinds = slices.DeleteFunc(kinds, func(kind schema.GroupKind) bool { return x.listed[kind] })
	listings, err := parallel.Map(ctx, x.client.Concurrency, kinds, func(ctx context.Context, kind schema.GroupKind) (listing, error) {
		members, err := x.membersOf(ctx, kind)
		return listing{members, err}, nil // Not every error ends the search.
	})
	if err != nil {
		return nil, err
	}
	found := map[object.ID]types.UID{}
	for i, l := range listings {
		if err := x.tolerate(kinds[i], l.err); err != nil {
			return nil, err
		}
		x.listed[kinds[i]] = true
		for _, m := range l.members {
			x.owners[m.uid] = m.owners
			found[m.id] = m.uid
		}
	}
	return found, nil
}

// membersOf lists a kind. A namespace's index leaves out the kinds that have no namespace.
func (x *index) membersOf(ctx context.Context, kind schema.GroupKind) (members []member, err error) {
	served, err := x.client.Kinds.Served(ctx)
	if err != nil {
		return nil, err
	}
	if mapping, err := served.Nearest(kind.WithVersion("")); err == nil && x.namespace != "" && !served.Namespaced[mapping.GroupVersionKind] {
		return nil, nil
	}
	err = x.client.EachMetadata(ctx, kind, []string{x.namespace}, func(meta *metav1.ObjectMeta) {
		id := object.ID{Group: kind.Group, Kind: kind.Kind, Namespace: meta.Namespace, Name: meta.Name}
		members = append(members, member{id, meta.UID, meta.OwnerReferences})
	})
	return members, err
}

// tolerate notes a kind that cannot be listed until a person or a hop mends that, and returns any other error.
func (x *index) tolerate(kind schema.GroupKind, err error) error {
	if workload.Unlistable(err) {
		x.unknown = "Hopwise cannot list " + kind.String() + " to find out"
		return nil
	}
	if err != nil {
		return fmt.Errorf("listing %s: %w", kind, err)
	}
	return nil
}

// ancestors returns some owners, their owners, and so on. A pod does not count, as a claim that it owns is scratch space.
func (x *index) ancestors(ctx context.Context, owners []metav1.OwnerReference) (found []types.UID, err error) {
	queue := slices.Clone(owners)
	for len(queue) > 0 {
		owner := queue[0]
		queue = queue[1:]
		kind := schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind()
		if kind == object.Pod || slices.Contains(found, owner.UID) {
			continue
		}
		if _, err := x.list(ctx, kind); err != nil {
			return nil, err
		}
		found = append(found, owner.UID)
		queue = append(queue, x.owners[owner.UID]...)
	}
	return found, nil
}

// claimsOf returns the claims of a StatefulSet, or of the StatefulSets that a custom resource owns.
func (x *index) claimsOf(ctx context.Context, u *unstructured.Unstructured) (claims []object.ID, err error) {
	templates := object.ClaimTemplates(u)
	if object.IDOf(u).Custom() && len(x.claims) > 0 {
		if err := x.listTemplates(ctx); err != nil {
			return nil, err
		}
		templates = x.templates[u.GetUID()]
	}
	for _, template := range templates {
		claims = append(claims, x.claims[template]...)
	}
	return claims, nil
}

func (x *index) listTemplates(ctx context.Context) error {
	if x.templates != nil {
		return nil
	}
	templates := map[types.UID][]object.ID{}
	err := workload.Each(ctx, x.client, object.StatefulSet, []string{x.namespace}, func(set *unstructured.Unstructured) error {
		ancestors, err := x.ancestors(ctx, set.GetOwnerReferences())
		for _, uid := range ancestors {
			templates[uid] = append(templates[uid], object.ClaimTemplates(set)...)
		}
		return err
	})
	if err = x.tolerate(object.StatefulSet, err); err == nil {
		x.templates = templates
	}
	return err
}
