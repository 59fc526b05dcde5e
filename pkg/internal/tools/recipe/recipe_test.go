package recipe

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/overlay"
	"hopwise.dev/hopwise/pkg/internal/tools/rulemerge"
)

var thisHopwise = version.MustParse("1.0.0")

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEveryChartHasAFormThatFollowsItAlone(t *testing.T) {
	for _, name := range Names() {
		for _, chart := range Charts(name) {
			t.Run(name+"/"+chart, func(t *testing.T) {
				form, err := formOf(rulemerge.Source{Recipe: name, Chart: chart, NoValues: true})
				must(t, err)
				known := upstreamOf(form).KnownUpTo + ".99"
				product, err := catalog.Open(fstest.MapFS{
					"releases/a/product.yaml": {Data: form}, "releases/a/" + known: {Mode: fs.ModeDir},
				}).Product("a")
				must(t, err)
				sources := fetchedBy(*product.Upstream)
				spec := product.Releases[0].Spec
				if len(sources) != 1 || sources[0].Into != "" || len(spec.Values) > 0 || len(spec.Components) != 1 ||
					filepath.Clean(spec.Components[0].Path) != "." || spec.Components[0].ReleaseName != "" {
					t.Errorf("it is not one chart with the entry's values:\n%s", form)
				}
			})
		}
	}
}

// imported returns a repository as import leaves it.
func imported(t *testing.T, chart, v, appVersion string, more map[string]string) string {
	root := t.TempDir()
	dir := "releases/" + chart + "/" + v
	files := map[string]string{
		dir + "/Chart.yaml":       "{apiVersion: v2, name: " + chart + ", version: " + v + ", appVersion: " + appVersion + "}",
		dir + "/templates/a.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}",
		"clusters/prod.yaml":      "products: {" + chart + ": {version: " + v + ", namespace: ours}}",
	}
	for _, files := range []map[string]string{files, more} {
		for name, text := range files {
			file := filepath.Join(root, name)
			must(t, errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(text), 0o644)))
		}
	}
	return root
}

func TestARecipeFollowsTheImportedChart(t *testing.T) {
	const mirror = "https://charts.example.com"
	root := imported(t, "rook-ceph", "1.19.10", "v1.19.10", map[string]string{
		"releases/rook-ceph/product.yaml": "upstream: {sources: [{url: '" + mirror + "', chart: rook-ceph}]}\ndefaults: {requires: {products: {db: 1.x}}}",
	})
	written, err := Write(t.Context(), Request{Root: root, Recipe: "rook", Hopwise: thisHopwise})
	must(t, err)
	product, err := catalog.Open(os.DirFS(root)).Product("rook-ceph")
	must(t, err)
	requires := product.Releases[0].Spec.Requires
	if len(written) != 1 || !product.EveryMinor || product.Upstream.Sources[0].URL != mirror || requires.Products["db"] == "" || requires.Kubernetes == "" {
		t.Errorf("got %+v, and %+v with %+v", written, product, requires)
	}
}

func TestARecipeThatDoesNotFitWritesNothing(t *testing.T) {
	for want, c := range map[string]struct {
		recipe, chart, version string
		more                   map[string]string
	}{
		"rename the folder to 1.29.2":  {recipe: "cloudnative-pg", chart: "cloudnative-pg", version: "0.28.0"},
		`is the chart "rook"`:          {recipe: "rook", chart: "rook", version: "1.19.10"},
		"write namespace: longhorn in": {"longhorn", "longhorn", "1.9.2", map[string]string{"clusters/prod.yaml": "products: {longhorn: {version: 1.9.2}}"}},
		"--replace":                    {"longhorn", "longhorn", "1.9.2", map[string]string{"releases/longhorn/product.yaml": "everyMinor: false"}},
		`"crds.yaml" "common.yaml"`: {"rook", "other", "1.0.0", map[string]string{
			"releases/rook/1.19.10/all.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}",
		}},
	} {
		root := imported(t, c.chart, c.version, "1.29.2", c.more)
		_, err := Write(t.Context(), Request{Root: root, Recipe: c.recipe, Hopwise: thisHopwise})
		copies, _ := filepath.Glob(filepath.Join(root, "releases/*", rulemerge.CopyDir))
		if err == nil || !strings.Contains(err.Error(), want) || len(copies) > 0 {
			t.Errorf("want %q, got %v and %q", want, err, copies)
		}
	}
}

func TestOnlyAHopwiseThatIsNoOlderBringsARecipeUpToDate(t *testing.T) {
	root := t.TempDir()
	_, err := Write(t.Context(), Request{Root: root, Recipe: "rook", Hopwise: thisHopwise})
	must(t, err)
	current := string(productFile("rook"))
	older := strings.Replace(current, "everyMinor: true\n", "", 1)
	files := overlay.New(os.DirFS(root))
	files.Put("releases/rook/.upstream/product.yaml", []byte(older))
	files.Put("releases/rook/product.yaml", []byte(older+"channels: {ours: 1.19.x}\n"))

	result, _, err := Merge(files, "rook", version.MustParse("1.1.0"))
	if got := string(result.Edits["releases/rook/product.yaml"]); err != nil || got != current+"channels: {ours: 1.19.x}\n" {
		t.Errorf("got %v, and:\n%s", err, got)
	}
	result, warning, err := Merge(files, "rook", version.MustParse("0.9.0"))
	if err != nil || len(result.Edits) > 0 || !strings.Contains(warning, "from Hopwise 1.0.0") {
		t.Errorf("got %+v, %q and %v", result, warning, err)
	}
}
