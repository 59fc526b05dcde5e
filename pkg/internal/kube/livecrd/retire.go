package livecrd

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"

	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/crd"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/parallel"
)

// AwaitsRewrite reports whether the server has refused a CRD that it will accept once Retire has run.
func AwaitsRewrite(err error) bool {
	return apierrors.IsInvalid(err) && strings.Contains(err.Error(), "status.storedVersions")
}

// Retire makes it safe to drop versions from a live CRD. It writes objects back, so that they are stored in the storage
// version and their managedFields name no dropped version, and then trims status.storedVersions. It can be repeated at
// any point.
func Retire(ctx context.Context, client *cluster.Client, live crd.Definition, dropped []string) error {
	if slices.Contains(dropped, live.Storage) {
		return fmt.Errorf("%s cannot drop %s, in which it stores objects", live.Object.ID, live.Storage)
	}
	stored := slices.ContainsFunc(live.Stored, func(v string) bool { return slices.Contains(dropped, v) })
	version, ok := live.Readable()
	if !ok && stored {
		return fmt.Errorf("%s serves no version, so its objects cannot be rewritten", live.Object.ID)
	}
	if ok {
		r := rewriter{client: client, live: live, version: version, dropped: dropped, all: stored}
		err := client.Pages(ctx, live.Kind.WithVersion(version), "", "", func(page []unstructured.Unstructured) error {
			return parallel.Each(ctx, client.Concurrency, page, r.rewrite)
		})
		if cluster.Unserved(err) { // The server takes a moment to serve a version that the CRD has just gained.
			err = apierrors.NewServiceUnavailable(version + " is not served yet")
		}
		if err != nil {
			return fmt.Errorf("rewriting each %s as %s: %w", live.Kind.Kind, live.Storage, err)
		}
	}
	if !stored {
		return nil
	}
	return trimStoredVersions(ctx, client, live)
}

// trimStoredVersions leaves only the storage version in status.storedVersions. It sends the resourceVersion that was
// read before the rewriting, so it fails if the storage version has changed since.
func trimStoredVersions(ctx context.Context, client *cluster.Client, live crd.Definition) error {
	u := live.Object.Content()
	if err := unstructured.SetNestedStringSlice(u.Object, []string{live.Storage}, "status", "storedVersions"); err != nil {
		return err
	}
	resource, err := client.Resource(ctx, u.GroupVersionKind(), "")
	if err == nil {
		_, err = resource.UpdateStatus(ctx, u, metav1.UpdateOptions{FieldManager: object.ActionManager})
	}
	return err
}

type rewriter struct {
	client  *cluster.Client
	live    crd.Definition
	version string
	dropped []string
	// all is set when any object may be stored in a dropped version. The API does not tell which objects are.
	all bool
}

func (r rewriter) rewrite(ctx context.Context, listed unstructured.Unstructured) error {
	resource, err := r.client.Resource(ctx, listed.GroupVersionKind(), listed.GetNamespace())
	if err != nil {
		return err
	}
	err = r.update(ctx, resource, &listed)
	deleted := apierrors.IsNotFound(err) && !cluster.Unserved(err)
	if err != nil && !deleted {
		return fmt.Errorf("%s: %w", object.IDOf(&listed), err)
	}
	return nil
}

func (r rewriter) update(ctx context.Context, resource dynamic.ResourceInterface, u *unstructured.Unstructured) (err error) {
	for range 20 {
		if moved := r.moveManagers(u); !moved && !r.all {
			return nil
		}
		if _, err = resource.Update(ctx, u, metav1.UpdateOptions{FieldManager: object.ActionManager}); !apierrors.IsConflict(err) {
			return err
		}
		var failed error
		u, failed = resource.Get(ctx, u.GetName(), metav1.GetOptions{})
		if failed != nil {
			return failed
		}
	}
	return err
}

// moveManagers replaces each dropped version in an object's managedFields with the storage version. Every apply of an
// object fails once its managedFields name a version that is gone.
func (r rewriter) moveManagers(u *unstructured.Unstructured) (moved bool) {
	for _, entry := range object.Maps(u.Object, "metadata", "managedFields") {
		if slices.ContainsFunc(r.dropped, func(v string) bool { return entry["apiVersion"] == r.live.Kind.Group+"/"+v }) {
			entry["apiVersion"] = r.live.Kind.Group + "/" + r.live.Storage
			moved = true
		}
	}
	return moved
}
