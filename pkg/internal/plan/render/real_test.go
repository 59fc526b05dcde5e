package render

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kyaml "k8s.io/apimachinery/pkg/util/yaml"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan/render/manifest"
	"hopwise.dev/hopwise/test/products"
	"hopwise.dev/hopwise/test/programs"
)

func realRelease(t testing.TB, product, version string) files {
	dir := os.DirFS(filepath.Join(products.Dir(t, product), version))
	f := files{}
	equal(t, fs.WalkDir(dir, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(dir, name)
		f[name] = string(data)
		return err
	}), nil)
	return f
}

// run runs a program in a copy of the release's folder.
func (f files) run(t testing.TB, program string, args ...string) func() []byte {
	programs.Need(t, program)
	root := t.TempDir()
	equal(t, os.CopyFS(root, f.fs()), nil)
	return func() []byte {
		var stderr bytes.Buffer
		command := exec.Command(program, args...)
		command.Dir = filepath.Join(root, releaseDir)
		command.Stderr = &stderr
		command.Env = append(os.Environ(), "KUBECONFIG="+filepath.Join(root, "none"))
		out, err := command.Output()
		if err != nil {
			t.Fatal(err, stderr.String())
		}
		return out
	}
}

// changing matches a random ID, and a schedule that is taken from the clock.
var changing = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d\d \d\d \* \* \*`)

// sameObjects reads output as kubectl does, and holds objects against it.
func sameObjects(t *testing.T, objects []*object.Object, output []byte) {
	t.Helper()
	ours := map[string]*object.Object{}
	for _, o := range objects {
		ours[o.ID.Kind+" "+o.ID.Name+" "+o.ID.Namespace] = o
	}
	decoder := kyaml.NewYAMLOrJSONDecoder(bytes.NewReader(output), 4096)
	for {
		var u *unstructured.Unstructured
		if err := decoder.Decode(&u); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			t.Fatal(err)
		} else if u == nil {
			continue
		}
		key := u.GetKind() + " " + u.GetName() + " "
		if ours[key] != nil {
			u.SetNamespace("")
		} else if u.GetNamespace() == "" {
			u.SetNamespace("shop")
		}
		key += u.GetNamespace()
		theirs, err := (&manifest.Doc{Unstructured: *u}).Freeze()
		if err != nil || ours[key] == nil {
			t.Fatalf("%s is missing: %v", key, err)
		}
		equal(t, changing.ReplaceAllString(string(ours[key].JSON), ""), changing.ReplaceAllString(string(theirs.JSON), ""))
		delete(ours, key)
	}
	equal(t, len(ours), 0)
}

func withHooks(r *Release) []*object.Object {
	objects := r.Objects()
	for _, hook := range r.Components[0].Hooks {
		objects = append(objects, hook.Object)
	}
	return objects
}

func sameAsHelm(t *testing.T, f files, values string) *Release {
	f = f.with(files{"/values.yaml": values, clusterFile: "kubernetesVersion: 1.34.3\nproducts: {shop: {version: 1.0.0, values: " + values + "}}"})
	helm := f.run(t, "helm", "template", "shop", ".", "--include-crds", "--namespace", "shop", "--kube-version", "1.34.3", "--values", "../../../values.yaml")
	r := f.render(t)
	sameObjects(t, withHooks(r), helm())
	return r
}

func TestLiqoIsAsHelmRendersIt(t *testing.T) {
	const values = "{tag: v1, discovery: {config: {clusterName: one}}, networkManager: {config: {podCIDR: 127.1.0.0/16, serviceCIDR: 127.2.0.0/16}}}"
	for version, count := range map[string]int{"0.8.0": 90, "0.8.1": 90, "0.8.3": 90, "0.9.4": 91} {
		t.Run(version, func(t *testing.T) {
			equal(t, len(withHooks(sameAsHelm(t, realRelease(t, "liqo", version), values))), count)
		})
	}
}

func TestSubchartsAreAsHelmRendersThem(t *testing.T) {
	sameAsHelm(t, umbrella(t).with(files{"templates/b.yaml": configMap("b", "k: '{{ gt .Values.one.size 1.5 }}'")}), "{two: {enabled: true}, one: {size: 7}}")
}

func TestKustomizationIsAsKustomizeBuildsIt(t *testing.T) {
	sameObjects(t, overlaid.render(t).Objects(), overlaid.run(t, "kustomize", "build", ".")())
}

func TestKubePrometheus(t *testing.T) {
	for i, count := range []int{110, 120, 121, 124, 124} {
		version := fmt.Sprintf("0.%d.0", 10+i)
		t.Run(version, func(t *testing.T) {
			objects := realRelease(t, "kube-prometheus", version).render(t).Objects()
			equal(t, len(objects), count)
			var out bytes.Buffer
			equal(t, YAML(&out, objects), nil)
			sameObjects(t, objects, out.Bytes())
		})
	}
}

func BenchmarkKubePrometheus(b *testing.B) {
	f := realRelease(b, "kube-prometheus", "0.14.0")
	in := f.input(b)
	b.Run("render", func(b *testing.B) {
		for b.Loop() {
			equal(b, YAML(io.Discard, mustRender(b, in).Objects()), nil)
		}
	})
	b.Run("reuse", func(b *testing.B) {
		again := in
		again.Earlier = []*Release{mustRender(b, in)}
		for b.Loop() {
			mustRender(b, again)
		}
	})
	b.Run("kustomize", func(b *testing.B) {
		list := "resources:\n"
		for name := range f {
			if strings.HasSuffix(name, ".yaml") {
				list += "- " + name + "\n"
			}
		}
		build := f.with(files{"kustomization.yaml": list}).run(b, "kustomize", "build", ".")
		for b.Loop() {
			build()
		}
	})
}

func TestAValuesFileMeansWhatItDoesToHelm(t *testing.T) {
	chart := files{
		"Chart.yaml": chartFile("app"), "values.yaml": "{gone: 1, map: {kept: 1, gone: 2}}",
		"templates/a.yaml": configMap("a", "k: {{ toJson .Values | quote }}"),
	}
	for name, values := range map[string]string{
		"from Windows":      "\ufeffa: 1\r\ntext: |\r\n  two\r\n  lines\r\n",
		"several documents": "---\na: 1\nmap: {b: 1}\n---\na: 2\nmap: {c: 1}\n",
		"a repeated key":    "a: 1\na: 2\n",
		"nulls":             "gone: null\nmap: {gone: ~}\n",
		"old YAML":          "{a: yes, b: off, c: 010, d: 1.10, e: 2026-01-02, f: 0x1f, g: 1_000}",
		"anchors":           "base: &base {a: 1}\nmap: {<<: *base, b: 2}\n",
		"only comments":     "# Nothing yet.\n",
	} {
		t.Run(name, func(t *testing.T) {
			f := chart.with(entry("valuesFiles: [../own.yaml]")).with(files{"/own.yaml": values})
			output := f.with(files{"own.txt": values}).run(t, "helm", "template", "shop", ".", "-n", "shop", "-f", "own.txt")
			sameObjects(t, f.render(t).Objects(), output())
		})
	}
}
