package frozen

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	h "hopwise.dev/hopwise/test/internal/harness"
	"hopwise.dev/hopwise/test/sandbox"
)

// The files of a format's folder. A record's name is also its product's namespace.
const (
	definition = "crd"
	atRest     = "at-rest"
	midHop     = "mid-hop"
)

const formatPrefix = "testdata/records/format-"

func TestRecords(t *testing.T) {
	current := formatPrefix + strconv.Itoa(recordFormat(t))
	if *capture {
		captureRecords(t, current)
	}
	folders, _ := filepath.Glob(formatPrefix + "*")
	if !slices.Contains(folders, current) {
		t.Errorf("there is no %s; write it with -capture", current)
	}
	for _, dir := range folders {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			// Each format has a cluster to itself, as it comes with the CRD of its time.
			cluster := h.Alone(t)
			restore(cluster, dir, definition)
			for record, check := range map[string]func(*h.World){atRest: checkAtRest, midHop: checkMidHop} {
				t.Run(record, func(t *testing.T) {
					t.Parallel()
					w := recordWorld(t, cluster.Sandbox, record)
					restore(w, dir, record)
					w.Kubectl("rollout", "status", "-n", record, "deployment/web")
					check(w)
				})
			}
		})
	}
}

func checkAtRest(w *h.World) {
	w.Run("status", "-o", "yaml").Want(0, "phase: Ready", "version: 1.0.0")
	w.Run("history", "-o", "yaml").Want(0, "kind: install", "result: Done", "to: 1.0.0")
	want(w, atRest, "1.0.0")
	w.Apply(0, "shop: Ready at 1.0.0")
	w.WroteNothing()

	// A backup tool restores no status, and the record is then found in its Secrets.
	w.Kubectl("patch", "installation", "shop", "-n", w.State, "--subresource=status", "--type=json", "-p", `[{"op": "remove", "path": "/status"}]`)
	w.Apply(0, "shop: Ready at 1.0.0")
	w.WroteNothing()

	// With the release gone from the catalog, a repair can come only from the record.
	w.Remove("releases/shop/1.0.0")
	w.Patch(h.ConfigMaps, atRest+"/settings", "data: {schema: drifted}")
	w.Apply(0)
	w.Has(h.ConfigMaps, atRest+"/settings", "data.schema", "1.0.0")

	want(w, atRest, "3.0.0")
	w.Apply(3, "2.0.0/confirm")
	finish(w, atRest)
	w.Took("shop", "upgrade 2.0.0", "upgrade 3.0.0") // The earlier history went with the status.
	w.WroteInOrder("patch jobs/migrate", "patch deployments/web")
}

func checkMidHop(w *h.World) {
	w.Run("status", "-o", "yaml").Want(0, "phase: Waiting", "version: 1.0.0", "target: 3.0.0", "- 2.0.0/confirm")
	w.Run("history", "-o", "yaml").Want(0, "kind: install", "result: Done", "to: 1.0.0")
	want(w, midHop, "3.0.0")
	w.Apply(3, "2.0.0/confirm")
	w.WroteNothing()

	// The rest of the hop, too, can then come only from the record.
	w.Remove("releases/shop/2.0.0")
	finish(w, midHop)
	w.Took("shop", "install 1.0.0", "upgrade 2.0.0", "upgrade 3.0.0")
	if w.Wrote("patch jobs")+w.Wrote("create jobs") > 0 {
		w.T.Errorf("the finished Job ran again: %q", w.Writes())
	}
}

// finish takes an installation from the approval in the hop to 2.0.0, on to 3.0.0.
func finish(w *h.World, namespace string) {
	w.Has(h.ConfigMaps, namespace+"/legacy", "data.use", "until 2.0.0")
	w.Run("approve", "shop").Want(0, "approved 2.0.0/confirm")
	w.Apply(0, "shop: Ready at 3.0.0")
	w.WroteInOrder("patch deployments/web", "delete configmaps/legacy", "patch deployments/web")
	w.Gone(h.ConfigMaps, namespace+"/legacy")
	w.Has(h.Deployments, namespace+"/web", h.Image, "web:3.0.0")
	w.Has(h.ConfigMaps, namespace+"/settings", "data.schema", "3.0.0")
}

func recordFormat(t *testing.T) int {
	var version struct{ RecordFormat int }
	out, err := exec.Command("hopwise", "version", "-o", "json").Output()
	if err == nil {
		err = json.Unmarshal(out, &version)
	}
	if err != nil {
		t.Fatal(err)
	}
	return version.RecordFormat
}

func recordWorld(t *testing.T, s *sandbox.Sandbox, record string) *h.World {
	w := h.In(t, s)
	w.State = record + "-state"
	w.Copy("testdata/records/releases", "releases")
	return w
}

func want(w *h.World, namespace, version string) {
	w.Want("shop: {namespace: " + namespace + ", version: " + version + "}")
}

// restore returns once the API server serves each object of a file, with the UID that it had.
func restore(w *h.World, dir, name string) {
	text, err := os.ReadFile(filepath.Join(dir, name+".yaml"))
	w.Must(err)
	for document := range strings.SplitSeq(string(text), "\n---\n") {
		u := &unstructured.Unstructured{}
		w.Must(yaml.Unmarshal([]byte(document), u))
		w.Must(w.Sandbox.Restore(w.T.Context(), u))
		resource, _ := meta.UnsafeGuessKindToResource(u.GroupVersionKind())
		w.AwaitField(u.GetAPIVersion()+"/"+resource.Resource, u.GetNamespace()+"/"+u.GetName(), "metadata.uid", string(u.GetUID()))
	}
}
