package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	h "hopwise.dev/hopwise/test/internal/harness"
)

const statefulSets = "apps/v1/statefulsets"

func database(image, app, size string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {replicas: 2, serviceName: db, selector: {matchLabels: {app: %s}},
  template: {metadata: {labels: {app: %[1]s}}, spec: {containers: [{name: main, image: %q}]}}, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete},
  volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: $NS, accessModes: [ReadWriteOnce], resources: {requests: {storage: %s}}}}]}}`, app, image, size)
}

// provideVolumes creates a class, and two volumes of it.
func provideVolumes(w *h.World, expands bool) {
	w.Create(fmt.Sprintf("{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: $NS}, provisioner: example.com/none, allowVolumeExpansion: %t}", expands))
	for _, name := range []string{"a", "b"} {
		w.Create("{apiVersion: v1, kind: PersistentVolume, metadata: {name: $NS-" + name + "}, " +
			"spec: {storageClassName: $NS, accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /data}}}")
	}
}

// uids fails if one of the objects is being deleted.
func uids(w *h.World, resource string) (all []string) {
	w.T.Helper()
	for _, u := range w.List(resource) {
		all = append(all, string(u.GetUID()))
		if u.GetDeletionTimestamp() != nil {
			w.T.Fatalf("%s is being deleted", u.GetName())
		}
	}
	return all
}

// advised returns what a message's remedy gives to copy, from a start to the end of its line or clause.
func advised(w *h.World, r h.Result, start string) string {
	w.T.Helper()
	at := strings.Index(r.Out, start)
	if at < 0 {
		w.T.Fatalf("there is no %q in: %s", start, r.Out)
	}
	return strings.FieldsFunc(r.Out[at:], func(r rune) bool { return r == '\n' || r == ';' })[0]
}

const claimSize = "spec.resources.requests.storage"

func TestARecreatedStatefulSetKeepsItsClaims(t *testing.T) {
	for name, c := range map[string]struct {
		app, size string
		expands   bool
	}{"expanded": {"db", "2Gi", true}, "too small": {"db", "2Gi", false}, "new selector": {"other", "1Gi", false}} {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			provideVolumes(w, c.expands)
			w.Release("shop/1.0.0", "", database("db", "db", "1Gi"))
			w.Release("shop/2.0.0", "", database("db", c.app, c.size))
			installed(w)
			claims := uids(w, h.Claims)
			pods := uids(w, h.Pods)
			w.Want("shop: {version: 2.0.0, rules: [" + advised(w, w.Apply(1, "Blocked", "immutable"), "{select") + "]}")
			r := w.Apply(0)
			if !slices.Equal(uids(w, h.Claims), claims) || slices.Equal(uids(w, h.Pods), pods) != (c.app == "db") {
				t.Fatalf("the claims were %q, and the pods %q", claims, pods)
			}
			if name == "too small" {
				r.Want(0, "data-db-0, data-db-1")
				w.Patch("storage.k8s.io/v1/storageclasses", "/$NS", `{"allowVolumeExpansion": true}`)
				w.Eventually(func() error { // The server's admission has a cache of the classes.
					_, err := w.Resource(h.Claims, "$NS").Patch(t.Context(), "data-db-1", types.MergePatchType,
						[]byte(`{"spec":{"resources":{"requests":{"storage":"2Gi"}}}}`), metav1.PatchOptions{})
					return err
				})
				follow(w, r)
				if out := w.Apply(0).Out; strings.Contains(out, "smaller") {
					t.Error(out)
				}
			}
			w.Has(h.Claims, "data-db-0", claimSize, c.size)
		})
	}
}

func TestAStatefulSetThatGoesLeavesItsClaims(t *testing.T) {
	for name, entry := range map[string]string{"prune": "version: 2.0.0", "uninstall": "absent: true", "action": "version: 3.0.0"} {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			provideVolumes(w, false)
			w.Release("shop/1.0.0", "", database("db", "db", "1Gi"))
			w.Release("shop/2.0.0", "", h.ConfigMap("a", "2"))
			w.Release("shop/3.0.0", "actions: [{name: go, delete: {select: {kind: StatefulSet, name: db}}}]", h.ConfigMap("a", "3"))
			installed(w)
			claims := uids(w, h.Claims)
			w.Want("shop: {" + entry + "}")
			w.Apply(0)
			w.Gone(statefulSets, "db")
			for _, claim := range w.List(h.Claims) {
				if len(claim.GetOwnerReferences()) > 0 {
					t.Errorf("%s is still owned", claim.GetName())
				}
			}
			if got := uids(w, h.Claims); len(got) != 2 || !slices.Equal(got, claims) {
				t.Errorf("the claims were %q, and are %q", claims, got)
			}
		})
	}
}

func TestAStuckPodIsReplacedOnceTheFixHasArrived(t *testing.T) {
	w := world(t)
	provideVolumes(w, false)
	w.Release("shop/1.0.0", "", database("db:1", "db", "1Gi"))
	w.Release("shop/2.0.0", brief, database("db:never-starts", "db", "1Gi"))
	w.Release("shop/2.0.1", "", database("db:2", "db", "1Gi"))
	installed(w)
	w.Apply(1, "timed out")
	w.Want("shop: {version: 2.0.1}")
	w.Apply(0)
	w.Has(h.Pods, "db-0", "spec.containers.0.image", "db:2")
}

func TestAClaimThatWasExpandedByHandStays(t *testing.T) {
	w := world(t)
	provideVolumes(w, true)
	w.Release("shop/1.0.0", "", claim)
	w.Release("shop/2.0.0", "", h.With(claim, "labels: {a: b}"))
	installed(w)
	w.Patch(h.Claims, "data", `{"spec": {"resources": {"requests": {"storage": "5Gi"}}}}`)
	for _, version := range []string{"1.0.0", "2.0.0"} {
		w.Want("shop: {version: " + version + "}")
		w.Apply(0)
		w.Has(h.Claims, "data", claimSize, "5Gi")
		w.Mark()
		w.Apply(0)
		w.WroteNothing()
	}
}
