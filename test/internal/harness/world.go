package harness

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/clientcmd"

	"hopwise.dev/hopwise/test/sandbox"
)

// patience is long, as a busy machine is slow. No passing test waits it out.
const patience = 5 * time.Minute

// World is one test's repository, user and namespaces.
type World struct {
	T       testing.TB
	Sandbox *sandbox.Sandbox
	// Client is an administrator's, and is not audited.
	Client dynamic.Interface
	// NS is a name that no other test has. It stands for $NS in files and commands.
	NS string
	// State is the state namespace.
	State string
	// Dir is the repository.
	Dir string
	// Kubeconfig is that of the user NS, whom hopwise runs as.
	Kubeconfig string

	admin, kubectl string
	// marked is how many of the user's requests are behind Mark.
	marked int
	// standIn is the agent that does the work of Apply, or nil.
	standIn *Process
}

var worlds atomic.Int64

// New returns a world in the shared sandbox.
func New(t testing.TB) *World {
	t.Helper()
	s, err := shared()
	if err != nil {
		t.Fatal(err)
	}
	return Sharing(t, s)
}

// Sharing returns a world in a sandbox that has others, with a state namespace of its own.
func Sharing(t testing.TB, s *sandbox.Sandbox) *World {
	t.Helper()
	w := In(t, s)
	w.State = w.NS + "-state"
	return w
}

// Alone returns a world with a sandbox to itself, for a test that needs fixed
// names, or disturbs the whole cluster. It has the default state namespace.
func Alone(t testing.TB) *World {
	t.Helper()
	s, err := sandbox.Start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Stop)
	return In(t, s)
}

// In returns a world in a given sandbox, with the default state namespace.
func In(t testing.TB, s *sandbox.Sandbox) *World {
	t.Helper()
	w := &World{
		T: t, Sandbox: s, Client: dynamic.NewForConfigOrDie(s.Config()),
		NS: fmt.Sprintf("t%d", worlds.Add(1)), State: "hopwise-system", Dir: t.TempDir(),
		kubectl: s.Bin("kubectl"),
	}
	var err error
	w.Kubeconfig, err = s.Kubeconfig(w.NS)
	w.Must(err)
	w.admin, err = s.Kubeconfig(w.NS + "-person")
	w.Must(err)
	return w
}

// OnNode returns a world on the real node that the test runs in. It has no sandbox, and so no audit log.
func OnNode(t testing.TB, namespace string) *World {
	t.Helper()
	kubeconfig := os.Getenv("KUBECONFIG")
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		t.Fatal(err)
	}
	config.QPS = -1
	return &World{
		T: t, Client: dynamic.NewForConfigOrDie(config), NS: namespace, State: "hopwise-system", Dir: t.TempDir(),
		Kubeconfig: kubeconfig, admin: kubeconfig, kubectl: "kubectl",
	}
}

// Must ends the test if err is set.
func (w *World) Must(err error) {
	w.T.Helper()
	if err != nil {
		w.T.Fatal(err)
	}
}

// Expand replaces $NS.
func (w *World) Expand(text string) string { return strings.ReplaceAll(text, "$NS", w.NS) }

// Write puts a file in the repository.
func (w *World) Write(path, content string) {
	w.T.Helper()
	path = filepath.Join(w.Dir, path)
	w.Must(os.MkdirAll(filepath.Dir(path), 0o755))
	w.Must(os.WriteFile(path, []byte(w.Expand(content)), 0o644))
}

// Edit replaces old, which must be there, in a file of the repository.
func (w *World) Edit(path, old, replacement string) {
	w.T.Helper()
	content, err := os.ReadFile(filepath.Join(w.Dir, path))
	w.Must(err)
	if !strings.Contains(string(content), old) {
		w.T.Fatalf("%s has no %q", path, old)
	}
	w.Write(path, strings.ReplaceAll(string(content), old, replacement))
}

// Remove deletes a file or folder of the repository.
func (w *World) Remove(path string) {
	w.T.Helper()
	w.Must(os.RemoveAll(filepath.Join(w.Dir, path)))
}

// Copy copies a folder's content to a path of the repository.
func (w *World) Copy(from, path string) {
	w.T.Helper()
	w.Must(os.CopyFS(filepath.Join(w.Dir, path), os.DirFS(from)))
}

// Release writes a release, given as PRODUCT/VERSION, of a product in the namespace NS.
func (w *World) Release(release, rules string, manifests ...string) {
	w.T.Helper()
	product := filepath.Join("releases", filepath.Dir(release), "product.yaml")
	if _, err := os.Stat(filepath.Join(w.Dir, product)); err != nil {
		w.Write(product, "namespace: $NS\n")
	}
	w.Write("releases/"+release+"/release.yaml", rules)
	if len(manifests) > 0 {
		w.Write("releases/"+release+"/objects.yaml", strings.Join(manifests, "\n---\n"))
	}
}

// Want writes the cluster file, from entries such as "shop: {version: 1.0.0}".
func (w *World) Want(entries ...string) {
	w.T.Helper()
	w.Write("clusters/test.yaml", "products: {"+strings.Join(entries, ", ")+"}\n")
}

// Commit commits the whole repository, and returns the hash.
func (w *World) Commit() string {
	w.T.Helper()
	w.Exec("git", "init", "-q", "-b", "main").Want(0)
	w.Exec("git", "add", "-A").Want(0)
	w.Exec("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false",
		"commit", "-q", "--allow-empty", "-m", "Change").Want(0)
	return strings.TrimSpace(w.Exec("git", "rev-parse", "HEAD").Want(0).Out)
}

// Eventually waits until check returns nil.
func (w *World) Eventually(check func() error) {
	w.T.Helper()
	deadline := time.Now().Add(patience)
	for err := check(); err != nil; err = check() {
		if time.Now().After(deadline) {
			w.T.Fatalf("still, after %s: %v", patience, err)
		}
		<-time.After(50 * time.Millisecond)
	}
}
