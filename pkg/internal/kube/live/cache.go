// Package live is the watch cache: one watch for each kind, filtered to the
// objects that carry Hopwise's label, and shared by all installations.
package live

import (
	"context"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// Cache is safe for concurrent use.
type Cache struct {
	// lifetime bounds the watches, which outlive the calls that start them.
	lifetime context.Context
	client   *cluster.Client
	changed  func(installation string)

	mu    sync.Mutex
	kinds map[schema.GroupVersionResource]*kind
}

// New returns a cache that watches until ctx ends, and calls changed, which
// must not block, with the installation of each object that changes.
func New(ctx context.Context, client *cluster.Client, changed func(installation string)) *Cache {
	return &Cache{lifetime: ctx, client: client, changed: changed, kinds: map[schema.GroupVersionResource]*kind{}}
}

// Warm starts to watch a kind without waiting, so that several can load at once.
func (c *Cache) Warm(ctx context.Context, gvk schema.GroupVersionKind) {
	_, _ = c.watch(ctx, gvk) // Get will return the same error.
}

// Get returns an object, or nil if there is none with Hopwise's label.
func (c *Cache) Get(ctx context.Context, id object.ID, version string) (*Item, error) {
	k, err := c.loaded(ctx, id.GroupKind().WithVersion(version))
	if k == nil {
		return nil, err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.items[objectKey{id.Namespace, id.Name}], nil
}

// Vanished returns the last state of a Job that was deleted while the cache watched, or nil.
func (c *Cache) Vanished(ctx context.Context, id object.ID) (*Item, error) {
	k, err := c.loaded(ctx, id.GroupKind().WithVersion(""))
	if k == nil {
		return nil, err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.vanished[objectKey{id.Namespace, id.Name}], nil
}

// AppliedBy returns the objects of a kind that Hopwise applied for an installation.
func (c *Cache) AppliedBy(ctx context.Context, installation string, gvk schema.GroupVersionKind) ([]*Item, error) {
	k, err := c.loaded(ctx, gvk)
	if k == nil {
		return nil, err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	var items []*Item
	for _, item := range k.items {
		if item.Installation == installation && item.Owned.Any() {
			items = append(items, item)
		}
	}
	return items, nil
}

// Await returns once the cache has seen the write that gave resourceVersion.
func (c *Cache) Await(ctx context.Context, gvk schema.GroupVersionKind, resourceVersion string) error {
	k, err := c.watch(ctx, gvk)
	if k == nil {
		return err
	}
	return k.await(ctx, resourceVersion)
}

// loaded returns the store of a kind once its first list has arrived. It returns nil, and no error, for a kind that the
// server does not have.
func (c *Cache) loaded(ctx context.Context, gvk schema.GroupVersionKind) (*kind, error) {
	for {
		k, err := c.watch(ctx, gvk)
		if k == nil {
			return nil, err
		}
		if err = k.await(ctx, ""); err == nil {
			return k, nil
		}
		if !cluster.Absent(err) {
			return nil, err
		}
		// The kind's version went away under the watch. Discovery can lag behind that.
		if served, failed := c.client.Kinds.Refresh(ctx); failed != nil || k.servedBy(served, gvk) {
			return nil, err
		}
	}
}

func (c *Cache) watch(ctx context.Context, gvk schema.GroupVersionKind) (*kind, error) {
	served, err := c.client.Kinds.Served(ctx)
	if err != nil {
		return nil, err
	}
	mapping, err := served.Nearest(gvk)
	if meta.IsNoMatchError(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	k := c.kinds[mapping.Resource]
	if k == nil {
		k = newKind(mapping.Resource, c.changed)
		c.kinds[mapping.Resource] = k
		go c.run(k)
	}
	return k, nil
}

// run watches a kind until a list fails. Then the kind is forgotten, and its users are told, so that they start the
// watch again if they still need it.
func (c *Cache) run(k *kind) {
	err := k.mirror(c.lifetime, c.client)
	if apierrors.IsForbidden(err) || apierrors.IsMethodNotSupported(err) {
		k.end(err)
		k.pause(c.lifetime)
	}
	c.mu.Lock()
	delete(c.kinds, k.resource)
	c.mu.Unlock()
	k.end(err)
}
