// Package products finds real products' releases, which tests use as input.
// They are kept outside the repository: in ../shared/products beside it, or
// where HOPWISE_PRODUCTS says.
package products

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Dir returns the absolute path of the folder that has a product's releases,
// and skips the test if there is none.
func Dir(t testing.TB, product string) string {
	t.Helper()
	dir, err := filepath.Abs(filepath.Join(root(), product))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(dir); err != nil {
		t.Skipf("no releases of %s in %s: set HOPWISE_PRODUCTS to a folder that has them", product, dir)
	}
	return dir
}

// Health returns the folder of real custom resources with verdicts: ../shared/health, or where HOPWISE_HEALTH says.
// It skips the test if there is none.
func Health(t testing.TB) string {
	t.Helper()
	dir := cmp.Or(os.Getenv("HOPWISE_HEALTH"), filepath.Join(root(), "..", "health"))
	if _, err := os.Stat(dir); err != nil {
		t.Skipf("no custom resources with verdicts in %s: set HOPWISE_HEALTH to a folder that has them", dir)
	}
	return dir
}

func root() string {
	if dir := os.Getenv("HOPWISE_PRODUCTS"); dir != "" {
		return dir
	}
	// From this file, since tests change their working folder.
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..", "shared", "products")
}
