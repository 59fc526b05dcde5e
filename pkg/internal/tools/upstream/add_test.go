package upstream

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hopwise.dev/hopwise/test/products"
)

type files = map[string]string

func configMap(name string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + "}\n"
}

func chartFiles(dir, version string) files {
	return files{
		dir + "Chart.yaml":          "apiVersion: v2\nname: shop\nversion: " + version + "\n",
		dir + "templates/shop.yaml": configMap("{{ .Release.Name }}"),
	}
}

func TestFromDisk(t *testing.T) {
	project := files{"project-1/deploy/a.yaml": configMap("a"), "project-1/deploy/.gitignore": "*.yaml", "project-1/go.mod": ""}
	from := folderWith(t, files{
		"install.yaml": configMap("a"), "release.yaml": configMap("a"), "latest": configMap("a"),
		"project.tar.gz": tarball(t, project), "project.zip": zipped(t, project), "shop.tgz": tarball(t, chartFiles("shop/", "2.0.0")),
		"windows.zip": zipped(t, files{`deploy\`: "", `deploy\a.yaml`: configMap("a"), "__MACOSX/x": ""}),
		"ignoring.tgz": tarball(t, files{
			"shop/Chart.yaml": chartFiles("", "2.0.0")["Chart.yaml"], "shop/.helmignore": "db.yaml\n", "shop/templates/a.yaml": configMap("a"),
			"shop/charts/db/Chart.yaml": "{apiVersion: v2, name: db, version: 1.0.0}", "shop/charts/db/templates/db.yaml": configMap("db"),
		}),
	}, project)
	for _, c := range []struct{ source, path, want string }{
		{"install.yaml", "", "install.yaml"},
		{"latest", "", "install.yaml"},
		{"release.yaml", "", "upstream-release.yaml"},
		{"project-1/deploy", "", "a.yaml"},
		{"project-1", "deploy/a.yaml", "a.yaml"},
		{"project.tar.gz", "deploy", "a.yaml"},
		{"project.tar.gz", "project-1/deploy/", "a.yaml"},
		{"project.zip", "deploy", "a.yaml"},
		{"windows.zip", "", "a.yaml"},
		{"shop.tgz", "", "Chart.yaml templates/shop.yaml"},
		{"ignoring.tgz", "", "Chart.yaml charts/db/Chart.yaml charts/db/templates/db.yaml templates/a.yaml"},
	} {
		t.Run(c.source, func(t *testing.T) {
			_, added := add(t, Request{Source: filepath.Join(from, c.source), Paths: strings.Fields(c.path)})
			wantNames(t, added, c.want)
		})
	}
}

func TestKustomizationTakesItsBasesAlong(t *testing.T) {
	from := folderWith(t, files{
		"config/default/kustomization.yaml": "resources: [../base]\n", "config/other/x.yaml": "not: a manifest",
		"config/base/kustomization.yaml": "resources: [a.yaml]\n", "config/base/a.yaml": configMap("a"),
		"tekton/kustomization.yaml": "resources: [release.yaml]\n", "tekton/release.yaml": configMap("a"),
	})
	for dir, want := range (files{
		"config/base":    "a.yaml kustomization.yaml",
		"config/default": "kustomization.yaml upstream/config/base/a.yaml upstream/config/base/kustomization.yaml upstream/config/default/kustomization.yaml",
		"tekton":         "kustomization.yaml upstream/tekton/kustomization.yaml upstream/tekton/release.yaml",
	}) {
		_, added := add(t, Request{Source: from, Paths: strings.Fields(dir)})
		wantNames(t, added, want)
	}
	refuse(t, Request{Source: filepath.Join(from, "config", "default")}, "--path")
}

func TestRefusals(t *testing.T) {
	good := tarball(t, chartFiles("shop/", "2.0.0"))
	from := folderWith(t, files{
		"ok.yaml": configMap("a"), "empty.yaml": "# nothing\n", "values.yaml": "replicas: 1\n", "docs/README.md": "", "huge.yaml": "",
		"cut.tgz": good[:len(good)-6], "up.tgz": tarball(t, files{"../a.yaml": ""}), "root.zip": zipped(t, files{"/a.yaml": ""}),
		"link.tgz":    tarball(t, files{"a.yaml": configMap("a")}, tar.Header{Name: "b.yaml", Typeflag: tar.TypeSymlink, Linkname: "../outside.yaml"}),
		"through.tgz": tarball(t, nil, tar.Header{Name: "up", Typeflag: tar.TypeSymlink, Linkname: ".."}, tar.Header{Name: "up/a.yaml"}),
		"bomb.tgz":    tarball(t, nil, tar.Header{Name: "a.yaml", Size: maxUnpackedBytes + 1}),
	})
	check(t, os.Truncate(filepath.Join(from, "huge.yaml"), maxBytes+1))
	for source, want := range (files{
		"missing": "no such file", "empty.yaml": "no Kubernetes objects", "values.yaml": "values.yaml:1", "docs": "no manifest",
		"huge.yaml": "100 MiB", "cut.tgz": "unpacking", "up.tgz": "leads outside", "root.zip": "leads outside",
		"link.tgz": "b.yaml", "through.tgz": "unpacking", "bomb.tgz": "1 GiB",
	}) {
		t.Run(source, func(t *testing.T) { refuse(t, Request{Source: filepath.Join(from, source)}, want) })
	}
	ok := filepath.Join(from, "ok.yaml")
	refuse(t, Request{Source: ok, Product: "../shop"}, "product's name")
	refuse(t, Request{Source: ok, Version: "2.x"}, "2.x")
	refuse(t, Request{Source: ok, Digest: "sha256:00"}, "its digest is")
	refuse(t, Request{Source: from, Paths: []string{"../up"}}, "--path")
	refuse(t, Request{Source: ok, Root: folderWith(t, files{"releases/shop/v2.0.0/a.yaml": ""})}, "releases/shop/v2.0.0 already exists")
	refuse(t, Request{Source: ok, Root: folderWith(t, files{"releases/shop/2.0.0": "a file"})}, "2.0.0")
}

func TestRealProducts(t *testing.T) {
	for product, version := range (files{"ingress-nginx": "1.13.9", "gateway-api": "1.3.0"}) {
		add(t, Request{Product: product, Version: version, Source: filepath.Join(products.Dir(t, product), version)})
	}
	result, err := Add(t.Context(), Request{Root: t.TempDir(), Product: "liqo", Version: "0.9.4", Source: filepath.Join(products.Dir(t, "liqo"), "0.9.4")})
	if err != nil || !strings.Contains(fmt.Sprint(result.Notes), "does not render with its default values") {
		t.Errorf("a chart that needs values: %v, %v", result.Notes, err)
	}
}

func withDefaults(t *testing.T, r Request) Request {
	if r.Root == "" {
		r.Root = t.TempDir()
	}
	if r.Product == "" {
		r.Product = "shop"
	}
	if r.Version == "" {
		r.Version = "2.0.0"
	}
	return r
}

// add returns the new folder's files, and fails unless the release renders.
func add(t *testing.T, r Request) (Result, files) {
	t.Helper()
	r = withDefaults(t, r)
	result, err := Add(t.Context(), r)
	check(t, err)
	if notes := fmt.Sprint(result.Notes); strings.Contains(notes, "does not render") {
		t.Fatal(notes)
	}
	added := readFolder(t, filepath.Join(r.Root, result.Dir))
	maps.DeleteFunc(added, func(name, _ string) bool { return strings.HasSuffix(name, "/") })
	if origin := added[originFile]; !strings.Contains(origin, "digest: sha256:") || strings.Contains(origin, password) {
		t.Errorf("the origin is:\n%s", origin)
	}
	delete(added, originFile)
	return result, added
}

// refuse also checks that nothing is left behind.
func refuse(t *testing.T, r Request, want string) {
	t.Helper()
	r = withDefaults(t, r)
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	before := readFolder(t, r.Root)
	if _, err := Add(t.Context(), r); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), password) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
	after := readFolder(t, r.Root)
	left := readFolder(t, temp)
	if !maps.Equal(before, after) || len(left) > 0 {
		t.Errorf("left behind: %q and %q", after, left)
	}
}

func wantNames(t *testing.T, got files, want string) {
	t.Helper()
	if names := strings.Join(slices.Sorted(maps.Keys(got)), " "); names != want {
		t.Errorf("got the files %s, want %s", names, want)
	}
}

func readFolder(t *testing.T, dir string) files {
	found := files{}
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			found[name+"/"] = ""
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, name))
		found[name] = string(content)
		return err
	}))
	delete(found, "./")
	return found
}

func folderWith(t *testing.T, sets ...files) string {
	dir := t.TempDir()
	for _, set := range sets {
		for name, content := range set {
			check(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
			check(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
		}
	}
	return dir
}

func tarball(t *testing.T, members files, bare ...tar.Header) string {
	var out bytes.Buffer
	compressed := gzip.NewWriter(&out)
	archive := tar.NewWriter(compressed)
	for name, content := range members {
		check(t, archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(content))}))
		_, err := archive.Write([]byte(content))
		check(t, err)
	}
	for _, header := range bare {
		check(t, archive.WriteHeader(&header))
	}
	_ = archive.Close() // a bare header may promise content
	check(t, compressed.Close())
	return out.String()
}

func zipped(t *testing.T, members files) string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for name, content := range members {
		member, err := archive.Create(name)
		check(t, err)
		_, err = member.Write([]byte(content))
		check(t, err)
	}
	check(t, archive.Close())
	return out.String()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
