package action

import (
	"context"
	"maps"
	"regexp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// Patch fills in the templates of a patch action for one object, and sends the patch. The patch takes effect only if
// the object is still as it was read.
func Patch(
	ctx context.Context,
	client *cluster.Client,
	release *render.Release,
	a api.Action,
	m render.Moment,
	u *unstructured.Unstructured,
	dryRun bool,
) (*unstructured.Unstructured, error) {
	patched, err := send(ctx, client, release, a, m, u, dryRun)
	if err == nil || cluster.Transient(err) {
		return patched, err
	}
	return nil, reworded{err, render.Hide(wholeObject.ReplaceAllString(err.Error(), ""), release)}
}

// wholeObject matches the start of the server's refusal of an unknown field, which quotes the whole patched object.
var wholeObject = regexp.MustCompile(`^.*? is invalid: patch: Invalid value: "(\\.|[^"\\])*": `)

type reworded struct {
	cause error
	text  string
}

func (r reworded) Error() string { return r.text }
func (r reworded) Unwrap() error { return r.cause }

func send(
	ctx context.Context,
	client *cluster.Client,
	release *render.Release,
	a api.Action,
	m render.Moment,
	u *unstructured.Unstructured,
	dryRun bool,
) (*unstructured.Unstructured, error) {
	m.Object = u.Object
	filled, err := release.Fill(ctx, a, m)
	if err != nil {
		return nil, err
	}
	options := metav1.PatchOptions{FieldManager: object.ActionManager, FieldValidation: metav1.FieldValidationStrict}
	field := "resourceVersion"
	value := u.GetResourceVersion()
	if dryRun {
		options.DryRun = []string{metav1.DryRunAll}
		field = "uid"
		value = string(u.GetUID())
	}
	if filled.Patch.JSON != nil {
		precondition := []map[string]any{{"op": "replace", "path": "/metadata/" + field, "value": value}}
		return client.Patch(ctx, u, types.JSONPatchType, slices.Concat(filled.Patch.JSON, precondition), options)
	}
	patch := maps.Clone(filled.Patch.Merge)
	metadata := map[string]any{field: value}
	own, _ := patch["metadata"].(map[string]any)
	maps.Copy(metadata, own)
	patch["metadata"] = metadata
	return client.Patch(ctx, u, types.MergePatchType, patch, options)
}
