package action

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"

	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan"
)

// patchAll patches every target. If the patch is not safe to run twice, it first stores a digest of each target.
func (c call) patchAll(ctx context.Context, s *record.Step) (step.Outcome, error) {
	if s.Failure != "" && !s.Retried(c.Pass.Spec.Retry) {
		return c.Fail(s, ""), nil
	}
	// After a server error the patch may have arrived. If the client sent it again, the answer would be a conflict,
	// which looks as if the patch had not arrived.
	client := c.Pass.Client.Unresent(http.StatusInternalServerError)
	unsent, err := c.markTargets(ctx, s)
	if err != nil {
		return step.Outcome{}, err
	}
	var unknown sync.Map
	outcome, err := c.eachTarget(ctx, s, func(ctx context.Context, t *record.Target) (step.Outcome, error) {
		backoff := wait.Backoff{Steps: 10, Duration: 10 * time.Millisecond, Factor: 1.5, Jitter: 0.5}
		mayHaveArrived := !unsent[t.UID] && t.Before != ""
		return step.Outcome{}, retry.RetryOnConflict(backoff, func() error {
			u, err := c.read(ctx, *t)
			if u == nil {
				return err
			}
			if content, writes := digestsOf(u); mayHaveArrived && !strings.HasPrefix(t.Before, content) {
				if strings.HasSuffix(t.Before, writes) {
					unknown.Store(t.UID, true)
					return errUnknown
				}
				return nil
			}
			mayHaveArrived = false
			patched, err := Patch(ctx, client, c.Hop.Release, c.raw, c.moment(), u, false)
			if err == nil && t.Unseen != nil {
				t.NoteUnseen(t.Unseen.After(u, patched))
			}
			return err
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

// markTargets stores a digest of each target, if the patch is not safe to run twice. It returns the targets that it
// marked in this call. The patch has certainly not been sent to those targets.
func (c call) markTargets(ctx context.Context, s *record.Step) (map[types.UID]bool, error) {
	unsent := map[types.UID]bool{}
	retried := s.Retried(c.Pass.Spec.Retry)
	s.ClearFailure()
	if plan.Repeatable(c.raw.Patch) {
		return unsent, nil
	}
	for i := range s.Targets {
		t := &s.Targets[i]
		if t.Done || (t.Before != "" && !retried) {
			continue
		}
		u, err := c.read(ctx, *t)
		if err != nil {
			return nil, err
		}
		if u != nil {
			content, writes := digestsOf(u)
			t.Mark(content + "/" + writes)
			unsent[t.UID] = true
		}
	}
	if len(unsent) == 0 {
		return unsent, nil
	}
	return unsent, c.Pass.Save(ctx)
}

// digestsOf returns digests of what a patch can change in u, and of what actions have written to it.
func digestsOf(u *unstructured.Unstructured) (content, writes string) {
	rest := maps.Clone(u.Object)
	delete(rest, "status")
	rest["metadata"] = []any{u.GetLabels(), u.GetAnnotations(), u.GetFinalizers(), u.GetOwnerReferences()}
	managed := slices.DeleteFunc(u.GetManagedFields(),
		func(e metav1.ManagedFieldsEntry) bool { return e.Manager != object.ActionManager })
	return object.DigestOf(rest), object.DigestOf(managed)
}
