package cluster

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/cache"
)

// mirrorPageSize is above client-go's 500. The whole list is kept anyway, and each page is a round trip.
const mirrorPageSize = 2000

// Source lists and watches the objects of one resource.
type Source interface {
	List(context.Context, metav1.ListOptions) (*unstructured.UnstructuredList, error)
	Watch(context.Context, metav1.ListOptions) (watch.Interface, error)
}

// Mirror keeps store equal to the objects that filter's selectors pick, until ctx ends or the watch cannot go on
// without a new list. Then it returns the reason.
func Mirror(ctx context.Context, resource Source, filter metav1.ListOptions, store cache.ReflectorStore) error {
	narrow := func(options metav1.ListOptions) metav1.ListOptions {
		options.LabelSelector = filter.LabelSelector
		options.FieldSelector = filter.FieldSelector
		return options
	}
	source := &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			if options.ResourceVersion == "0" {
				options.ResourceVersion = "" // Any older state could hide our own last writes.
			}
			return resource.List(ctx, narrow(options))
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			return resource.Watch(ctx, narrow(options))
		},
	}
	backoff := &wait.Backoff{Duration: 200 * time.Millisecond, Factor: 2, Jitter: 0.5, Steps: 5, Cap: 3 * time.Second}
	reflector := cache.NewReflectorWithOptions(listThenWatch{source},
		&unstructured.Unstructured{}, store, cache.ReflectorOptions{Backoff: backoff})
	reflector.WatchListPageSize = mirrorPageSize
	return reflector.ListAndWatchWithContext(ctx)
}

// listThenWatch turns off streamed lists. The server ends a streamed list with a bookmark that it sends on a timer, so
// a short run would wait longer than it works.
type listThenWatch struct{ *cache.ListWatch }

func (listThenWatch) IsWatchListSemanticsUnSupported() bool { return true }

// WatchAll calls changed after each list of the objects that filter picks, and after each change to one of those
// objects, until ctx ends. Changed is given all the objects, by name.
func WatchAll(
	ctx context.Context, resource dynamic.ResourceInterface, filter metav1.ListOptions,
	changed func(map[string]*unstructured.Unstructured),
) {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		_ = Mirror(ctx, resource, filter, &watcher{changed: changed}) // Callers get the same error from their own requests.
	}, time.Second)
}

type watcher struct {
	objects map[string]*unstructured.Unstructured
	changed func(map[string]*unstructured.Unstructured)
}

func (f *watcher) Add(item any) error { return f.Update(item) }
func (f *watcher) Resync() error      { return nil }

func (f *watcher) Update(item any) error {
	u := item.(*unstructured.Unstructured)
	f.objects[u.GetName()] = u
	f.changed(f.objects)
	return nil
}

func (f *watcher) Delete(item any) error {
	delete(f.objects, item.(*unstructured.Unstructured).GetName())
	f.changed(f.objects)
	return nil
}

func (f *watcher) Replace(items []any, _ string) error {
	f.objects = map[string]*unstructured.Unstructured{}
	for _, item := range items {
		u := item.(*unstructured.Unstructured)
		f.objects[u.GetName()] = u
	}
	f.changed(f.objects)
	return nil
}
