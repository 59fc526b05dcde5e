package histories

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"

	h "hopwise.dev/hopwise/test/internal/harness"
)

var watched = []string{h.ConfigMaps, h.Secrets, h.Deployments, h.Jobs, h.Claims}

// change is a new state of an object or, with no object, something that the player did.
type change struct {
	// revision is etcd's, so it orders the changes of all resources.
	revision int
	resource string
	verb     watch.EventType
	object   *unstructured.Unstructured

	text string
	tell func(*oracle)
}

func (c change) name() string { return h.Field(c.object, "metadata.name") }

// timeline has every state of the objects in the product's namespace.
type timeline struct {
	world *h.World
	// These and the notes are the player's, and the watches never touch them.
	removedByHand, strangers map[types.UID]bool
	notes                    []change

	mu      sync.Mutex
	changes []change
}

func watchObjects(w *h.World) *timeline {
	t := &timeline{world: w, removedByHand: map[types.UID]bool{}, strangers: map[types.UID]bool{}}
	for _, resource := range watched {
		client := w.Resource(resource, w.NS)
		list := t.list(resource)
		for _, u := range list.Items {
			t.add(resource, watch.Added, &u)
		}
		watcher, err := watchtools.NewRetryWatcherWithContext(w.T.Context(), list.GetResourceVersion(), &cache.ListWatch{
			WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
				return client.Watch(ctx, options)
			},
		})
		w.Must(err)
		go func() {
			for e := range watcher.ResultChan() { // If it fails, the timeline falls behind, and upToNow says so.
				if u, ok := e.Object.(*unstructured.Unstructured); ok && e.Type != watch.Error {
					t.add(resource, e.Type, u)
				}
			}
		}()
	}
	return t
}

func (t *timeline) add(resource string, verb watch.EventType, u *unstructured.Unstructured) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.changes = append(t.changes, change{revision: revision(u), resource: resource, verb: verb, object: u})
}

func (t *timeline) list(resource string) *unstructured.UnstructuredList {
	list, err := t.world.Resource(resource, t.world.NS).List(t.world.T.Context(), metav1.ListOptions{})
	t.world.Must(err)
	return list
}

func revision(u interface{ GetResourceVersion() string }) int {
	n, _ := strconv.Atoi(u.GetResourceVersion())
	return n
}

// now is etcd's present revision.
func (t *timeline) now() int { return revision(t.list(h.Claims)) }

// note puts what the player is about to do after every change so far. The text and tell may each be empty.
func (p *player) note(text string, tell func(*oracle)) {
	p.timeline.notes = append(p.timeline.notes, change{revision: p.timeline.now(), text: text, tell: tell})
}

// upToNow waits for the watches, and returns the changes and notes in order, with none missing.
func (t *timeline) upToNow() []change {
	now := t.now()
	for _, resource := range watched {
		list := t.list(resource)
		t.world.Eventually(func() error { return t.caughtUp(resource, list) })
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	all := slices.DeleteFunc(slices.Concat(t.changes, t.notes), func(c change) bool { return c.revision > now })
	slices.SortStableFunc(all, func(a, b change) int { return a.revision - b.revision })
	return all
}

func (t *timeline) caughtUp(resource string, list *unstructured.UnstructuredList) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	seen := map[string]int{}
	listed := map[string]int{}
	for _, c := range t.changes {
		switch {
		case c.resource != resource || c.revision > revision(list):
		case c.verb == watch.Deleted:
			delete(seen, c.name())
		default:
			seen[c.name()] = c.revision
		}
	}
	for _, u := range list.Items {
		listed[u.GetName()] = revision(&u)
	}
	if !maps.Equal(seen, listed) {
		return fmt.Errorf("the watch of %s has seen %v, and the list has %v", resource, seen, listed)
	}
	return nil
}
