package action

import (
	"context"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/kube/stateful"
	"hopwise.dev/hopwise/pkg/internal/kube/workload"
	"hopwise.dev/hopwise/pkg/internal/model/health"
	"hopwise.dev/hopwise/pkg/internal/model/object"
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
