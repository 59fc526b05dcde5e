package catalog

import (
	"fmt"
	"testing"
	"time"

	"hopwise.dev/hopwise/pkg/api"
)

const clusterFile = "clusters/prod.yaml"

func onlyCluster(t *testing.T, pairs ...string) *Cluster {
	t.Helper()
	c, err := repository(pairs...).Cluster("")
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestExtends(t *testing.T) {
	c := onlyCluster(t, "streams/base.yaml", `labels: {tier: a, old: b}
freezes: [{from: 2027-12-20, until: 2027-12-21}]
products:
  db: {version: 1.0.0}
  shop:
    version: 1.9
    hold: [a]
    paused: true
    values: {a: 1, b: {c: 1}}
    patches: [{path: p.yaml}]
    approved: [v1.0.0/a]
`, "streams/p.yaml", "\ufeffkind: Job\r\n",
		"streams/stable.yaml", "extends: base.yaml\nproducts:\n  shop: {version: 1.10}",
		"streams/eu.yaml", "extends: [base.yaml]\nlabels: {region: no}\nproducts:",
		clusterFile, `extends: [../streams/stable.yaml, ../streams/eu.yaml]
labels: {old: null}
freezes: [{from: 2027-12-22, until: 2027-12-22}]
products:
  db: null
  shop:
    hold: [b]
    paused: null
    values: {a: null, b: {d: 2}, e: null}
    images: [{name: web, newTag: 1.10}]
    approved: [2.0.0/b]
`)
	if len(c.Entries) != 1 || c.Entries[0].Err != nil {
		t.Fatalf("got %+v", c.Entries[0])
	}
	equal(t, c.Labels, map[string]string{"tier": "a", "region": "no"})
	equal(t, c.Entries[0].Spec, api.Entry{
		Product: "shop", Version: "1.10", Hold: []string{"b"}, Approved: []string{"1.0.0/a", "2.0.0/b"},
		Values:  api.Values{"b": map[string]any{"c": int64(1), "d": int64(2)}, "e": nil},
		Patches: []api.KustomizePatch{{Patch: "kind: Job\n"}}, Images: []api.Image{{Name: "web", NewTag: "1.10"}},
	})
	equal(t, []Place{c.Entries[0].Place("version"), c.Entries[0].Place("adopt")}, []Place{{"streams/stable.yaml", 3}, {clusterFile, 6}})
	closure, _ := c.Calendar.Closed(time.Date(2027, 12, 20, 0, 0, 0, 0, time.UTC))
	equal(t, closure.Opens.Format(time.DateOnly), "2027-12-23")
}

func TestClusterNames(t *testing.T) {
	r := repository("clusters/eu/prod.yml", "products: {shop: {version: latest, patches: [{path: ../patches/a.yaml}]}}", "clusters/patches/a.yaml", "kind: Job",
		"clusters/us/prod.YAML", "", "clusters/us/test.yaml", "products: {}", "clusters/_base.yaml", "", "clusters/.git/a.yaml", "", "clusters/README.md", "", "clusters/broken.yaml", "{")
	names, err := r.ClusterNames()
	equal(t, fmt.Sprint(names, err), "[broken eu/prod us/prod us/test] <nil>")
	for name, want := range map[string]string{"eu/prod": "clusters/eu/prod.yml", "test": "clusters/us/test.yaml"} {
		if c, err := r.Cluster(name); err != nil || c.File != want {
			t.Errorf("%s: got %v, %v", name, c, err)
		}
	}
	for name, want := range map[string]string{"": "broken, eu/prod, us/prod, us/test", "prod": "several clusters: eu/prod, us/prod", "eu/prd": "did you mean eu/prod?"} {
		_, err := r.Cluster(name)
		oneFault(t, name, err, want)
	}
	_, err = repository().Cluster("")
	oneFault(t, "no file", err, "no cluster file")
	_, err = repository(clusterFile, "products: {}", "clusters/prod.yml", "").Cluster("prod")
	oneFault(t, "two files", err, "the same cluster")
	for _, text := range []string{"", "\n", "# products: {}\n", "---\n", "{}"} {
		_, err = repository(clusterFile, text).Cluster("prod")
		oneFault(t, "no content", err, "the file is empty")
		_, err = repository(clusterFile, "extends: ../stream.yaml", "stream.yaml", text).Cluster("prod")
		oneFault(t, "an emptied stream", err, "stream.yaml: the file is empty")
	}
}

var clusterFaults = map[string]string{
	"extends: [prod.yaml]":                           "circle",
	"extends: [gone.yaml]\nproducts: {shop: }":       ":1: extends: there is no file clusters/gone.yaml",
	"extends: [../../a.yaml]":                        "outside the repository",
	"extends: [_0.yaml]":                             "deeper than the limit",
	"reports: {repo: 'git.example.com:8443/a.git'}":  "start it with https://",
	"decryption: sops-keys":                          "as in {secret: ...}",
	"product: {}":                                    "did you mean products?",
	"products: [shop]":                               "must be a map",
	"labels: {a: b c}":                               "not a Kubernetes label",
	"kubernetesVersion: new":                         "not a Kubernetes version",
	"windows:\n- schedule: '@daily'\n  duration: 1d": ":3: windows: duration",
	"freezes: [{from: 2027-12-20}]":                  "until",
}

func TestClusterFaults(t *testing.T) {
	var chain []string
	for i := range 2 * maxExtendsDepth {
		chain = append(chain, fmt.Sprintf("clusters/_%d.yaml", i), fmt.Sprintf("extends: [_%d.yaml]", i+1))
	}
	for text, want := range clusterFaults {
		_, err := repository(append(chain, clusterFile, text)...).Cluster("prod")
		oneFault(t, text, err, want)
	}
}

func TestAFaultStaysInItsEntry(t *testing.T) {
	for text, want := range map[string]string{
		"version: null": "has no version", "valuez: {}": "did you mean values?", "namespace: A": "not valid", "product: ../a": "not valid",
		"adopt: 1.2": "1.2.0", "onFailure: undo": "stop, rollback", "serviceAccount: deployer": "NAMESPACE/NAME", "approved: [confirm]": "VERSION/NAME",
		"defer: ['a, b']": "not a unit's name", "valuesFor: [{values: {}}]": "versions is missing", "valuesFrom: [{secret: a/b/c}]": "not a Secret's name",
		"patches: [{path: gone.yaml}]": "no file", "patches: [{}]": "exactly one", "patches: [{patch: 'a: b', target: {name: '*'}}]": "regular expression",
		"patches: [{patch: 'a: b', options: {allowName: true}}]": "allowNameChange", "images: [{name: a}]": "not changed", "images: [{name: a, digest: abc}]": "sha256",
		"rules: [{healthy: '('}]": "bad CEL",
	} {
		c := onlyCluster(t, clusterFile, "products:\n  db: {absent: true}\n  shop: {<<: {version: latest}, "+text+"}")
		equal(t, c.Entries[0].Err, nil)
		oneFault(t, text, c.Entries[1].Err, want)
		oneFault(t, text, c.Entries[1].Err, clusterFile+":3: ")
	}
}

func TestEntryValues(t *testing.T) {
	p := shop(t, releaseFile, "values: {a: release, b: release, c: release, d: release}")
	e := onlyCluster(t, clusterFile, `products:
  shop-eu:
    product: shop
    version: latest
    namespace: eu
    values: {b: entry, c: entry, d: null}
    valuesFor: [{versions: "<2", values: {c: old}}, {versions: "2", values: {a: new}}]`).Entries[0]
	equal(t, e.Values(p.Releases[0], nil), api.Values{"a": "release", "b": "entry", "c": "old"})
	_, plain := DefaultCluster("shop")
	equal(t, []string{e.Namespace(p), plain.Namespace(p), plain.Place("version").String()}, []string{"eu", "shop", ""})
}

func TestValuesFilesLieUnderTheirOwnFilesValues(t *testing.T) {
	e := onlyCluster(t, "streams/base.yaml", "products: {shop: {version: 1.0.0, valuesFiles: [v.yaml], values: {b: parent, c: parent}}}",
		"streams/v.yaml", "{a: parent's file, b: parent's file}", "values/v.yaml", "{c: file, d: file}",
		clusterFile, "extends: ../streams/base.yaml\nproducts: {shop: {valuesFiles: [../values/v.yaml], values: {d: own}}}").Entries[0]
	equal(t, e.Values(shop(t, releaseFile, "").Releases[0], nil), api.Values{"a": "parent's file", "b": "parent", "c": "file", "d": "own"})
}

func TestMergeValuesSharesNothing(t *testing.T) {
	layer := func() api.Values {
		return api.Values{"map": map[string]any{"a": 1, "null": nil}, "list": []any{map[string]any{"a": 1}}}
	}
	under := layer()
	merged := MergeValues(under, api.Values{"map": api.Values{"a": nil, "b": 2, "null": nil}})
	equal(t, merged["map"], any(map[string]any{"b": 2, "null": nil}))
	merged["list"].([]any)[0].(map[string]any)["a"] = 2
	equal(t, under, layer())
}

func FuzzCluster(f *testing.F) {
	const base = "products: {shop: {version: 1, values: {a: 1}, rules: [{name: a}], patches: [{path: prod.yaml}]}}"
	f.Add("extends: [_0.yaml]\nwindows: [{schedule: 0 2 * * SAT, duration: 4h}]\n"+base, base)
	for text := range clusterFaults {
		f.Add(text, base)
	}
	f.Fuzz(func(t *testing.T, own, extended string) {
		r := repository(clusterFile, own, "clusters/_0.yaml", extended)
		if _, err := r.ClusterNames(); err != nil {
			t.Fatal(err)
		}
		c, err := r.Cluster("prod")
		if err != nil {
			return
		}
		c.Calendar.Closed(time.Unix(1<<31, 0))
		for _, e := range c.Entries {
			if e.Err == nil && (e.Spec.Product == "" || (e.Spec.Version == "" && !e.Spec.Absent)) {
				t.Errorf("an incomplete entry passed: %+v", e)
			}
		}
	})
}
