package owned

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/kube/applier"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/kube/stateful"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// expandClaims expands the claims of each StatefulSet that was just written. It reports, for each StatefulSet, whether
// claims stay smaller than its templates. A transient error becomes the error of the write, so that the write and the
// expansion are both tried again.
func (w *Writer) expandClaims(ctx context.Context, results []applier.Result) map[object.ID]bool {
	small := map[object.ID]bool{}
	for i, r := range results {
		if r.Err != nil || r.Object.ID.GroupKind() != object.StatefulSet {
			continue
		}
		claims, err := stateful.SmallClaims(ctx, w.view.Applier.Observer, r.Object)
		if err == nil {
			err = stateful.Expand(ctx, w.pass.Client, claims)
		}
		if cluster.Transient(err) {
			results[i].Err = err
		}
		small[r.Object.ID] = err != nil && len(claims) > 0
	}
	return small
}

// WarnOfClaims warns of the claims that could not be expanded, for as long as they are too small.
func (v *View) WarnOfClaims(ctx context.Context) {
	for _, entry := range v.Pass.Record.Inventory.Where(func(e *record.Entry) bool { return e.SmallClaims && e.Settled() }) {
		claims, err := stateful.SmallClaims(ctx, v.Applier.Observer, entry.Object)
		if len(claims) > 0 {
			v.Pass.Warnings.Add(stateful.DescribeSmall(entry.Object.ID, claims))
		} else if err == nil {
			v.Pass.Record.Inventory.NoteClaims(entry, false)
		}
	}
}

// replaceStuckPods deletes a StatefulSet's broken pod after a fix has replaced the template. The StatefulSet controller
// would otherwise wait for that pod for ever.
func (w *Writer) replaceStuckPods(ctx context.Context, objects []*object.Object) error {
	for _, o := range objects {
		if entry := w.pass.Record.Inventory.Get(o.ID); o.ID.GroupKind() != object.StatefulSet || !entry.Holds(o) {
			continue
		}
		item, err := w.view.Live(ctx, o)
		if err != nil {
			return err
		}
		if item == nil {
			continue
		}
		pod, err := stateful.StuckPod(ctx, w.view.Applier.Observer, item.Unstructured)
		if pod != nil {
			err = w.pass.Client.Delete(ctx, pod, metav1.DeletePropagationBackground)
		}
		if pod != nil && apierrors.IsForbidden(err) {
			w.pass.Warnings.Add(fmt.Sprintf("%s waits for a pod of an earlier template; "+
				"to replace that: %s", o.ID, object.IDOf(pod).Kubectl("delete")))
		} else if err != nil && !apierrors.IsForbidden(err) {
			return err
		}
	}
	return nil
}
