// Package stateful looks after a StatefulSet's claims and pods in the cases that its own controller does not handle.
package stateful

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/fields"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
)

// Detaching says what a StatefulSet waits for while DetachClaims is not done.
const Detaching = "is letting go of its claims, so that they are not deleted with it"

// DetachClaims reports whether an object can be deleted without deleting claims too. If it cannot, DetachClaims takes
// the next step to make that safe. Under whenDeleted: Delete, a StatefulSet owns its claims.
func DetachClaims(ctx context.Context, client *cluster.Client, set *unstructured.Unstructured) (safe bool, err error) {
	if set.GroupVersionKind().GroupKind() != object.StatefulSet ||
		len(object.Maps(set.Object, "spec", "volumeClaimTemplates")) == 0 {
		return true, nil
	}
	const field = "persistentVolumeClaimRetentionPolicy"
	options := metav1.PatchOptions{FieldManager: object.ActionManager}
	if object.Text(set.Object, "spec", field, "whenDeleted") == "Delete" {
		patch := map[string]any{"spec": map[string]any{field: map[string]any{"whenDeleted": "Retain"}}}
		_, err := client.Patch(ctx, set, types.MergePatchType, patch, options)
		return false, err
	}
	changed := len(fields.Written(set, object.ActionManager)) > 0
	if changed && object.Number(set.Object, "status", "observedGeneration") < set.GetGeneration() {
		return false, nil // The controller could still make the StatefulSet own the claims again.
	}
	claims, err := claimsOf(ctx, client, set)
	if apierrors.IsForbidden(err) && !changed {
		return true, nil
	}
	for _, claim := range claims {
		owners := claim.GetOwnerReferences()
		others := slices.DeleteFunc(slices.Clone(owners), func(ref metav1.OwnerReference) bool { return ref.UID == set.GetUID() })
		if len(others) < len(owners) && err == nil {
			patch := map[string]any{"metadata": map[string]any{"resourceVersion": claim.GetResourceVersion(), "ownerReferences": others}}
			_, err = client.Patch(ctx, claim, types.MergePatchType, patch, options)
		}
	}
	return err == nil, err
}

func claimsOf(ctx context.Context, client *cluster.Client, set *unstructured.Unstructured) ([]*unstructured.Unstructured, error) {
	o, err := object.New(set, "the cluster")
	if err != nil {
		return nil, err
	}
	return client.ClaimsOf(ctx, []*object.Object{o})
}

// KeepsPods reports whether a new StatefulSet can take over the pods of the StatefulSet that it replaces, as they are.
func KeepsPods(old, next *unstructured.Unstructured) bool {
	identity := func(set *unstructured.Unstructured) []any {
		selector, _ := fields.At(set.Object, "/spec/selector")
		return []any{selector, object.Text(set.Object, "spec", "serviceName"), slices.Sorted(maps.Keys(sizes(set)))}
	}
	return old.GroupVersionKind().GroupKind() == object.StatefulSet && reflect.DeepEqual(identity(old), identity(next))
}

// sizes returns the size that each claim template asks for, by the template's name.
func sizes(set *unstructured.Unstructured) map[string]resource.Quantity {
	all := map[string]resource.Quantity{}
	for _, template := range object.Maps(set.Object, "spec", "volumeClaimTemplates") {
		all[object.Text(template, "metadata", "name")] = rules.Storage(template)
	}
	return all
}

// SmallClaim is a claim that asks for less storage than its template.
type SmallClaim struct {
	*unstructured.Unstructured
	Wanted resource.Quantity
}

// SmallClaims returns the claims of a StatefulSet that ask for less storage than their templates.
func SmallClaims(ctx context.Context, client *cluster.Client, set *object.Object) ([]SmallClaim, error) {
	claims, err := client.ClaimsOf(ctx, []*object.Object{set})
	var small []SmallClaim
	for name, wanted := range sizes(set.Content()) {
		for _, claim := range claims {
			own := strings.TrimRight(claim.GetName(), "0123456789") == name+"-"+set.ID.Name+"-"
			if own && wanted.Cmp(rules.Storage(claim.Object)) > 0 {
				small = append(small, SmallClaim{claim, wanted})
			}
		}
	}
	slices.SortFunc(small, func(a, b SmallClaim) int { return cmp.Compare(a.GetName(), b.GetName()) })
	return small, err
}

// Expand tries to expand each claim. The server refuses a claim whose storage class does not allow expansion.
func Expand(ctx context.Context, client *cluster.Client, claims []SmallClaim) error {
	var errs []error
	for _, claim := range claims {
		_, err := client.Patch(ctx, claim.Unstructured, types.MergePatchType,
			claim.patch(), metav1.PatchOptions{FieldManager: object.ActionManager})
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

func (c SmallClaim) patch() json.RawMessage {
	return fmt.Appendf(nil, `{"spec":{"resources":{"requests":{"storage":%q}}}}`, c.Wanted.String())
}

// DescribeSmall is the warning about claims that could not be expanded.
func DescribeSmall(set object.ID, claims []SmallClaim) string {
	var names []string
	for _, claim := range claims {
		names = append(names, claim.GetName())
	}
	return fmt.Sprintf("the claims %s of %s are smaller than its template, and could not be expanded; "+
		"once their class has allowVolumeExpansion, expand each: %s",
		terminal.Clip(strings.Join(names, ", "), 1000), set, object.IDOf(claims[0].Unstructured).Kubectl("patch",
			"-p", string(claims[0].patch())))
}
