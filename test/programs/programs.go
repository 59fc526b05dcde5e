// Package programs finds the programs that test/tools/install has put in its cache.
package programs

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

// userCache is read at once, since some tests change HOME.
var userCache, userCacheErr = os.UserCacheDir()

func findCache() (string, error) {
	if dir := os.Getenv("HOPWISE_TOOLS"); dir != "" {
		return dir, nil
	}
	if userCacheErr != nil {
		return "", fmt.Errorf("%w: set HOPWISE_TOOLS to a folder for the tests' programs", userCacheErr)
	}
	return filepath.Join(userCache, "hopwise"), nil
}

// Sandbox returns the folder of the sandbox's programs, for the Kubernetes that HOPWISE_KUBERNETES picks.
// The folder must have the named programs.
func Sandbox(names ...string) (string, error) {
	cache, err := findCache()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "sandbox-"+cmp.Or(os.Getenv("HOPWISE_KUBERNETES"), "default"))
	for _, name := range names {
		if _, err := os.Stat(filepath.Join(dir, name)); err != nil {
			return "", fmt.Errorf("the sandbox needs %s in %s: run `make tools`", name, dir)
		}
	}
	return dir, nil
}

// AddToPath puts the programs that tests call, such as helm and sops, before all others on PATH.
func AddToPath() error { return addToPath() }

var addToPath = sync.OnceValue(func() error {
	cache, err := findCache()
	if err != nil {
		return err
	}
	return os.Setenv("PATH", filepath.Join(cache, "programs")+string(os.PathListSeparator)+os.Getenv("PATH"))
})

// Need puts the programs on PATH, and fails the test if one of the named ones is missing.
func Need(t testing.TB, names ...string) {
	t.Helper()
	if err := AddToPath(); err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		if _, err := exec.LookPath(name); err != nil {
			t.Fatalf("this test needs the %s program: run `make tools`", name)
		}
	}
}
