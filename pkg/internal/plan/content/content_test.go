package content

import (
	"maps"
	"strings"
	"testing"
	"testing/fstest"

	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

type files map[string]string

func index(layers ...files) *Index {
	all := fstest.MapFS{}
	for _, layer := range layers {
		for name, text := range maps.All(layer) {
			all[name] = &fstest.MapFile{Data: []byte(text)}
		}
	}
	return NewIndex(catalog.Open(all))
}

func TestAReleasesDigestFollowsWhatRenderingReads(t *testing.T) {
	const spec = "components: [{name: a, path: plain}, {name: b, path: built}, {name: c, path: ../chart}, {name: d, path: picked}]\n" +
		"actions: [{name: m, job: ../jobs/1.yaml}]\n"
	const dir = "releases/shop/1.0.0/"
	base := files{
		dir + "release.yaml": spec, dir + "plain/a.yaml": "a", "releases/shop/chart/Chart.yaml": "name: c", "releases/shop/jobs/1.yaml": "j",
		dir + "built/kustomization.yaml": "resources: [../../../../base, 'my file.yaml']\ntransformers: [t.yaml]\n" +
			"configMapGenerator: [{name: g, files: [k=../../conf/g.txt]}]",
		dir + "built/t.yaml":                   "{apiVersion: builtin, kind: PatchTransformer, path: p.yaml}",
		dir + "picked/kustomization.yaml.tmpl": "resources:\n  - ../../sizes/{{ .Values.size }}\n  - {{ if .Values.ha }}../../ha.yaml{{ else }}../../one.yaml{{ end }}",
		"base/kustomization.yaml":              "resources: [web.yaml]", "releases/shop/sizes/large/kustomization.yaml": "resources: [../../../../far.yaml]",
	}
	digest := func(edit files) string {
		x := index(base, edit)
		product, err := x.Product("shop")
		if err != nil {
			t.Fatal(err)
		}
		return x.Release(product.Releases[0]).Digest
	}
	for _, name := range []string{
		dir + "plain/a.yaml", dir + "plain/new.json", dir + "values.schema.json", dir + "built/my file.yaml", dir + "built/p.yaml", "far.yaml", "releases/shop/one.yaml",
		"base/web.yaml", "base/web.yaml.tmpl", "releases/shop/conf/g.txt", "releases/shop/chart/files/x.conf", "releases/shop/jobs/1.yaml",
	} {
		if digest(files{name: "edited"}) == digest(nil) {
			t.Errorf("%s does not count", name)
		}
	}
	for name, text := range (files{
		dir + "README.md": "a", dir + "built/unused.yaml": "a", "base/unused.yaml": "a", "releases/shop/jobs/2.yaml": "a", "releases/shop/2.0.0/a.yaml": "a",
		dir + "release.yaml": spec + "notes: Read me.\nwithdrawn: Slow.\nupgradeFrom: '>=0.9'",
	}) {
		if digest(files{name: text}) != digest(nil) {
			t.Errorf("%s counts", name)
		}
	}
	if digest(files{"releases/shop/product.yaml": "defaults: {values: {a: 1}}"}) == digest(nil) {
		t.Error("the defaults do not count")
	}
}

func TestWhatALaterEntryLacks(t *testing.T) {
	base := files{"a.yaml": "{a: 1, b: {c: 2}}", "x/one.yaml": "1", "y/one.yaml": "1", "z/one.yaml": "2"}
	for _, c := range []struct{ early, later, keep, want string }{
		{"version: 2.0.0, namespace: a, paused: true, approved: [2.0.0/x]", "version: 1.0.0, onFailure: rollback", "", ""},
		{"valuesFiles: [a.yaml]", "values: {b: {c: 2}, a: 1}", "", ""},
		{"valuesFiles: [a.yaml]", "values: {b: {d: 2}, a: 1}", "", "values.b.c values.b.d"},
		{"valuesFiles: [a.yaml], values: {e: 1}", "values: {a: 5}", "valuesFiles", "values.e"},
		{"values: {a: null}", "", "", "values.a"},
		{"values: {db: null, users: [a]}", "", "values.db.password values.users.password", ""},
		{"values: {a: {}}", "", "", "values.a"},
		{"values: {ab: 1, a: {x.y/z: 1}}", "", "values.a.x.y/z", "values.ab"},
		{"valuesFor: [{versions: 2.x, values: {a: 1}}]", "", "values.a", ""},
		{"valuesFor: [{versions: 2.x, values: {a: 1}}]", "", "", "valuesFor"},
		{"components: [{name: c, path: x}]", "components: [{name: c, path: 'y'}]", "", ""},
		{"components: [{name: c, path: x}]", "components: [{name: c, path: z}, {name: d, path: z}]", "", "components.c components.d"},
		{"checks: [{name: c, expect: 'true'}]", "checks: [{name: d, expect: 'true'}]", "", "checks.c"},
		{"images: [{name: a, newTag: b}], vars: {k: v}", "", "vars.k", "images"},
	} {
		x := index(base, files{"s.yaml": "products: {early: {" + c.early + "}, later: {" + c.later + "}}"})
		entries, err := x.EntriesOf("s.yaml")
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(Lacking(x.Entry(entries[0]), x.Entry(entries[1]), strings.Fields(c.keep)), " "); got != c.want {
			t.Errorf("%v: got %q", c, got)
		}
	}
}
