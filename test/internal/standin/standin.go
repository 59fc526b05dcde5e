// Package standin plays the controllers that cannot run in the sandbox. Each
// does what an upgrade can see of the real one, until its test ends.
package standin

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
)

// pace leaves time between a change and its effect, in which an upgrade that does not wait shows itself.
const pace = 100 * time.Millisecond

// fields is part of an object.
type fields = map[string]any

type cluster struct{ client dynamic.Interface }

func connect(config *rest.Config) cluster { return cluster{dynamic.NewForConfigOrDie(config)} }

// run calls reconcile until the test ends. An error, such as a CRD that is not there yet, is left to the next call.
func run(t testing.TB, reconcile func(context.Context) error) {
	ctx := t.Context()
	stopped := make(chan error)
	go func() {
		var last error
		for ctx.Err() == nil {
			if err := reconcile(ctx); ctx.Err() == nil {
				last = err
			}
			select {
			case <-ctx.Done():
			case <-time.After(pace):
			}
		}
		stopped <- last
	}()
	t.Cleanup(func() {
		if err := <-stopped; err != nil && t.Failed() {
			t.Logf("the stand-in's last error: %v", err)
		}
	})
}

// kind is one that a stand-in reads or writes.
type kind struct{ apiVersion, name string }

func (k kind) resource() schema.GroupVersionResource {
	return schema.FromAPIVersionAndKind(k.apiVersion, k.name).GroupVersion().WithResource(strings.ToLower(k.name) + "s")
}

func (c cluster) in(k kind, namespace string) dynamic.ResourceInterface {
	return c.client.Resource(k.resource()).Namespace(namespace)
}

func (c cluster) list(ctx context.Context, k kind) ([]unstructured.Unstructured, error) {
	list, err := c.in(k, "").List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, fmt.Errorf("listing %s: %w", k.name, err)
	}
	return list.Items, nil
}

// create leaves an object that exists as it is.
func (c cluster) create(ctx context.Context, k kind, content fields) error {
	u := k.object(content)
	_, err := c.in(k, u.GetNamespace()).Create(ctx, u, metav1.CreateOptions{})
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

func (c cluster) setStatus(ctx context.Context, k kind, u *unstructured.Unstructured, status fields) error {
	u.Object["status"] = status
	_, err := c.in(k, u.GetNamespace()).UpdateStatus(ctx, u, metav1.UpdateOptions{})
	return err
}

func (k kind) object(content fields) *unstructured.Unstructured {
	content["apiVersion"] = k.apiVersion
	content["kind"] = k.name
	return &unstructured.Unstructured{Object: content}
}

// at returns the value at a path such as spec.version, or T's zero.
func at[T any](content fields, path string) T {
	value, _, _ := unstructured.NestedFieldNoCopy(content, strings.Split(path, ".")...)
	typed, _ := value.(T)
	return typed
}
