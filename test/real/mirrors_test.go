//go:build real

package real

import (
	"bytes"
	"fmt"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"io"
	"net/http"
	"strings"
	"testing"

	"hopwise.dev/hopwise/pkg/api"
	h "hopwise.dev/hopwise/test/internal/harness"
)

// testMirrors needs the operator that testOperator has installed. The node reaches no registry but the local one, and the
// mirror's folder there has only what hopwise images has listed.
func (c *cluster) testMirrors(t *testing.T) {
	w := c.world(t, "archive")
	postgres := func(minor int) string { return fmt.Sprintf("db.example.com/postgres:%s.%d", c.major, minor) }
	runs := func(name, image string) string {
		return fmt.Sprintf(`{apiVersion: batch/v1, kind: Job, metadata: {name: %s}, spec: {template: {spec: {
  restartPolicy: Never, containers: [{name: main, image: "%s", command: ["true"]}]}}}}`, name, image)
	}
	w.Release("archive/1.0.0", "", fmt.Sprintf(database, postgres(1)))
	w.Release("archive/2.0.0", "actions: [{name: migrate, from: <2.0.0, job: ../jobs/migrate.yaml}]", fmt.Sprintf(database, postgres(2)))
	w.Write("releases/archive/jobs/migrate.yaml", runs("migrate", "db.example.com/psql:1"))
	w.Write("releases/archive/3.0.0/Chart.yaml", "{apiVersion: v2, name: archive, version: 3.0.0}")
	w.Write("releases/archive/3.0.0/templates/db.yaml", fmt.Sprintf(database, postgres(3)))
	w.Write("releases/archive/3.0.0/templates/hook.yaml", h.With(runs("hook", "busybox:1"), "annotations: {helm.sh/hook: 'pre-install,pre-upgrade'}"))
	addVolume(w, "archive")
	c.settings = "mirrors: {db.example.com: " + registryHost + "/mirror, docker.io/library: " + registryHost + "/mirror}\n"
	want := func(version string) {
		entry := "{version: " + version + ", settle: 5s}"
		c.want(w, "archive", entry)
		for line := range strings.Lines(w.Run("images", "archive", "--mirrors").Want(0).Out) {
			image, mirror, _ := strings.Cut(strings.TrimSpace(line), " ")
			copyImage(w, strings.TrimPrefix(image, "db.example.com/"), strings.TrimPrefix(mirror, registryHost+"/"))
		}
		c.commit(w, "archive", entry)
		w.AwaitStatus("archive", api.PhaseReady, version)
	}
	want("1.0.0")
	want("3.0.0")
	w.Took("archive", "install 1.0.0", "upgrade 2.0.0", "upgrade 3.0.0")
	w.Has(h.Pods, "db-1", "spec.containers.0.image", registryHost+"/mirror/postgres:"+c.major+".3")
	w.Has(h.Pods, "db-1", "status.containerStatuses.0.ready", "true")
	w.Has(h.Jobs, "hook", "status.succeeded", "1")
}

// copyImage copies within the registry, whose repositories share their blobs.
func copyImage(w *h.World, from, to string) {
	send := func(method, name string, body []byte) []byte {
		address := "http://" + registryHost + "/v2/" + strings.Replace(name, ":", "/manifests/", 1)
		request, err := http.NewRequestWithContext(w.T.Context(), method, address, bytes.NewReader(body))
		w.Must(err)
		request.Header.Set("Content-Type", string(types.OCIManifestSchema1))
		response, err := http.DefaultClient.Do(request)
		w.Must(err)
		defer response.Body.Close()
		answer, err := io.ReadAll(response.Body)
		if err != nil || response.StatusCode >= http.StatusMultipleChoices {
			w.T.Fatalf("%s %s: %s, %v", method, name, response.Status, err)
		}
		return answer
	}
	send(http.MethodPut, to, send(http.MethodGet, from, nil))
}
