package agent

import (
	"context"
	"errors"
	"fmt"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"

	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
)

var errNoSecret = errors.New("it does not exist")

// secret is the content of a watched Secret, parsed once for each change. A nil *secret holds the zero T.
type secret[T any] struct {
	namespace, name string
	resource        dynamic.ResourceInterface
	parse           func(map[string][]byte) (T, error)

	mu      sync.Mutex
	watched bool
	value   T
	err     error
}

func newSecret[T any](a *agent, name string, parse func(map[string][]byte) (T, error)) *secret[T] {
	if name == "" {
		return nil
	}
	resource := a.client.Dynamic.Resource(corev1.SchemeGroupVersion.WithResource("secrets")).Namespace(a.Engine.Namespace)
	return &secret[T]{namespace: a.Engine.Namespace, name: name, resource: resource, parse: parse}
}

// watch follows the Secret until ctx ends, and calls changed after each change.
func (s *secret[T]) watch(ctx context.Context, changed func()) {
	if s == nil {
		return
	}
	watchOne(ctx, s.resource, s.name, func(u *unstructured.Unstructured) {
		value, err := s.decode(u)
		s.mu.Lock()
		s.watched = true
		s.value = value
		s.err = err
		s.mu.Unlock()
		changed()
	})
}

// watchOne calls changed with the named object, or with nil while that object does not exist.
func watchOne(ctx context.Context, resource dynamic.ResourceInterface, name string, changed func(*unstructured.Unstructured)) {
	cluster.WatchAll(ctx, resource, metav1.ListOptions{FieldSelector: "metadata.name=" + name},
		func(all map[string]*unstructured.Unstructured) { changed(all[name]) })
}

// get returns the parsed Secret. Until the watch has begun, it asks the API server directly, so its error also tells
// why a watch cannot begin.
func (s *secret[T]) get(ctx context.Context) (value T, err error) {
	if s == nil {
		return value, nil
	}
	s.mu.Lock()
	watched := s.watched
	value = s.value
	err = s.err
	s.mu.Unlock()
	if !watched {
		ctx, cancel := context.WithTimeout(ctx, silenceLimit)
		defer cancel()
		var u *unstructured.Unstructured
		if u, err = s.resource.Get(ctx, s.name, metav1.GetOptions{}); err == nil || apierrors.IsNotFound(err) {
			value, err = s.decode(u)
		}
	}
	if err != nil {
		err = fmt.Errorf("the Secret %s/%s: %w", s.namespace, s.name, err)
	}
	return value, err
}

func (s *secret[T]) decode(u *unstructured.Unstructured) (none T, _ error) {
	if u == nil {
		return none, errNoSecret
	}
	var decoded corev1.Secret
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, &decoded); err != nil {
		return none, err
	}
	return s.parse(decoded.Data)
}
