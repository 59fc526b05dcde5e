package engine

import (
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// inputWatch tells an agent of changes to the Secrets and ConfigMaps that renderings read.
type inputWatch struct {
	ids []object.ID
	// account is the service account that reads them, or "".
	account string
	stop    context.CancelFunc
}

// watch watches these objects, and stops watching the objects of an earlier call.
func (w *inputWatch) watch(ctx context.Context, e *Engine, account string, ids []object.ID, changed func()) {
	if slices.Equal(ids, w.ids) && account == w.account {
		return
	}
	if w.stop != nil {
		w.stop()
	}
	w.ids = ids
	w.account = account
	client := e.actingAs(account)
	ctx, w.stop = context.WithCancel(ctx)
	for _, id := range ids {
		resource := client.Dynamic.Resource(schema.GroupVersionResource{Version: "v1", Resource: strings.ToLower(id.Kind) + "s"})
		named := metav1.ListOptions{FieldSelector: "metadata.name=" + id.Name}
		go cluster.WatchAll(ctx, resource.Namespace(id.Namespace), named, func(map[string]*unstructured.Unstructured) { changed() })
	}
}
