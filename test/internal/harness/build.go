package harness

import (
	"os"
	"path/filepath"
	"testing"
)

// SourceDir returns an empty folder for a copy of Hopwise's source, which is removed when the test ends. Its path is
// the same in each run, because Go's build cache keeps a package under its folder. The name must be the test's own.
func SourceDir(t testing.TB, name string) string {
	t.Helper()
	dir, err := filepath.Abs(filepath.Join("..", "..", "bin", "_source", name))
	if err == nil {
		err = os.RemoveAll(dir)
	}
	if err == nil {
		err = os.MkdirAll(dir, 0o755)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) }) // The next run tries again.
	return dir
}
