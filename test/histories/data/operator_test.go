package data

import (
	"context"
	"fmt"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	h "hopwise.dev/hopwise/test/internal/harness"
)

// operate plays an operator that reacts late: it gives each Widget a claim that the Widget owns, and then says that the
// Widget is ready. It also makes each StatefulSet's claim. A request that fails is sent again in the next round.
func operate(w *h.World, delay time.Duration) {
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	w.T.Cleanup(func() {
		stop()
		running.Wait()
	})
	claimed := map[types.UID]bool{}
	claim := func(u *unstructured.Unstructured, name string, owners ...metav1.OwnerReference) bool {
		claim := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "PersistentVolumeClaim", "spec": map[string]any{
			"accessModes": []any{"ReadWriteOnce"}, "resources": map[string]any{"requests": map[string]any{"storage": "1Gi"}},
		}}}
		claim.SetName(name)
		claim.SetOwnerReferences(owners)
		_, err := w.Resource(h.Claims, u.GetNamespace()).Create(ctx, claim, metav1.CreateOptions{})
		return err == nil || apierrors.IsAlreadyExists(err)
	}
	each := func(resource, namespace string, serve func(*unstructured.Unstructured) bool) {
		list, err := w.Resource(resource, namespace).List(ctx, metav1.ListOptions{})
		for i := 0; err == nil && i < len(list.Items); i++ {
			u := &list.Items[i]
			claimed[u.GetUID()] = claimed[u.GetUID()] || serve(u)
		}
	}
	serveSet := func(u *unstructured.Unstructured) bool { return claim(u, "data-"+u.GetName()+"-0") }
	serveWidget := func(u *unstructured.Unstructured) bool {
		if !claim(u, claimOf(u), *metav1.NewControllerRef(u, u.GroupVersionKind())) {
			return false
		}
		patch := fmt.Appendf(nil, `{"metadata": {"uid": %q}, "status": {"phase": "Ready"}}`, u.GetUID())
		_, err := w.Resource(widgets, w.NS).Patch(ctx, u.GetName(), types.MergePatchType, patch, metav1.PatchOptions{}, "status")
		return err == nil
	}
	running.Go(func() {
		wait.UntilWithContext(ctx, func(context.Context) {
			each(statefulSets, "$NS", serveSet)
			each(statefulSets, "$NS-b", serveSet)
			each(widgets, "$NS", serveWidget)
		}, delay)
	})
}

// claimOf returns the name of a Widget's claim. It has a part of the UID, as the last claim of that name may not be gone yet.
func claimOf(widget *unstructured.Unstructured) string {
	return widget.GetName() + "-" + string(widget.GetUID()[:4]) + "x"
}
