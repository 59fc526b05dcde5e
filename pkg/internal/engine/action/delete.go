package action

import (
	"context"
	"net/http"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/kube/stateful"
	"hopwise.dev/hopwise/pkg/internal/kube/workload"
	"hopwise.dev/hopwise/pkg/internal/model/health"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/parallel"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
)

// delete deletes a target. It is done when the target is gone, and the pods of its workloads are gone too.
func (r Runner) delete(ctx context.Context, t *record.Target) (step.Outcome, error) {
	u, err := r.read(ctx, *t)
	if u != nil && u.GetDeletionTimestamp() == nil {
		if safe, err := stateful.DetachClaims(ctx, r.Pass.Client, u); !safe {
			return step.Is(step.Working, "%s", stateful.Detaching).Polled(), err
		}
		if err := r.remove(ctx, u); apierrors.IsTooManyRequests(err) {
			return step.Is(step.Working, "cannot be evicted yet: %v", err).Polled(), nil
		} else if err != nil {
			return step.Outcome{}, err
		}
		u, err = r.read(ctx, *t)
	}
	if u != nil {
		return step.Is(step.Working, "%s", health.Terminating(u)).Polled(), nil
	}
	if err != nil || len(t.Workloads) == 0 {
		return step.Outcome{}, err
	}
	pods, err := workload.Take(ctx, r.Pass.Observer, workload.Scope(t.Workloads), r.Pass.Timer.Now())
	if err != nil {
		return step.Outcome{}, err
	}
	if pod := pods.PodLeftBy(t.UID, t.Workloads); pod != "" {
		return step.Is(step.Working, "is deleted, and its pod %s is still stopping", pod).Polled(), nil
	}
	return step.Outcome{}, nil
}

func (r Runner) remove(ctx context.Context, u *unstructured.Unstructured) error {
	switch kind := u.GroupVersionKind().GroupKind(); {
	case kind == object.Pod:
		return r.evict(ctx, u)
	case kind.Group == "apps" || kind.Group == "batch":
		return r.Pass.Client.Delete(ctx, u, metav1.DeletePropagationForeground)
	}
	return r.Pass.Client.Delete(ctx, u, metav1.DeletePropagationBackground)
}

func (r Runner) evict(ctx context.Context, pod *unstructured.Unstructured) error {
	// While a PodDisruptionBudget is still being computed, the server says to retry in ten seconds. No step may block,
	// so the client must not wait and send the request again.
	pods, err := r.Pass.Client.Unresent(http.StatusTooManyRequests).Resource(ctx, pod.GroupVersionKind(), pod.GetNamespace())
	if err != nil {
		return err
	}
	_, err = pods.Create(ctx, &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "policy/v1", "kind": "Eviction",
		"metadata":      map[string]any{"name": pod.GetName(), "namespace": pod.GetNamespace()},
		"deleteOptions": map[string]any{"preconditions": map[string]any{"uid": string(pod.GetUID())}},
	}}, metav1.CreateOptions{}, "eviction")
	if apierrors.IsNotFound(err) || apierrors.IsConflict(err) {
		return nil
	}
	return err
}

// awaitConsentFor waits for an approval if a patch of some targets, or else their deletion, would take data that the hop
// may not delete.
func (r Runner) awaitConsentFor(ctx context.Context, patch *api.Patch, targets []record.Target) (step.Outcome, error) {
	open := slices.DeleteFunc(slices.Clone(targets), func(t record.Target) bool {
		return t.Done || t.GroupKind() == object.Pod || (patch != nil && t.GroupKind() != object.StatefulSet)
	})
	objects, err := parallel.Map(ctx, r.Pass.Client.Concurrency, open, r.read)
	if err != nil {
		return step.Outcome{}, err
	}
	objects = slices.DeleteFunc(objects, func(u *unstructured.Unstructured) bool { return u == nil || u.GetDeletionTimestamp() != nil })
	losses, err := r.Pass.LossesBy(ctx, patch, objects)
	if err != nil {
		return step.Outcome{}, err
	}
	return r.AwaitConsent(losses), nil
}

// holdsData reports whether a live object is data, or would take data along.
func (r Runner) holdsData(ctx context.Context, u *unstructured.Unstructured) (bool, error) {
	if rules.IsData(u) || object.DeletesClaimsWhen(u, "whenDeleted") {
		return true, nil
	}
	losses, err := r.Pass.LossesBy(ctx, nil, []*unstructured.Unstructured{u})
	return len(losses) > 0, err
}

// deleteUnlessData deletes what a hook or an action has left, unless it holds data.
func (r Runner) deleteUnlessData(ctx context.Context, u *unstructured.Unstructured) error {
	if holds, err := r.holdsData(ctx, u); holds || err != nil {
		return err
	}
	return r.Pass.Client.Delete(ctx, u, metav1.DeletePropagationBackground)
}
