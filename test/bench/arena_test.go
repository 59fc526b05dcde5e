package bench

import (
	"errors"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	h "hopwise.dev/hopwise/test/internal/harness"
)

// calm is how long nothing must have been written for the controllers to count as done.
const calm = 300 * time.Millisecond

// arena is a fresh sandbox in which one tool looks after one product.
type arena struct {
	*h.World
	tool    tool
	product product
	// kubeconfig is the tool's, and version what it last installed.
	kubeconfig, version string
}

func newArena(b *testing.B, t tool, p product) *arena {
	w := h.Alone(b)
	p.write(w)
	return &arena{World: w, tool: t, product: p, kubeconfig: w.Kubeconfig}
}

// move times the tool on its way through versions, from a cluster at rest.
func (a *arena) move(versions ...string) Sample {
	commands := a.tool.commands(move{a.World, a.product, a.version, versions})
	a.version = versions[len(versions)-1]
	settle(a.World)
	a.Mark()
	s := counted(a.World, timed(a.T, a.Dir, []string{"KUBECONFIG=" + a.kubeconfig}, commands...))
	s.Tool = a.tool.name
	a.verify()
	return s
}

// install is not timed. It tries twice, as stock cli-utils now and then never sees the status of a resource whose CRD came in the same run.
func (a *arena) install(version string) {
	for _, args := range a.tool.commands(move{a.World, a.product, "", []string{version}}) {
		if a.Exec(args[0], args[1:]...).Code != 0 {
			a.Exec(args[0], args[1:]...).Want(0)
		}
	}
	a.version = version
}

// settle waits until the controllers are done, so that no move pays for the one before.
func settle(w *h.World) {
	seen := ""
	since := time.Now()
	w.Eventually(func() error {
		list, err := w.Resource(h.ConfigMaps, "kube-public").List(w.T.Context(), metav1.ListOptions{Limit: 1})
		w.Must(err)
		if list.GetResourceVersion() != seen { // That of etcd as a whole.
			seen = list.GetResourceVersion()
			since = time.Now()
		}
		if time.Since(since) < calm {
			return errors.New("the cluster keeps changing")
		}
		return nil
	})
}

// verify fails unless the cluster has each object of the version, with its labels, data and images.
func (a *arena) verify() {
	listed := map[schema.GroupVersionResource]map[string]*unstructured.Unstructured{}
	for _, want := range a.product.release(a.World, a.version) {
		resource, _ := meta.UnsafeGuessKindToResource(want.GroupVersionKind())
		if listed[resource] == nil {
			list, err := a.Client.Resource(resource).List(a.T.Context(), metav1.ListOptions{})
			a.Must(err)
			listed[resource] = map[string]*unstructured.Unstructured{}
			for _, u := range list.Items {
				listed[resource][u.GetNamespace()+"/"+u.GetName()] = &u
			}
		}
		got := listed[resource][want.GetNamespace()+"/"+want.GetName()]
		if got == nil || !equality.Semantic.DeepDerivative(telling(want.Unstructured), telling(got)) {
			a.T.Fatalf("%s did not bring %s %s to %s", a.tool.name, want.GetKind(), want.GetName(), a.version)
		}
	}
}

// telling returns the parts of an object by which one release differs from another.
func telling(u *unstructured.Unstructured) []map[string]string {
	data, _, _ := unstructured.NestedStringMap(u.Object, "data")
	image := h.Field(u, "spec.template.spec.containers.0.image")
	labels := u.GetLabels()
	delete(labels, "app.kubernetes.io/managed-by") // Helm overwrites it.
	return []map[string]string{labels, data, {"image": image}}
}
