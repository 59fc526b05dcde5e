// Floor does the least that any tool must: a bare server-side apply of each object, 16 at once. It reads nothing, and waits for nothing.
//
//	floor FOLDER...
package main

import (
	"context"
	"log"
	"os"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/util/retry"

	"hopwise.dev/hopwise/test/bench/peers/internal/input"
)

const concurrency = 16

func main() {
	if err := run(context.Background(), os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, folders []string) error {
	config, err := input.Config()
	if err != nil {
		return err
	}
	client, err := dynamic.NewForConfig(config)
	if err != nil {
		return err
	}
	for _, folder := range folders {
		objects, err := input.Objects(folder)
		if err != nil {
			return err
		}
		var group errgroup.Group
		group.SetLimit(concurrency)
		for _, u := range objects {
			group.Go(func() error { return apply(ctx, client, u) })
		}
		if err := group.Wait(); err != nil {
			return err
		}
	}
	return nil
}

// apply guesses the resource, to save discovery, and tries again while a new CRD is not yet served.
func apply(ctx context.Context, client dynamic.Interface, u *unstructured.Unstructured) error {
	resource, _ := meta.UnsafeGuessKindToResource(u.GroupVersionKind())
	return retry.OnError(wait.Backoff{Steps: 200, Duration: 50 * time.Millisecond}, apierrors.IsNotFound, func() error {
		_, err := client.Resource(resource).Namespace(u.GetNamespace()).Apply(ctx, u.GetName(), u, metav1.ApplyOptions{FieldManager: "floor", Force: true})
		return err
	})
}
