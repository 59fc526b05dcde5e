// Package install tests the ways to get Hopwise, and to put its agent in a cluster.
package install

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"hopwise.dev/hopwise/test/gitserver"
	h "hopwise.dev/hopwise/test/internal/harness"
	"hopwise.dev/hopwise/test/programs"
)

const (
	top  = "../.."
	host = runtime.GOOS + "/" + runtime.GOARCH
)

func TestMain(m *testing.M) { h.Main(m) }

// served returns a world whose repository has a git server, and a product that takes two hops from 1.0.0 to 3.0.0.
func served(t *testing.T) (*h.World, *gitserver.Repo) {
	t.Helper()
	w := h.New(t)
	repo := gitserver.New(t)
	w.Dir = repo.Dir
	migration := "actions: [{name: migrate, job: migrate.yaml}]"
	for version, rules := range map[string]string{"1.0.0": "", "2.0.0": migration, "3.0.0": "upgradeFrom: '>=2'"} {
		w.Release("shop/"+version, rules, h.Deployment("web", "web:"+version), h.ConfigMap("only-"+version, "x"))
	}
	w.Write("releases/shop/2.0.0/migrate.yaml", h.Job("migrate", "migrate"))
	w.Want("shop: {version: 1.0.0}")
	w.Commit()
	return w, repo
}

func tookTwoHops(w *h.World) {
	w.T.Helper()
	w.Took("shop", "install 1.0.0", "upgrade 2.0.0", "upgrade 3.0.0")
	w.Has(h.Deployments, "web", h.Image, "web:3.0.0")
	w.Gone(h.ConfigMaps, "only-1.0.0", "only-2.0.0")
}

func ownVersion(w *h.World) string {
	var about struct{ Version string }
	w.Must(json.Unmarshal([]byte(w.Run("version", "-o", "json").Want(0).Out), &about))
	return about.Version
}

// build runs a command that may compile for longer than the harness waits.
func build(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	programs.Need(t, program)
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "MAKEFLAGS=")
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	return string(output)
}

// makeForHost keeps to the build cache that the tests themselves have filled.
func makeForHost(t *testing.T, target, out string, more ...string) string {
	t.Helper()
	return build(t, top, "make", append([]string{target, "OUT=" + out, "PLATFORMS=" + host, "TRIMPATH=false"}, more...)...)
}

func read(w *h.World, path ...string) []byte {
	w.T.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	w.Must(err)
	return data
}

// file writes one outside the repository.
func file(w *h.World, content []byte) string {
	path := filepath.Join(w.T.TempDir(), "file")
	w.Must(os.WriteFile(path, content, 0o644))
	return path
}
