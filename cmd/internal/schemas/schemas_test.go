package main

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"

	"hopwise.dev/hopwise/pkg/cli"
)

const root = "../../.."

func validate(t *testing.T, kind string, text []byte) error {
	t.Helper()
	compiled, err := jsonschema.NewCompiler().Compile(filepath.Join(root, "docs", "schemas", kind+".json"))
	if err != nil {
		t.Fatal(err)
	}
	var document any
	if err := yaml.Unmarshal(text, &document); err != nil {
		t.Fatal(err)
	}
	return compiled.Validate(document)
}

func TestSchemasAreCurrent(t *testing.T) {
	out := t.TempDir()
	if err := write(filepath.Join(root, "pkg", "api"), filepath.Join(out, "schemas")); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"schemas/product.json", "schemas/release.json", "schemas/cluster.json", "files.md"} {
		fresh, _ := os.ReadFile(filepath.Join(out, name))
		kept, _ := os.ReadFile(filepath.Join(root, "docs", name))
		if !bytes.Equal(fresh, kept) || !bytes.Contains(fresh, []byte("lists JSON pointers")) {
			t.Errorf("%s is out of date, or lacks its descriptions: run make generate", name)
		}
	}
}

func TestSchemasAgreeWithLint(t *testing.T) {
	files := map[string]string{"product": "releases/a/product.yaml", "release": "releases/a/1.10.0/release.yaml", "cluster": "clusters/c.yaml"}
	for _, c := range []struct {
		kind, text string
		valid      bool
	}{
		{"cluster", "products: {}", true},
		{"cluster", "{kubernetesVersion: 1.30, labels: {edge: true}, products: {a: {version: 1.10, values: {x: [1]}}, b: null}}", true},
		{"cluster", "{apiVersion: hopwise.dev/v1, kind: Cluster, extends: ../empty.yaml}", true},
		{"cluster", "{windows: [{schedule: 0 2 * * SAT, duration: 4h}], freezes: [{from: 2027-12-20, until: 2028-01-03}]}", true},
		{"cluster", "windows: [{duration: 4h}]", false},
		{"cluster", "products: {a: {version: 1.10, onFailure: retry}}", false},
		{"cluster", "products: {a: {vrsion: 1.10}}", false},
		{"cluster", "kind: Release", false},
		{"product", "{stops: [1.10], everyMinor: true, channels: {stable: 1.10}, defaults: {notes: x}}", true},
		{"product", "everyMinor: 3", false},
		{"product", "defaults: {stops: []}", false},
		{"release", "{withdrawn: false, components: [{name: a, rollout: {afterEach: [{name: soak, wait: {duration: 1m}}]}}]}", true},
		{"release", "components: [{name: a, rollout: {afterEach: [{name: soak, sleep: 1m}]}}]", false},
		{"release", "actions: [{approval: Sure}]", false},
	} {
		dir := t.TempDir()
		if err := os.CopyFS(dir, fstest.MapFS{
			"empty.yaml": {Data: []byte("products: {}")}, files[c.kind]: {Data: []byte(c.text)},
			"releases/a/1.10.0/a.yaml": {Data: []byte("{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}")},
		}); err != nil {
			t.Fatal(err)
		}
		err := validate(t, c.kind, []byte(c.text))
		status := cli.Main([]string{"lint", "--repo", dir})
		if err == nil != c.valid || status == 0 != c.valid {
			t.Errorf("%s: lint exits %d, and the schema says %v", c.text, status, err)
		}
	}
}

func TestTheProjectsOwnFilesAreValid(t *testing.T) {
	project := os.DirFS(root)
	count := 0
	err := fs.WalkDir(project, ".", func(name string, entry fs.DirEntry, err error) error {
		kind, isYAML := strings.CutSuffix(path.Base(name), ".yaml")
		switch folder := path.Base(path.Dir(name)); {
		case err != nil:
			return err
		case entry.IsDir() && (name == "bin" || name == ".git" || entry.Name() == "testdata"):
			return fs.SkipDir
		case isYAML && (folder == "clusters" || folder == "streams"):
			kind = "cluster"
		case !isYAML || (kind != "product" && kind != "release") || !strings.Contains(name, "releases/"):
			return nil
		}
		text, err := fs.ReadFile(project, name)
		if invalid := validate(t, kind, text); invalid != nil {
			t.Errorf("%s: %v", name, invalid)
		}
		count++
		return err
	})
	if err != nil || count == 0 {
		t.Fatalf("%d files were checked: %v", count, err)
	}
}
