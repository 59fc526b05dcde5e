package catalog

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/version"
)

const (
	productFile = "releases/shop/product.yaml"
	releaseFile = "releases/shop/1.0.0/release.yaml"
)

// repository takes each file's name, then its text.
func repository(pairs ...string) *Repository {
	files := fstest.MapFS{}
	for pair := range slices.Chunk(pairs, 2) {
		files[pair[0]] = &fstest.MapFile{Data: []byte(pair[1])}
	}
	return Open(files)
}

func shop(t *testing.T, pairs ...string) *Product {
	t.Helper()
	p, err := repository(pairs...).Product("shop")
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

// oneFault wants err to hold a single Error, whose text has want.
func oneFault(t *testing.T, input string, err error, want string) {
	t.Helper()
	if list, _ := errors.AsType[Errors](err); len(list) != 1 || list[0].Remedy == "" || !strings.Contains(err.Error(), want) {
		t.Errorf("%s\ngot:  %v\nwant: one fault with %q, and a remedy", input, err, want)
	}
}

func TestAFolderIsARelease(t *testing.T) {
	r := repository("releases/shop/v1.10.0/a.yaml", "", "releases/shop/1.9.0/a.yaml", "", "releases/shop/common/a.yaml", "",
		"releases/shop/00-base/a.yaml", "", "releases/shared/a.yaml", "", "releases/README.md", "")
	names, err := r.ProductNames()
	equal(t, fmt.Sprint(names, err), "[shop] <nil>")
	p, err := r.Product("shop")
	if err != nil || len(p.Releases) != 2 {
		t.Fatal(p, err)
	}
	last := p.Releases[1]
	equal(t, []string{p.Namespace, last.Dir, last.Place("upgradeFrom").String()}, []string{"shop", "releases/shop/v1.10.0", "releases/shop/v1.10.0"})
	equal(t, last.Spec.Components, []api.Component{{Name: "shop", Path: "."}})
	for _, name := range []string{"shopp", "../releases/shop", "", "."} {
		_, err = r.Product(name)
		oneFault(t, name, err, "there is no product")
	}
}

func TestDefaults(t *testing.T) {
	r := shop(t, productFile, `defaults:
  upgradeFrom: 0.x
  notes: default
  downgradeTo: 0.x
  values: {db: {host: a, port: 1}, old: 1}
  components: [{name: app, path: ../common}]
  checks: [{name: c, expect: "true"}]
  actions:
    - {name: first, job: a.yaml}
    - {name: second, job: b.yaml}
`, releaseFile, `notes: own
downgradeTo: null
checks:
values: {db: {port: 2}, old: null}
actions:
  - {name: third, before: app, job: c.yaml}
  - {name: first, job: own.yaml}
`).Releases[0]
	equal(t, r.Spec, api.Release{
		UpgradeFrom: "0.x", Notes: "own",
		Values:     api.Values{"db": map[string]any{"host": "a", "port": int64(2)}},
		Components: []api.Component{{Name: "app", Path: "../common"}},
		Checks:     []api.Check{{Name: "c", Expect: "true"}},
		Actions:    []api.Action{{Name: "first", Job: "own.yaml"}, {Name: "second", Job: "b.yaml"}, {Name: "third", Before: "app", Job: "c.yaml"}},
	})
	for field, want := range map[string]Place{
		"upgradeFrom": {productFile, 2}, "components.app": {productFile, 6}, "actions.second": {productFile, 10},
		"actions.first.job": {releaseFile, 7}, "actions.2": {releaseFile, 6}, "requires.kubernetes": {releaseFile, 0},
	} {
		equal(t, r.Place(field), want)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "upgradeFrom: 0.10\nvalues: {a: yes, b: 'yes', c: 1.10}\n"
	utf16 := "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00"
	for name, text := range map[string]string{
		"release.yaml": clean,
		"release.yml":  "\ufeff--- # rules\r\n" + strings.ReplaceAll(clean, "\n", "\r\n") + "...\r\n---\r\n",
		"release.YML":  utf16,
		"Release.yaml": "<<: {upgradeFrom: &v 0.10}\nwithdrawn: false\nvalues: {<<: {a: on}, b: 'yes', c: 1.1}",
	} {
		spec := shop(t, "releases/shop/1.0.0/"+name, text).Releases[0].Spec
		equal(t, spec.UpgradeFrom+spec.Withdrawn, "0.10")
		equal(t, spec.Values, api.Values{"a": true, "b": "yes", "c": 1.1})
	}
}

func TestLayoutFaults(t *testing.T) {
	for _, folder := range []string{"1.2.x", "1,2", "1.2", "V1.2.3", "v1", "1.02.3", "1_2_3", "1.2.3 copy"} {
		_, err := repository("releases/shop/"+folder+"/a.yaml", "").Product("shop")
		oneFault(t, folder, err, "releases/shop/"+folder+": ")
	}
	_, err := repository("releases/shop/1.2.3/a.yaml", "", "releases/shop/v1.2.3/a.yaml", "").Product("shop")
	oneFault(t, "twins", err, "releases/shop/v1.2.3: this is the same version as releases/shop/1.2.3")
	_, err = repository(releaseFile, "", "releases/shop/1.0.0/release.yml", "").Product("shop")
	oneFault(t, "two files", err, "release.yml is in the same folder")
}

func TestAllFaultsComeAtOnceInOrder(t *testing.T) {
	_, err := repository(productFile, "defaults:\n  upgradeFrom: soon\nevryMinor: true", releaseFile, "\nnotes: [a]\nnote: b", "releases/shop/2.0.0/a.yaml", "").Product("shop")
	list, _ := errors.AsType[Errors](err)
	var places []Place
	for _, e := range list {
		places = append(places, e.Place)
	}
	equal(t, places, []Place{{releaseFile, 2}, {releaseFile, 3}, {productFile, 2}, {productFile, 3}})
	equal(t, list[3].Error(), productFile+":3: unknown field \"evryMinor\"\n  did you mean everyMinor?")
}

func TestAMisspeltFieldIsNotAlsoMissing(t *testing.T) {
	for text, want := range map[string]string{
		"components: [{nane: web}]":           "did you mean name?",
		"actions: [{name: a, jbo: job.yaml}]": "did you mean job?",
		"checks: [{name: a, expcet: 'true'}]": "did you mean expect?",
	} {
		_, err := repository(releaseFile, text).Product("shop")
		oneFault(t, text, err, want)
	}
	_, err := repository(releaseFile, "checks: [{name: a, mesage: b}]").Product("shop")
	if list, _ := errors.AsType[Errors](err); len(list) != 2 {
		t.Errorf("a typo in one field has hidden that another is missing: %v", err)
	}
}

func TestResolve(t *testing.T) {
	pairs := []string{productFile, "channels: {stable: 1.1.0, beta: '>=2.0.0-0', old: 1.10, edge: latest, lost: 7.0.0}", "releases/shop/1.11.0/release.yaml", "withdrawn: bad"}
	for v := range strings.FieldsSeq("1.1.0 1.10.0 1.10.1+k3s2 1.10.1+k3s10 2.0.0-rc.1") {
		pairs = append(pairs, "releases/shop/"+v+"/a.yaml", "")
	}
	p := shop(t, pairs...)
	for want, result := range map[string]string{
		"v1.1.0": "1.1.0 false", "1.11.0": "1.11.0 false", "2.0.0-rc.1": "2.0.0-rc.1 false", "1.10.1+k3s2": "1.10.1+k3s2 false",
		"stable": "1.1.0 true", "beta": "2.0.0-rc.1 true", "old": "1.10.1+k3s10 true", "edge": "1.10.1+k3s10 true",
		"latest": "1.10.1+k3s10 true", "1.10": "1.10.1+k3s10 true", "1.1": "1.1.0 true", ">=1": "1.10.1+k3s10 true",
		"stabel": "did you mean stable?", "1.11": "1.11.0 is withdrawn: bad", ">1.11": "2.0.0-rc.1 is a prerelease", "lost": "the channel lost", "1.2.0": "1.10.0, 1.1.0",
	} {
		r, floating, err := p.Resolve(want)
		if err == nil {
			equal(t, fmt.Sprint(r.Version, " ", floating), result)
		} else if !strings.Contains(err.Error(), result) {
			t.Errorf("%s: got %v, want %s", want, err, result)
		}
	}
	equal(t, p.Release(version.MustParse("1.10.1")), nil)
}

func BenchmarkLoad2000(b *testing.B) {
	dir := b.TempDir()
	for i := range 2000 {
		folder := filepath.Join(dir, "releases", "shop", fmt.Sprintf("1.%d.0", i))
		if err := errors.Join(os.MkdirAll(folder, 0o755), os.WriteFile(filepath.Join(folder, "release.yaml"), []byte(everyField), 0o644)); err != nil {
			b.Fatal(err)
		}
	}
	for b.Loop() {
		if _, err := Open(os.DirFS(dir)).Product("shop"); err != nil {
			b.Fatal(err)
		}
	}
}
