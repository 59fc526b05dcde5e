package cluster

import (
	"context"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/metadata"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/parallel"
)

// listAbove is the number of objects of one kind in one namespace above which
// listing them is cheaper than asking for each.
const listAbove = 4

// Probe returns the metadata of the given objects that exist. It looks up their kinds in the latest answer from
// discovery.
func (c *Client) Probe(ctx context.Context, ids []object.ID) (map[object.ID]*metav1.ObjectMeta, error) {
	served, err := c.Kinds.Served(ctx)
	if err != nil {
		return nil, err
	}
	client, err := metadata.NewForConfigAndClient(c.Config, c.HTTP)
	if err != nil {
		return nil, err
	}
	var mu sync.Mutex
	found := map[object.ID]*metav1.ObjectMeta{}
	return found, parallel.Each(ctx, c.Concurrency, groupByKindAndNamespace(ids), func(ctx context.Context, group []object.ID) error {
		mapping, err := served.Nearest(group[0].GroupKind().WithVersion(""))
		if meta.IsNoMatchError(err) {
			return nil
		}
		if err != nil {
			return err
		}
		return probe(ctx, client.Resource(mapping.Resource).Namespace(group[0].Namespace), group, func(id object.ID, m metav1.ObjectMeta) {
			mu.Lock()
			defer mu.Unlock()
			found[id] = &m
		})
	})
}

func groupByKindAndNamespace(ids []object.ID) [][]object.ID {
	places := map[object.ID][]object.ID{}
	for _, id := range ids {
		place := id
		place.Name = ""
		places[place] = append(places[place], id)
	}
	groups := make([][]object.ID, 0, len(places))
	for _, group := range places {
		groups = append(groups, group)
	}
	return groups
}

func probe(ctx context.Context, resource metadata.ResourceInterface, ids []object.ID, found func(object.ID, metav1.ObjectMeta)) error {
	if len(ids) > listAbove {
		return probeByList(ctx, resource, ids, found)
	}
	for _, id := range ids {
		live, err := resource.Get(ctx, id.Name, metav1.GetOptions{})
		if err == nil {
			found(id, live.ObjectMeta)
		} else if !apierrors.IsNotFound(err) {
			return err
		}
	}
	return nil
}

// EachMetadata visits the metadata of a kind's objects in some namespaces. A kind that does not exist has no objects.
func (c *Client) EachMetadata(ctx context.Context, kind schema.GroupKind, namespaces []string, visit func(*metav1.ObjectMeta)) error {
	served, err := c.Kinds.Served(ctx)
	if err != nil {
		return err
	}
	mapping, err := served.Nearest(kind.WithVersion(""))
	if meta.IsNoMatchError(err) {
		return nil
	}
	if err != nil {
		return err
	}
	client, err := metadata.NewForConfigAndClient(c.Config, c.HTTP)
	if err != nil {
		return err
	}
	if mapping.Scope.Name() == meta.RESTScopeNameRoot {
		namespaces = []string{""}
	}
	for _, namespace := range namespaces {
		err := eachMetadata(ctx, client.Resource(mapping.Resource).Namespace(namespace), visit)
		if err != nil && !Absent(err) {
			return err
		}
	}
	return nil
}

func probeByList(
	ctx context.Context, resource metadata.ResourceInterface, ids []object.ID, found func(object.ID, metav1.ObjectMeta),
) error {
	wanted := make(map[string]object.ID, len(ids))
	for _, id := range ids {
		wanted[id.Name] = id
	}
	return eachMetadata(ctx, resource, func(live *metav1.ObjectMeta) {
		if id, ok := wanted[live.Name]; ok {
			found(id, *live)
		}
	})
}

func eachMetadata(ctx context.Context, resource metadata.ResourceInterface, visit func(*metav1.ObjectMeta)) error {
	for options := (metav1.ListOptions{Limit: pageSize}); ; {
		page, err := resource.List(ctx, options)
		if err != nil {
			return err
		}
		for i := range page.Items {
			visit(&page.Items[i].ObjectMeta)
		}
		options.Continue = page.Continue
		if options.Continue == "" {
			return nil
		}
	}
}
