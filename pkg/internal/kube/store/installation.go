package store

import (
	"context"
	"encoding/json"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

func (s *Store) patchSpec(ctx context.Context, installation *api.Installation) (*api.Installation, error) {
	spec := installation.Spec
	patch, err := json.Marshal(map[string]any{
		"metadata": map[string]any{"resourceVersion": installation.ResourceVersion},
		"spec": map[string]any{
			"paused": spec.Paused, "approved": spec.Approved, "retry": spec.Retry, "product": spec.Product, "commands": spec.Commands,
		},
	})
	if err != nil {
		return nil, err
	}
	u, err := s.installations.Patch(ctx, installation.Name, types.MergePatchType,
		patch, metav1.PatchOptions{FieldManager: object.Manager})
	if err != nil {
		return nil, err
	}
	return decode(u)
}

// write creates the Installation if it has no UID, and that stores no status. Otherwise it replaces the status.
func (s *Store) write(ctx context.Context, installation *api.Installation) (*api.Installation, error) {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(installation)
	if err != nil {
		return nil, err
	}
	u := &unstructured.Unstructured{Object: content}
	u.SetAPIVersion(api.APIVersion)
	u.SetKind("Installation")
	if installation.UID == "" {
		// This is an apply, since the server holds back a create for two seconds while the CRD is new.
		delete(content, "status")
		u, err = s.installations.Apply(ctx, installation.Name, u, metav1.ApplyOptions{FieldManager: object.Manager, Force: true})
		if cluster.Unserved(err) { // The CRD was deleted under a running agent. The next pass will find it.
			err = errors.Join(err, s.define(ctx))
		}
	} else {
		u, err = s.installations.UpdateStatus(ctx, u, metav1.UpdateOptions{FieldManager: object.Manager})
	}
	if err != nil {
		return nil, err
	}
	return decode(u)
}
