package cluster

import (
	"context"
	"encoding/json"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// Delete deletes the object that has live's UID, and never a later object of the same name.
func (c *Client) Delete(ctx context.Context, live *unstructured.Unstructured, propagation metav1.DeletionPropagation) error {
	resource, err := c.Resource(ctx, live.GroupVersionKind(), live.GetNamespace())
	if err != nil {
		return err
	}
	err = resource.Delete(ctx, live.GetName(), metav1.DeleteOptions{
		Preconditions:     metav1.NewUIDPreconditions(string(live.GetUID())),
		PropagationPolicy: &propagation,
	})
	if apierrors.IsNotFound(err) || apierrors.IsConflict(err) {
		return nil
	}
	return err
}

// Patch sends patch, as JSON, to the object that u names.
func (c *Client) Patch(
	ctx context.Context,
	u *unstructured.Unstructured,
	kind types.PatchType,
	patch any,
	options metav1.PatchOptions,
) (*unstructured.Unstructured, error) {
	resource, err := c.Resource(ctx, u.GroupVersionKind(), u.GetNamespace())
	if err != nil {
		return nil, err
	}
	data, err := json.Marshal(patch)
	if err != nil {
		return nil, err
	}
	return resource.Patch(ctx, u.GetName(), kind, data, options)
}

// Create creates u.
func (c *Client) Create(
	ctx context.Context, u *unstructured.Unstructured, options metav1.CreateOptions,
) (*unstructured.Unstructured, error) {
	resource, err := c.Resource(ctx, u.GroupVersionKind(), u.GetNamespace())
	if err != nil {
		return nil, err
	}
	return resource.Create(ctx, u, options)
}

// CreateNamespace creates a namespace that belongs to no release, unless it exists.
func (c *Client) CreateNamespace(ctx context.Context, name string) error {
	u := &unstructured.Unstructured{}
	u.SetGroupVersionKind(object.Namespace.WithVersion("v1"))
	u.SetName(name)
	if _, err := c.Create(ctx, u, metav1.CreateOptions{FieldManager: object.ActionManager}); !apierrors.IsAlreadyExists(err) {
		return err
	}
	return nil
}

// SetTTL lets a Job that has ended expire.
func (c *Client) SetTTL(ctx context.Context, job *unstructured.Unstructured, seconds int64) error {
	patch := map[string]any{"spec": map[string]any{"ttlSecondsAfterFinished": seconds}}
	_, err := c.Patch(ctx, job, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: object.ActionManager})
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

// SetManagedFields replaces the list of who owns which fields, if the object is still as it was read.
func (c *Client) SetManagedFields(ctx context.Context, live *unstructured.Unstructured, managed any) (*unstructured.Unstructured, error) {
	patch := map[string]any{"metadata": map[string]any{"resourceVersion": live.GetResourceVersion(), "managedFields": managed}}
	return c.Patch(ctx, live, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: object.Manager})
}

// Operation is one operation of a JSON patch.
type Operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value"`
}

// Set returns the operation that gives a field a value, whether or not the field is already set.
func Set(pointer string, value any) Operation { return Operation{"add", pointer, value} }
