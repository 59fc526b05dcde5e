package live

import (
	"context"
	"fmt"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

const (
	// watchTimeout is how long a reader waits for a watch that has fallen behind.
	watchTimeout = time.Minute
	// relistGap is the least time between the starts of two lists of a kind.
	relistGap = 250 * time.Millisecond
	// maxVanished bounds the deleted Jobs that are remembered.
	maxVanished = 256
)

type objectKey struct{ namespace, name string }

// kind holds the objects of one kind. It is the store of a client-go reflector.
type kind struct {
	resource schema.GroupVersionResource
	changed  func(installation string)

	mu       sync.Mutex
	items    map[objectKey]*Item // nil until the first list
	vanished map[objectKey]*Item
	seen     string
	advanced chan struct{} // closed, and replaced, on each change
	err      error
}

func newKind(resource schema.GroupVersionResource, changed func(string)) *kind {
	return &kind{resource: resource, changed: changed, vanished: map[objectKey]*Item{}, advanced: make(chan struct{})}
}

func (k *kind) servedBy(served *cluster.Served, gvk schema.GroupVersionKind) bool {
	mapping, err := served.Nearest(gvk)
	return err == nil && mapping.Resource == k.resource
}

func (k *kind) mirror(ctx context.Context, client *cluster.Client) error {
	source, err := client.ToCache(k.resource)
	if err != nil {
		return err
	}
	for {
		earliest := time.After(relistGap)
		filter := metav1.ListOptions{LabelSelector: object.InstallationLabel}
		if err := cluster.Mirror(ctx, source, filter, k); err != nil {
			return err
		}
		select { // The watch was refused, or it expired, as it does when its kind's CRD changes.
		case <-ctx.Done():
			return ctx.Err()
		case <-earliest:
		}
	}
}

func (k *kind) end(err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.err = err
	for _, item := range k.items {
		k.changed(item.Installation)
	}
	k.advance(k.seen)
}

// pause delays the next try for a kind that can be listed but not watched. Each list wakes the kind's users, who would
// otherwise list again at once.
func (k *kind) pause(ctx context.Context) {
	k.mu.Lock()
	listed := k.items != nil
	k.mu.Unlock()
	if listed {
		select {
		case <-ctx.Done():
		case <-time.After(5 * time.Second):
		}
	}
}

// await waits for the first list, and for resourceVersion unless it is empty.
func (k *kind) await(ctx context.Context, resourceVersion string) error {
	var timeout <-chan time.Time
	for {
		k.mu.Lock()
		reached := k.items != nil && !behind(k.seen, resourceVersion)
		advanced := k.advanced
		err := k.err
		k.mu.Unlock()
		if reached || err != nil {
			return err
		}
		if timeout == nil {
			timeout = time.After(watchTimeout)
		}
		select {
		case <-advanced:
		case <-timeout:
			return fmt.Errorf("the watch of %s has fallen behind: %w", k.resource.GroupResource(), context.DeadlineExceeded)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// behind reports whether the resourceVersion seen is older than wanted. It is false for versions that have no order,
// which may be the case in an aggregated API.
func behind(seen, wanted string) bool {
	if wanted == "" {
		return false
	}
	order, err := resourceversion.CompareResourceVersion(seen, wanted)
	return err == nil && order < 0
}

func (k *kind) advance(resourceVersion string) {
	k.seen = resourceVersion
	close(k.advanced)
	k.advanced = make(chan struct{})
}

func (k *kind) Add(raw any) error    { return k.record(raw, false) }
func (k *kind) Update(raw any) error { return k.record(raw, false) }
func (k *kind) Delete(raw any) error { return k.record(raw, true) }
func (k *kind) Resync() error        { return nil }

func (k *kind) record(raw any, deleted bool) error {
	item := NewItem(raw.(*unstructured.Unstructured))
	key := objectKey{item.GetNamespace(), item.GetName()}
	k.mu.Lock()
	defer k.mu.Unlock()
	if old := k.items[key]; old != nil && old.Installation != item.Installation {
		k.changed(old.Installation)
	}
	k.items[key] = item
	if deleted {
		delete(k.items, key)
		k.rememberDeleted(key, item)
	}
	k.advance(item.GetResourceVersion())
	k.changed(item.Installation)
	return nil
}

// rememberDeleted remembers how a Job ended, since its TTL may delete it before anyone looks.
func (k *kind) rememberDeleted(key objectKey, item *Item) {
	if item.GroupVersionKind().GroupKind() != object.Job || !item.Owned.Any() {
		return
	}
	if len(k.vanished) >= maxVanished {
		clear(k.vanished)
	}
	k.vanished[key] = item
}

func (k *kind) Replace(list []any, resourceVersion string) error {
	items := make(map[objectKey]*Item, len(list))
	for _, raw := range list {
		item := NewItem(raw.(*unstructured.Unstructured))
		items[objectKey{item.GetNamespace(), item.GetName()}] = item
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, old := range k.items {
		k.changed(old.Installation)
	}
	for _, item := range items {
		k.changed(item.Installation)
	}
	k.items = items
	k.advance(resourceVersion)
	return nil
}
