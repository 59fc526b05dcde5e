package livecrd

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/crd"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// WithStorage returns a live CRD as it would be if it stored another of its versions.
func WithStorage(live crd.Definition, version string) (crd.Definition, error) {
	content := live.Object.Content()
	crd.SetStorage(content.Object, version)
	o, err := object.New(content, live.Object.Source)
	if err != nil {
		return live, err
	}
	return crd.Read(o), nil
}

// SetStorage makes the server store a CRD's objects in a version from now on, if the CRD is still as it was read.
func SetStorage(ctx context.Context, client *cluster.Client, live crd.Definition, version string) error {
	u := live.Object.Content()
	patch := []cluster.Operation{cluster.Set("/metadata/resourceVersion", u.GetResourceVersion())}
	for i, name := range live.Versions {
		patch = append(patch, cluster.Set(fmt.Sprintf("/spec/versions/%d/storage", i), name == version))
	}
	_, err := client.Patch(ctx, u, types.JSONPatchType, patch, metav1.PatchOptions{FieldManager: object.ActionManager})
	return err
}

// StorageInEffect reports whether the server has begun to store a CRD's objects in its storage version. The server does
// so a moment after the CRD has changed.
func StorageInEffect(ctx context.Context, client *cluster.Client, live crd.Definition) (bool, error) {
	list, err := client.Kinds.Discovery.ServerResourcesForGroupVersionWithContext(ctx, live.Kind.Group+"/"+live.Storage)
	if err != nil {
		return false, err
	}
	// This is the server's own formula. The field is opaque, so a hash of another length counts as changed.
	sum := sha256.Sum256([]byte(live.Kind.Group + "/" + live.Storage + "/" + live.Kind.Kind))
	wanted := base64.StdEncoding.EncodeToString(sum[:8])
	return slices.ContainsFunc(list.APIResources, func(r metav1.APIResource) bool {
		return r.Name == live.Plural && (r.StorageVersionHash == wanted || len(r.StorageVersionHash) != len(wanted))
	}), nil
}
