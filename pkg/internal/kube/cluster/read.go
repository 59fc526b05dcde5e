package cluster

import (
	"context"
	"errors"
	"fmt"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/parallel"
)

const pageSize = 500

// Read returns a live object, or nil if it does not exist. If the version is empty or no longer served, Read uses the
// preferred version.
func (c *Client) Read(ctx context.Context, id object.ID, version string) (*unstructured.Unstructured, error) {
	u, err := c.read(ctx, id, version)
	if version != "" && Unserved(err) {
		return c.Read(ctx, id, "")
	}
	if Unserved(err) && apierrors.IsNotFound(err) { // What discovery last said is out of date.
		if _, err = c.Kinds.Refresh(ctx); err == nil {
			u, err = c.read(ctx, id, "")
		}
	}
	if Absent(err) {
		return nil, nil
	}
	return u, err
}

// ReadAll reads the live object of each rendered object, in parallel. Objects that do not exist are left out.
func (c *Client) ReadAll(ctx context.Context, objects []*object.Object) (map[object.ID]*unstructured.Unstructured, error) {
	var mu sync.Mutex
	found := map[object.ID]*unstructured.Unstructured{}
	return found, parallel.Each(ctx, c.Concurrency, objects, func(ctx context.Context, o *object.Object) error {
		u, err := c.Read(ctx, o.ID, o.Version)
		mu.Lock()
		defer mu.Unlock()
		if u != nil {
			found[o.ID] = u
		}
		return err
	})
}

func (c *Client) read(ctx context.Context, id object.ID, version string) (*unstructured.Unstructured, error) {
	resource, err := c.Resource(ctx, id.GroupKind().WithVersion(version), id.Namespace)
	if err != nil {
		return nil, err
	}
	return resource.Get(ctx, id.Name, metav1.GetOptions{})
}

// Unserved reports whether an error is about a missing API, and not about a missing object. The 404 for a missing
// object is a Status that names the object.
func Unserved(err error) bool {
	if status := (*apierrors.StatusError)(nil); errors.As(err, &status) && apierrors.IsNotFound(err) {
		details := status.ErrStatus.Details
		return details == nil || details.Name == "" || apierrors.IsUnexpectedServerError(err)
	}
	return Absent(err)
}

// Pages lists objects a page at a time. An empty namespace means all namespaces. If the list expires on the way, Pages
// goes on from the same place in a newer list.
func (c *Client) Pages(
	ctx context.Context,
	kind schema.GroupVersionKind,
	namespace, labels string,
	visit func([]unstructured.Unstructured) error,
) error {
	resource, err := c.Resource(ctx, kind, namespace)
	if err != nil {
		return err
	}
	for options := (metav1.ListOptions{LabelSelector: labels, Limit: pageSize}); ; {
		page, err := resource.List(ctx, options)
		if status := (*apierrors.StatusError)(nil); errors.As(err, &status) &&
			apierrors.IsResourceExpired(err) && status.ErrStatus.Continue != "" {
			options.Continue = status.ErrStatus.Continue
			continue
		}
		if err != nil {
			return err
		}
		if err := visit(page.Items); err != nil {
			return err
		}
		options.Continue = page.GetContinue()
		if options.Continue == "" {
			return nil
		}
	}
}

// All lists every object of a kind. A kind that does not exist has no objects.
func (c *Client) All(ctx context.Context, kind schema.GroupVersionKind, namespace, labels string) ([]unstructured.Unstructured, error) {
	var all []unstructured.Unstructured
	err := c.Pages(ctx, kind, namespace, labels, func(page []unstructured.Unstructured) error {
		all = append(all, page...)
		return nil
	})
	if Absent(err) {
		return nil, nil
	}
	return all, err
}

// Get serves CEL's get and a chart's lookup. It returns nil for an object that does not exist.
func (c *Client) Get(ctx context.Context, apiVersion, kind, namespace, name string) (map[string]any, error) {
	gvk := schema.FromAPIVersionAndKind(apiVersion, kind)
	u, err := c.read(ctx, object.ID{Group: gvk.Group, Kind: kind, Namespace: namespace, Name: name}, gvk.Version)
	if Absent(err) {
		return nil, c.checkMissingKind(ctx, gvk)
	}
	if err != nil {
		return nil, err
	}
	return u.Object, nil
}

// checkMissingKind returns nil for a kind that is served, or that may simply not be installed. It returns an error if
// the kind is served only in another version, or if its API is one of Kubernetes' own and is served without this kind.
func (c *Client) checkMissingKind(ctx context.Context, kind schema.GroupVersionKind) error {
	served, err := c.Kinds.Served(ctx)
	if err != nil || served.mappings[kind] != nil {
		return err
	}
	if other := served.mappings[kind.GroupKind().WithVersion("")]; other != nil {
		return fmt.Errorf("%w; use %s", object.ErrNoSuchKind, other.GroupVersionKind.GroupVersion())
	}
	for known := range served.Namespaced {
		if known.GroupVersion() == kind.GroupVersion() && !(object.ID{Group: kind.Group}).Custom() {
			return fmt.Errorf("%w; check the apiVersion, and the kind's spelling", object.ErrNoSuchKind)
		}
	}
	return nil
}

// List serves CEL's list and a chart's lookup.
func (c *Client) List(ctx context.Context, apiVersion, kind, namespace string) ([]map[string]any, error) {
	all, err := c.All(ctx, schema.FromAPIVersionAndKind(apiVersion, kind), namespace, "")
	if len(all) == 0 && err == nil {
		return nil, c.checkMissingKind(ctx, schema.FromAPIVersionAndKind(apiVersion, kind))
	}
	items := make([]map[string]any, len(all))
	for i := range all {
		items[i] = all[i].Object
	}
	return items, err
}

// Any reports whether there is an object of a kind.
func (c *Client) Any(ctx context.Context, kind schema.GroupKind) (bool, error) {
	served, err := c.Kinds.Served(ctx)
	if err != nil {
		return false, err
	}
	mapping, err := served.Nearest(kind.WithVersion(""))
	if Absent(err) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	list, err := c.Dynamic.Resource(mapping.Resource).List(ctx, metav1.ListOptions{Limit: 1})
	return err == nil && len(list.Items) > 0, err
}
