package lint

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
)

const manifest = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"

// run adds files, by their paths from releases/shop/, to three sound releases.
func run(t *testing.T, files map[string]string) *Report {
	fsys := fstest.MapFS{}
	for _, version := range []string{"1.0.0", "2.0.0", "3.0.0"} {
		fsys["releases/shop/"+version+"/a.yaml"] = &fstest.MapFile{Data: []byte(manifest)}
	}
	for name, text := range files {
		if !strings.HasPrefix(name, "clusters/") {
			name = "releases/shop/" + name
		}
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	report, err := Run(t.Context(), Request{Files: fsys})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// widgets is a CRD that stores its first version.
func widgets(versions ...string) string {
	for i, v := range versions {
		versions[i] = fmt.Sprintf("{name: %s, served: true, storage: %t}", v, i == 0)
	}
	return "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com}, " +
		"spec: {group: example.com, names: {kind: Widget}, versions: [" + strings.Join(versions, ", ") + "]}}"
}

func TestFindings(t *testing.T) {
	type files = map[string]string
	const (
		migration  = "actions: [{name: m, delete: {select: {kind: Pod}}}]"
		needsK     = "{apiVersion: v1, kind: ConfigMap, metadata: {name: '{{ .Values.k }}'}}"
		cluster    = "clusters/a.yaml"
		refusesOld = `{{ if hasKey .Values "old" }}{{ fail "old is gone" }}{{ end }}`
		storesV2   = "actions: [{name: s, storageVersion: {select: {name: '*.example.com'}, to: v2}}]"
	)
	for name, c := range map[string]struct {
		files      files
		want, says string
	}{
		"sound":         {files{cluster: "products: {shop: {version: latest}}"}, "", "3 releases and 1 cluster: 0 errors"},
		"manifest":      {files{"2.0.0/b.yaml": "a: b"}, "error render b.yaml:1", ""},
		"withdrawn one": {files{"2.0.0/b.yaml": "a: b", "2.0.0/release.yaml": "withdrawn: bad"}, "warning render b.yaml:1", ""},
		"CEL":           {files{"2.0.0/release.yaml": "\nchecks: [{name: c, expect: 'a b'}]"}, "error file release.yaml:2", ""},
		"dead end":      {files{"3.0.0/release.yaml": "upgradeFrom: '>=2'", "2.0.0/release.yaml": "upgradeFrom: '>=1.5'"}, "error path 1.0.0:0", "no path from 1.0.0"},
		"stop":          {files{"product.yaml": "stops: [1.5.x]"}, "error path 1.0.0:0, error stop product.yaml:1", ""},
		"stop to come":  {files{"product.yaml": "stops: [4.x]"}, "warning stop product.yaml:1", ""},
		"stop upstream": {files{"product.yaml": "{stops: [4.x], upstream: {sources: [{url: a.git}]}}"}, "", ""},
		"stop of old":   {files{"product.yaml": "stops: [0.5.x]"}, "", ""},
		"hop ahead":     {files{"product.yaml": "stops: [2.x]", "2.0.0/b.yaml.tmpl": refusesOld, cluster: "products: {shop: {version: 1.0.0, values: {old: 1}}}"}, "warning hop a.yaml:1", "old is gone"},
		"hop behind":    {files{"product.yaml": "stops: [2.x]", "2.0.0/b.yaml.tmpl": refusesOld, cluster: "products: {shop: {version: 3.0.0, values: {old: 1}}}"}, "warning hop a.yaml:1", "old is gone"},
		"skipped":       {files{"2.0.0/b.yaml.tmpl": refusesOld, cluster: "products: {shop: {version: 3.0.0, values: {old: 1}}}"}, "", ""},
		"long ago":      {files{"1.0.0/b.yaml.tmpl": refusesOld, cluster: "products: {shop: {version: 3.0.0, values: {old: 1}}}"}, "", ""},
		"units":         {files{"2.0.0/release.yaml": "components: [{name: a, rollout: {select: {where: 'object.metadata.name > 1'}}}]"}, "error rollout release.yaml:1", "no such overload"},
		"moved storage": {files{"2.0.0/b.yaml": widgets("v1", "v2"), "2.0.0/release.yaml": storesV2, "3.0.0/b.yaml": widgets("v2"), "product.yaml": "stops: [2.x]"}, "", ""},
		"old storage":   {files{"2.0.0/b.yaml": widgets("v1", "v2"), "3.0.0/b.yaml": widgets("v2")}, "error path 2.0.0:0", "stores Widget as v1"},
		"forced stop":   {files{"2.0.0/release.yaml": migration}, "warning forced-stop release.yaml:1", "1.0.0 cannot go straight to 3.0.0"},
		"declared stop": {files{"2.0.0/release.yaml": migration, "product.yaml": "stops: [2.x]"}, "", ""},
		"carried":       {files{"2.0.0/release.yaml": migration, "3.0.0/release.yaml": migration}, "", ""},
		"patch":         {files{"3.0.0/release.yaml": "actions: [{name: p, patch: {select: {kind: Pod}, json: [{op: add, path: /a/-, value: 1}]}}]"}, "warning patch release.yaml:1", ""},
		"prerelease":    {files{"3.0.0-rc10/a.yaml": manifest, "3.0.0-rc.9/a.yaml": manifest}, "warning prerelease 3.0.0-rc10:0", "name it rc.10"},
		"no values":     {files{"3.0.0/b.yaml.tmpl": needsK}, "warning values b.yaml.tmpl:1", ""},
		"lent values":   {files{"3.0.0/b.yaml.tmpl": needsK, cluster: "products: {shop: {version: 1.0.0, values: {k: b}}}"}, "", ""},
		"lacking value": {files{"3.0.0/b.yaml.tmpl": needsK, cluster: "products: {shop: {version: 3.0.0}}"}, "error render a.yaml:1, error render b.yaml.tmpl:1", ""},
		"valuesFrom":    {files{"3.0.0/b.yaml.tmpl": needsK, cluster: "products: {shop: {version: 3.0.0, valuesFrom: [{secret: s}]}}"}, "warning values a.yaml:1, warning values b.yaml.tmpl:1", ""},
		"version":       {files{cluster: "products:\n  shop:\n    version: 4.0.0"}, "error file a.yaml:3", ""},
		"on withdrawn":  {files{"1.0.0/release.yaml": "withdrawn: bad", cluster: "products: {shop: {version: 1.0.0}}"}, "warning withdrawn a.yaml:1", ""},
		"requires":      {files{"1.0.0/release.yaml": "requires: {products: {db: 1.x}}", cluster: "products: {shop: {version: 1.0.0}}"}, "error requires a.yaml:1, warning unmatched release.yaml:1", "db"},
		"kubernetes":    {files{"1.0.0/release.yaml": "requires: {kubernetes: '>=1.31'}", cluster: "{kubernetesVersion: 1.30, products: {shop: {version: 1.0.0}}}"}, "error requires a.yaml:1", "1.30"},
	} {
		t.Run(name, func(t *testing.T) {
			report := run(t, c.files)
			var got []string
			for _, f := range report.Findings {
				got = append(got, fmt.Sprintf("%s %s %s:%d", f.Severity, f.Check, f.File[strings.LastIndex(f.File, "/")+1:], f.Line))
			}
			if strings.Join(got, ", ") != c.want || !strings.Contains(report.Text(), c.says) || report.Errors != strings.Count(c.want, "error") {
				t.Errorf("got %q, want %q and %q in:\n%s", got, c.want, c.says, report.Text())
			}
		})
	}
}

func TestAnInstallationsNameSelectsItsProduct(t *testing.T) {
	report, err := Run(t.Context(), Request{Products: []string{"shop-eu"}, Files: fstest.MapFS{
		"releases/shop/1.0.0/a.yaml": {Data: []byte(manifest)},
		"releases/blog/1.0.0/a.yaml": {Data: []byte("a: b")},
		"clusters/a.yaml":            {Data: []byte("products: {shop-eu: {product: shop, version: 1.0.0}}")},
	}})
	if err != nil || report.Releases != 1 || len(report.Findings) > 0 {
		t.Errorf("got %+v, %v", report, err)
	}
}

func TestAnAnnotationIsOneLine(t *testing.T) {
	report := Report{Findings: []Finding{{Error, "file", "a,b:c.yaml", 3, "100%\n::stop-commands::x", "fix it"}}}
	const want = "::error title=file,file=fleet/a%2Cb%3Ac.yaml,line=3::100%25%0A::stop-commands::x%0Afix it\n"
	if got := report.GitHub("fleet"); !strings.HasPrefix(got, want) {
		t.Error(got)
	}
}
