package examples

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"

	h "hopwise.dev/hopwise/test/internal/harness"
)

// history has every state of a resource's objects. The audit log gives the order
// of writes, and this gives what they wrote and how things stood at the time.
type history struct {
	*scene
	list func() (*unstructured.UnstructuredList, error)

	mu     sync.Mutex
	events []event
}

// event has no old object if it is the first that was seen of it, and no new one if it is a deletion.
type event struct {
	// revision is etcd's, so it orders the events of all resources.
	revision int
	old, new *unstructured.Unstructured
}

func (s *scene) record(resource, namespace string) *history {
	ctx := s.T.Context()
	client := s.Resource(resource, namespace)
	r := &history{scene: s, list: func() (*unstructured.UnstructuredList, error) { return client.List(ctx, metav1.ListOptions{}) }}
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ObjectType: &unstructured.Unstructured{},
		ListerWatcher: &cache.ListWatch{
			ListFunc:  func(o metav1.ListOptions) (runtime.Object, error) { return client.List(ctx, o) },
			WatchFunc: func(o metav1.ListOptions) (watch.Interface, error) { return client.Watch(ctx, o) },
		},
		Handler: cache.ResourceEventHandlerFuncs{AddFunc: func(u any) { r.add(nil, u) }, UpdateFunc: r.add, DeleteFunc: func(u any) { r.add(u, nil) }},
	})
	go informer.RunWithContext(ctx)
	s.Eventually(func() error { return unless(informer.HasSynced(), "%s cannot be watched", resource) })
	return r
}

func (r *history) add(before, after any) {
	var e event
	e.old, _ = before.(*unstructured.Unstructured)
	e.new, _ = after.(*unstructured.Unstructured)
	if e.object() == nil {
		return // A deletion that the watch missed, which all reports.
	}
	e.revision = revision(e.object())
	r.mu.Lock()
	defer r.mu.Unlock()
	r.events = append(r.events, e)
}

func (e event) object() *unstructured.Unstructured {
	if e.new != nil {
		return e.new
	}
	return e.old
}

// changed reports whether the event gave a field of an existing object another value.
func (e event) changed(path string) bool {
	return e.old != nil && e.new != nil && h.Field(e.old, path) != h.Field(e.new, path)
}

func revision(u interface{ GetResourceVersion() string }) int {
	n, _ := strconv.Atoi(u.GetResourceVersion())
	return n
}

// timeline is a history up to some moment, oldest first.
type timeline []event

// all waits until the history has caught up with the cluster.
func (r *history) all() (events timeline) {
	r.T.Helper()
	r.Eventually(func() error {
		live, err := r.list()
		if err != nil {
			return err
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		events = slices.Clone(r.events)
		slices.SortStableFunc(events, func(a, b event) int { return a.revision - b.revision })
		seen := events.at(revision(live))
		return unless(len(seen) == len(live.Items) && !slices.ContainsFunc(live.Items, func(u unstructured.Unstructured) bool {
			return seen[u.GetName()] == nil || revision(seen[u.GetName()]) != revision(&u)
		}), "the history of %s is behind", live.GetKind())
	})
	return events
}

// at returns the objects as they were at a revision, by name.
func (t timeline) at(revision int) map[string]*unstructured.Unstructured {
	objects := map[string]*unstructured.Unstructured{}
	for _, e := range t {
		if e.revision > revision {
			break
		}
		objects[e.object().GetName()] = e.new
		if e.new == nil {
			delete(objects, e.old.GetName())
		}
	}
	return objects
}

// changes returns the events that changed a field.
func (t timeline) changes(path string) timeline {
	return slices.DeleteFunc(slices.Clone(t), func(e event) bool { return !e.changed(path) })
}

// values returns each event's object as NAME=VALUE.
func (t timeline) values(path string) (values []string) {
	for _, e := range t {
		values = append(values, e.object().GetName()+"="+h.Field(e.object(), path))
	}
	return values
}

// now returns the objects that exist.
func (r *history) now() []*unstructured.Unstructured {
	return slices.Collect(maps.Values(r.all().at(math.MaxInt)))
}

func unless(holds bool, format string, args ...any) error {
	if holds {
		return nil
	}
	return fmt.Errorf(format, args...)
}

// named returns the sorted names of the objects that match.
func named(objects map[string]*unstructured.Unstructured, match func(*unstructured.Unstructured) bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(objects)), func(name string) bool { return !match(objects[name]) })
}
