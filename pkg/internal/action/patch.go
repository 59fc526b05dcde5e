package action

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/cluster"
	"hopwise.dev/hopwise/pkg/internal/object"
	"hopwise.dev/hopwise/pkg/internal/render"
	"hopwise.dev/hopwise/pkg/internal/state"
	"hopwise.dev/hopwise/pkg/internal/step"
)

var listPosition = regexp.MustCompile(`/(-|\d+)$`)

// Repeatable reports whether running a patch twice is the same as running it once.
func Repeatable(patch *api.Patch) bool {
	text, _ := json.Marshal([]any{patch.Merge, patch.JSON})
	return !strings.Contains(string(text), ".Object") && !slices.ContainsFunc(patch.JSON, func(op map[string]any) bool {
		return op["op"] != "replace" && (op["op"] != "add" || listPosition.MatchString(object.Text(op, "path")))
	})
}

// Patch fills a patch action in for one object, and sends it if the object is still as it was read.
func Patch(ctx context.Context, client *cluster.Client, release *render.Release, a api.Action, m render.Moment, u *unstructured.Unstructured, dryRun bool) error {
	m.Object = u.Object
	filled, err := release.Fill(a, m)
	if err != nil {
		return err
	}
	options := metav1.PatchOptions{FieldManager: object.ActionManager, FieldValidation: metav1.FieldValidationStrict}
	field, value := "resourceVersion", u.GetResourceVersion()
	if dryRun {
		options.DryRun, field, value = []string{metav1.DryRunAll}, "uid", string(u.GetUID())
	}
	if filled.Patch.JSON != nil {
		precondition := []map[string]any{{"op": "replace", "path": "/metadata/" + field, "value": value}}
		_, err = client.Patch(ctx, u, types.JSONPatchType, slices.Concat(filled.Patch.JSON, precondition), options)
		return err
	}
	patch, metadata := maps.Clone(filled.Patch.Merge), map[string]any{field: value}
	own, _ := patch["metadata"].(map[string]any)
	maps.Copy(metadata, own)
	patch["metadata"] = metadata
	_, err = client.Patch(ctx, u, types.MergePatchType, patch, options)
	return err
}

// patchAll first stores how each target looks, if the patch cannot run twice.
func (c call) patchAll(ctx context.Context, s *state.Step) (step.Outcome, error) {
	if s.Failure != "" && !c.Retried(s) {
		return c.Fail(s, ""), nil
	}
	unsent, err := c.markTargets(ctx, s)
	if err != nil {
		return step.Outcome{}, err
	}
	var unknown sync.Map
	outcome, err := c.eachTarget(ctx, s, func(ctx context.Context, t *state.Target) (step.Outcome, error) {
		backoff := wait.Backoff{Steps: 10, Duration: 10 * time.Millisecond, Factor: 1.5, Jitter: 0.5}
		sure := unsent[t.UID] || t.Before == ""
		return step.Outcome{}, retry.RetryOnConflict(backoff, func() error {
			u, err := c.read(ctx, *t)
			if u == nil {
				return err
			}
			if content, writes := marks(u); !sure && !strings.HasPrefix(t.Before, content) {
				if strings.HasSuffix(t.Before, writes) {
					unknown.Store(t.UID, true)
					return errUnknown
				}
				return nil
			}
			sure = true
			return Patch(ctx, c.Client, c.Release, c.raw, c.moment(), u, false)
		})
	})
	for _, t := range s.Targets {
		if _, ok := unknown.Load(t.UID); ok {
			return c.Fail(s, t.String()+": "+errUnknown.Error()), err
		}
	}
	return outcome, err
}

var errUnknown = errors.New("it has changed since the patch was sent, and whether the patch arrived cannot be known")

// markTargets returns those that it marked, to which the patch has surely not been sent.
func (c call) markTargets(ctx context.Context, s *state.Step) (map[types.UID]bool, error) {
	unsent, retried := map[types.UID]bool{}, c.Retried(s)
	s.Failure = ""
	if Repeatable(c.raw.Patch) {
		return unsent, nil
	}
	for i := range s.Targets {
		t := &s.Targets[i]
		if t.Done || t.Before != "" && !retried {
			continue
		}
		u, err := c.read(ctx, *t)
		if err != nil {
			return nil, err
		}
		if u != nil {
			content, writes := marks(u)
			t.Before, unsent[t.UID] = content+"/"+writes, true
		}
	}
	if len(unsent) == 0 {
		return unsent, nil
	}
	return unsent, c.Save(ctx)
}

// marks returns digests of what a patch can change in u, and of what actions have written to it.
func marks(u *unstructured.Unstructured) (content, writes string) {
	rest := maps.Clone(u.Object)
	delete(rest, "status")
	rest["metadata"] = []any{u.GetLabels(), u.GetAnnotations(), u.GetFinalizers(), u.GetOwnerReferences()}
	managed := slices.DeleteFunc(u.GetManagedFields(), func(e metav1.ManagedFieldsEntry) bool { return e.Manager != object.ActionManager })
	return digest(rest), digest(managed)
}
