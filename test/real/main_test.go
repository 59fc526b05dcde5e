//go:build real

package real

import (
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"hopwise.dev/hopwise/test/gitserver"
	h "hopwise.dev/hopwise/test/internal/harness"
)

const (
	top    = "../.."
	nodeIP = "10.0.0.1"
	leases = "coordination.k8s.io/v1/leases"
)

func TestMain(m *testing.M) { h.Main(m) }

// cluster is the node, with an agent that follows a repository. Each test adds its products to the one cluster file.
type cluster struct {
	repo *gitserver.Repo
	// url is where pods reach the repository.
	url     string
	entries map[string]string
	// settings are the cluster file's lines before its products.
	settings string
	// version is the agent's, and ownEntry what bootstrap printed for it to manage itself.
	version, ownEntry string
	// major is the version of PostgreSQL.
	major string
}

func TestOnARealNode(t *testing.T) {
	c := newCluster(t)
	c.bootstrap(t, "hopwise")
	t.Run("two migrations behind backups, with the agent deleted in each", c.testMigrations)
	t.Run("a typo in an image stops the hop before its migration", c.testTypo)
	t.Run("a version that crashes after a few seconds is rolled back", c.testCrash)
	t.Run("an operator and its database", c.testOperator)
	t.Run("a database, a hook and an action from a mirror", c.testMirrors)
	t.Run("a file that only Vault can open", c.testVault)
	t.Run("the agent upgrades itself", c.testSelf)
}

// newCluster serves the images, this program's among them, and a repository with no products.
func newCluster(t *testing.T) *cluster {
	if os.Getenv("HOPWISE_NODE") == "" {
		t.Fatal("this test changes its cluster, and runs only on the node that make test-real starts")
	}
	c := &cluster{repo: gitserver.New(t), entries: map[string]string{}}
	w := c.world(t, "default")
	serveRegistry(w)
	pushBusybox(w)
	c.major = pushPostgres(w)
	c.version = versionOf(w, "hopwise")
	pushAs(w, agentImage(w), "hopwise:"+c.version)

	w.Want()
	w.Commit()
	c.url = serveToPods(w, c.repo)
	return c
}

func versionOf(w *h.World, program string) string {
	var about struct{ Version string }
	w.Must(json.Unmarshal([]byte(w.Exec(program, "version", "-o", "json").Want(0).Out), &about))
	return about.Version
}

// bootstrap has a program install the agent of its own version.
func (c *cluster) bootstrap(t *testing.T, program string) {
	w := c.world(t, "default")
	printed := w.Exec(program, "bootstrap", "--repo", c.url, "--image", registryHost+"/hopwise").Want(0, "the agent is ready").Out
	_, c.ownEntry, _ = strings.Cut(printed, "\n\n")
}

// serveToPods returns the repository's URL at the node's own address, as a pod's loopback is not the node's.
func serveToPods(w *h.World, repo *gitserver.Repo) string {
	local, err := url.Parse(repo.URL)
	w.Must(err)
	server := httptest.NewUnstartedServer(httputil.NewSingleHostReverseProxy(&url.URL{Scheme: local.Scheme, Host: local.Host}))
	server.Listener, err = net.Listen("tcp", nodeIP+":0")
	w.Must(err)
	server.Start()
	w.T.Cleanup(server.Close)
	return server.URL + local.Path
}

// world shows how the cluster stands if its test fails.
func (c *cluster) world(t *testing.T, namespace string) *h.World {
	w := h.OnNode(t, namespace)
	w.Dir = c.repo.Dir
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(w.Exec("sh", "-c", `hopwise status; hopwise history; kubectl get pods -A; kubectl get events -n $NS | tail -30
				kubectl logs -n hopwise-system -l app.kubernetes.io/name=hopwise --tail 40 --prefix`).Out)
		}
	})
	return w
}

// want sets a product's entry.
func (c *cluster) want(w *h.World, product, entry string) {
	c.entries[product] = product + ": " + w.Expand(entry)
	w.Write("clusters/test.yaml", c.settings+"products: {"+strings.Join(slices.Sorted(maps.Values(c.entries)), ", ")+"}\n")
}

// commit sets a product's entry, and pushes.
func (c *cluster) commit(w *h.World, product, entry string) {
	c.want(w, product, entry)
	w.Commit()
}

func agentPods(w *h.World) []string {
	return strings.Fields(w.Kubectl("get", "pods", "-n", w.State, "-l", "app.kubernetes.io/name=hopwise", "-o", "jsonpath={.items[*].metadata.name}"))
}

// leader returns the name of the pod that holds the lease, or "".
func leader(w *h.World) string {
	holder := h.Field(w.Get(leases, w.State+"/hopwise"), "spec.holderIdentity")
	pod, _, _ := strings.Cut(strings.TrimPrefix(holder, "agent@"), "/")
	return pod
}

// addVolume gives the next claim a folder of the node's.
func addVolume(w *h.World, name string) {
	folder := "/var/lib/volumes/" + name
	w.Must(os.MkdirAll(folder, 0o755))
	w.Must(os.Chmod(folder, 0o777))
	w.Create(fmt.Sprintf(`{apiVersion: v1, kind: PersistentVolume, metadata: {name: %s},
		spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], hostPath: {path: %s}}}`, name, folder))
}
