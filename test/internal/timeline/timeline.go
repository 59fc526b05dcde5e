// Package timeline has every state of a test's objects, in order, and what the test did in between.
package timeline

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"

	h "hopwise.dev/hopwise/test/internal/harness"
)

// Change is a new state of an object or, with no object, a note of something that the test did. O is the type of whoever
// judges the timeline.
type Change[O any] struct {
	Resource string
	Verb     watch.EventType
	Object   *unstructured.Unstructured

	Text string
	Tell func(O)

	// revision is etcd's, so it orders the changes of all resources.
	revision int
}

// Name returns the name of the object, or "" for a note.
func (c Change[O]) Name() string { return h.Field(c.Object, "metadata.name") }

// Timeline watches some resources in some namespaces, until the test ends.
type Timeline[O any] struct {
	world                 *h.World
	resources, namespaces []string
	// notes are the test's, and the watches never touch them.
	notes []Change[O]

	mu      sync.Mutex
	changes []Change[O]
}

// Watch starts a timeline.
func Watch[O any](w *h.World, resources []string, namespaces ...string) *Timeline[O] {
	t := &Timeline[O]{world: w, resources: resources, namespaces: namespaces}
	for _, resource := range resources {
		for _, namespace := range namespaces {
			t.watch(resource, namespace)
		}
	}
	return t
}

func (t *Timeline[O]) watch(resource, namespace string) {
	list := t.list(resource, namespace)
	for _, u := range list.Items {
		t.add(resource, watch.Added, &u)
	}
	watcher, err := watchtools.NewRetryWatcherWithContext(t.world.T.Context(), list.GetResourceVersion(), &cache.ListWatch{
		WatchFuncWithContext: t.world.Resource(resource, namespace).Watch,
	})
	t.world.Must(err)
	go func() {
		for e := range watcher.ResultChan() { // If it fails, the timeline falls behind, and UpToNow says so.
			if u, ok := e.Object.(*unstructured.Unstructured); ok && e.Type != watch.Error {
				t.add(resource, e.Type, u)
			}
		}
	}()
}

func (t *Timeline[O]) add(resource string, verb watch.EventType, u *unstructured.Unstructured) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.changes = append(t.changes, Change[O]{revision: revision(u), Resource: resource, Verb: verb, Object: u})
}

func (t *Timeline[O]) list(resource, namespace string) *unstructured.UnstructuredList {
	list, err := t.world.Resource(resource, namespace).List(t.world.T.Context(), metav1.ListOptions{})
	t.world.Must(err)
	return list
}

func revision(u interface{ GetResourceVersion() string }) int {
	n, _ := strconv.Atoi(u.GetResourceVersion())
	return n
}

// now is etcd's present revision.
func (t *Timeline[O]) now() int { return revision(t.list(h.Claims, t.namespaces[0])) }

// Note puts what the test is about to do after every change so far. The text and tell may each be empty.
func (t *Timeline[O]) Note(text string, tell func(O)) {
	t.notes = append(t.notes, Change[O]{revision: t.now(), Text: text, Tell: tell})
}

// UpToNow waits for the watches, and returns the changes and notes in order, with none missing.
func (t *Timeline[O]) UpToNow() []Change[O] {
	now := t.now()
	for _, resource := range t.resources {
		for _, namespace := range t.namespaces {
			list := t.list(resource, namespace)
			t.world.Eventually(func() error { return t.caughtUp(resource, t.world.Expand(namespace), list) })
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	all := slices.DeleteFunc(slices.Concat(t.changes, t.notes), func(c Change[O]) bool { return c.revision > now })
	slices.SortStableFunc(all, func(a, b Change[O]) int { return a.revision - b.revision })
	return all
}

func (t *Timeline[O]) caughtUp(resource, namespace string, list *unstructured.UnstructuredList) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	seen := map[string]int{}
	listed := map[string]int{}
	for _, c := range t.changes {
		switch {
		case c.Resource != resource || c.Object.GetNamespace() != namespace || c.revision > revision(list):
		case c.Verb == watch.Deleted:
			delete(seen, c.Name())
		default:
			seen[c.Name()] = c.revision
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

// Until waits for check to return nil. It returns the last error once that has stayed the same for longer than patience, or
// after five times as long in all.
func Until(patience time.Duration, check func() error) error {
	tick := time.NewTicker(30 * time.Millisecond)
	defer tick.Stop()
	began := time.Now()
	changed := time.Now()
	last := ""
	for err := check(); err != nil; err = check() {
		if err.Error() != last {
			changed = time.Now()
			last = err.Error()
		}
		if time.Since(changed) > patience || time.Since(began) > 5*patience {
			return err
		}
		<-tick.C
	}
	return nil
}
