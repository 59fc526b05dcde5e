package install

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	h "hopwise.dev/hopwise/test/internal/harness"
)

// upgradeWith runs a program in the user's repository, which is outside Hopwise's.
func upgradeWith(w *h.World, program string) {
	w.Exec(program, "apply", "--state-namespace", w.State).Want(0)
	w.Want("shop: {version: 3.0.0}")
	w.Exec(program, "apply", "--state-namespace", w.State).Want(0)
	tookTwoHops(w)
}

func TestProgramFromAnArchive(t *testing.T) {
	t.Parallel()
	w, _ := served(t)
	out := t.TempDir()
	unpacked := t.TempDir()
	makeForHost(t, "dist", out)
	name := fmt.Sprintf("hopwise_%s_%s_%s.tar.gz", ownVersion(w), runtime.GOOS, runtime.GOARCH)
	got := string(read(w, out, "checksums.txt"))
	want := fmt.Sprintf("%x  %s\n", sha256.Sum256(read(w, out, name)), name)
	if got != want {
		t.Errorf("checksums.txt has %q, want %q", got, want)
	}
	build(t, unpacked, "tar", "-xzf", filepath.Join(out, name))
	upgradeWith(w, filepath.Join(unpacked, "hopwise"))
}

// The clone has what is committed, so this fails if a file that the program embeds is not.
func TestProgramFromGoInstall(t *testing.T) {
	t.Parallel()
	checkout, err := filepath.Abs(top)
	if _, absent := os.Stat(filepath.Join(checkout, ".git")); err != nil || absent != nil {
		t.Fatal("this test needs Hopwise's source as a git checkout")
	}
	w, _ := served(t)
	clone := h.SourceDir(t, "clone")
	bin := t.TempDir()
	build(t, clone, "git", "clone", "-q", "--depth=1", "file://"+checkout, ".")
	build(t, clone, "env", "GOBIN="+bin, "go", "install", "./cmd/hopwise")
	w.Must(os.RemoveAll(clone))
	upgradeWith(w, filepath.Join(bin, "hopwise"))
}
