//go:build real

package real

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"hopwise.dev/hopwise/pkg/api"
	h "hopwise.dev/hopwise/test/internal/harness"
	"hopwise.dev/hopwise/test/products"
)

const database = `{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: db},
  spec: {instances: 1, imageName: "%s", storage: {size: 1Gi}, smartShutdownTimeout: 1}}`

func (c *cluster) testOperator(t *testing.T) {
	w := c.world(t, "ledger")
	w.Copy(top+"/releases/cloudnative-pg", "releases/cloudnative-pg")
	for _, version := range []string{"1.29.2", "1.30.0"} {
		pushOperator(w, version)
		manifest, err := os.ReadFile(filepath.Join(products.Dir(t, "cloudnative-pg"), version, "cnpg-"+version+".yaml"))
		w.Must(err)
		w.Write("releases/cloudnative-pg/"+version+"/operator.yaml", strings.ReplaceAll(string(manifest), "ghcr.io/cloudnative-pg", registryHost))
	}
	var images []string
	for i, rules := range []string{"", "", "upgradeFrom: '>=2.0.0'"} {
		images = append(images, fmt.Sprintf("%s/postgres:%s.%d", registryHost, c.major, i+1))
		w.Release(fmt.Sprintf("ledger/%d.0.0", i+1), rules, fmt.Sprintf(database, images[i]))
	}
	addVolume(w, "ledger")
	c.commit(w, "cloudnative-pg", "{version: 1.29.2}")
	w.AwaitStatus("cloudnative-pg", api.PhaseReady, "1.29.2")
	c.commit(w, "ledger", "{version: 1.0.0}")
	w.AwaitStatus("ledger", api.PhaseReady, "1.0.0")
	psql := func(sql string) string {
		return strings.TrimSpace(w.Kubectl("exec", "db-1", "-c", "postgres", "--", "psql", "-Atc", sql))
	}
	psql("CREATE TABLE entries AS SELECT generate_series(1, 1000) AS id")

	c.commit(w, "cloudnative-pg", "{version: 1.30.0}")
	w.AwaitStatus("cloudnative-pg", api.PhaseReady, "1.30.0")
	w.Has(h.Pods, "db-1", "spec.initContainers.0.image", registryHost+"/cloudnative-pg:1.30.0")
	w.Has(h.Pods, "db-1", "status.containerStatuses.0.ready", "true")

	served := watchReadyImages(w)
	c.commit(w, "ledger", "{version: 3.0.0, settle: 5s}")
	w.AwaitStatus("ledger", api.PhaseReady, "3.0.0")
	w.Has(h.Pods, "db-1", "spec.containers.0.image", images[2])
	w.Has(h.Pods, "db-1", "status.containerStatuses.0.ready", "true")
	w.Took("ledger", "install 1.0.0", "upgrade 2.0.0", "upgrade 3.0.0")
	if got := served(); !slices.Equal(got, images) {
		t.Errorf("the database was ready with %q, want %q", got, images)
	}
	if got := psql("SELECT sum(id) FROM entries"); got != "500500" {
		t.Errorf("the rows add up to %s", got)
	}
	w.Run("health", "ledger").Want(0, "Cluster ledger/db", "healthy", "the built-in rule cloudnative-pg-cluster")

	// A renamed Cluster starts empty. It does so only after an approval, and the old one is kept with its rows.
	addVolume(w, "ledger-renamed")
	w.Release("ledger/4.0.0", "", strings.Replace(fmt.Sprintf(database, images[2]), "name: db", "name: renamed", 1))
	c.commit(w, "ledger", "{version: 4.0.0, settle: 0s}")
	w.AwaitStatus("ledger", api.PhaseWaiting, "3.0.0", "PersistentVolumeClaim ledger/db-1", "4.0.0/data")
	w.Gone(h.Claims, "renamed-1")
	w.Run("approve", "ledger", "4.0.0/data").Want(0)
	w.AwaitStatus("ledger", api.PhaseReady, "4.0.0", "kept Cluster ledger/db")
	w.Has(h.Pods, "renamed-1", "status.containerStatuses.0.ready", "true")
	if got := psql("SELECT sum(id) FROM entries"); got != "500500" {
		t.Errorf("after the rename, the rows add up to %s", got)
	}
}

// watchReadyImages returns a function that ends the watch, and gives each image with which an instance was ready, in order.
func watchReadyImages(w *h.World) func() []string {
	watch, err := w.Resource(h.Pods, w.NS).Watch(w.T.Context(), metav1.ListOptions{LabelSelector: "cnpg.io/podRole=instance"})
	w.Must(err)
	var images []string
	var watching sync.WaitGroup
	watching.Go(func() {
		for event := range watch.ResultChan() {
			var pod corev1.Pod
			u, isPod := event.Object.(*unstructured.Unstructured)
			if !isPod || runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, &pod) != nil {
				continue
			}
			if len(pod.Status.ContainerStatuses) > 0 && pod.Status.ContainerStatuses[0].Ready {
				images = append(images, pod.Spec.Containers[0].Image)
			}
		}
	})
	return func() []string {
		watch.Stop()
		watching.Wait()
		return slices.Compact(images)
	}
}
