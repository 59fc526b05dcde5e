package review_test

import (
	"io/fs"
	"strings"
	"sync/atomic"
	"testing"

	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/tools/review"
)

const cart = "{name: v1, served: true, storage: true}"

func ifServed(api, then, otherwise string) string {
	return `{{ if .Capabilities.APIVersions.Has "` + api + `" }}` + "\n" + then + "{{ else }}\n" + otherwise + "{{ end }}"
}

func TestOnlyWhatTheAgentWouldRefuse(t *testing.T) {
	const bumped = "a: shop 1.0.0>2.0.0, upgrade 2.0.0"
	budget := func(v string) string { return manifest("policy/"+v, "PodDisruptionBudget", "p", "") }
	const needsPassword = `{{ if and .Release.IsUpgrade (not (lookup "v1" "Secret" "shop" "s")) }}{{ fail "give the password" }}{{ end }}`
	carts := manifest("example.com/v1", "Cart", "c", "")
	noCarts := `{{ fail "install carts" }}`
	const plain, withCarts = "kubernetesVersion: 1.34.3\nproducts: {shop: {version: V}}", "products: {shop: {version: V}, carts: {version: 1.0.0}}"
	for name, c := range map[string]struct {
		cluster   string
		templates []string
		want      string
	}{
		"a kind of Kubernetes":   {plain, []string{ifServed("policy/v1/PodDisruptionBudget", budget("v1"), budget("v1beta1"))}, bumped + ", +p"},
		"a removed version":      {plain, []string{ifServed("policy/v1beta1", budget("v1beta1"), budget("v1"))}, bumped + ", +p"},
		"another product's kind": {withCarts, []string{ifServed("example.com/v1/Cart", carts, noCarts)}, bumped + ", +c"},
		"apiVersions":            {plain + "\napiVersions: [example.com/v1/Cart]", []string{ifServed("example.com/v1", carts, noCarts)}, bumped + ", +c"},
		"an API of no product":   {plain, []string{ifServed("example.com/v1", carts, noCarts)}, bumped + ", ?unknown"},
		"lookup":                 {plain, []string{needsPassword}, bumped + ", ?unknown"},
		"a fault beside lookup":  {plain, []string{noCarts, `{{ $_ := lookup "v1" "Secret" "shop" "s" }}`}, bumped + ", !broken"},
		"a guessed Kubernetes":   {withCarts, []string{manifest("flowcontrol.apiserver.k8s.io/v1beta3", "FlowSchema", "f", "")}, bumped + ", +f, ?unknown"},
		"long gone":              {withCarts, []string{budget("v1beta1")}, bumped + ", +p, !missing-api"},
	} {
		t.Run(name, func(t *testing.T) {
			at := func(v string) files { return files{cluster: strings.Replace(c.cluster, ": V}", ": "+v+"}", 1)} }
			base := chart("1.0.0", configMap("a", "x")).with(chart("2.0.0", append(c.templates, configMap("a", "x"))...)).
				with(files{"releases/carts/1.0.0/a.yaml": definition("Namespaced", cart)}).with(at("1.0.0"))
			r := compare(t, base, base.with(at("2.0.0")))
			if got := outline(r); got != c.want || r.Refused != strings.Contains(c.want, "!") {
				t.Errorf("got  %s\nwant %s\n%v", got, c.want, r.Groups[0].Hazards)
			}
		})
	}
}

func TestANewAPIOnlyAdds(t *testing.T) {
	base := chart("1.0.0", configMap("a", "x"), ifServed("example.com/v1", manifest("example.com/v1", "Cart", "c", ""), configMap("b", "x"))).
		with(files{"releases/carts/1.0.0/a.yaml": definition("Namespaced", cart), cluster: "products: {shop: {version: 1.0.0}}"})
	got := outline(compare(t, base, base.with(files{cluster: "products: {shop: {version: 1.0.0}, carts: {version: 1.0.0}}"})))
	if got != "a: carts >1.0.0, install 1.0.0, +carts.example.com, a: shop 1.0.0>1.0.0, refresh 1.0.0, +c" {
		t.Error(got)
	}
	if got := outline(compare(t, base, base.with(files{cluster: base[cluster] + "\napiVersions: [example.com/v1]"}))); got != "" {
		t.Errorf("an edit to apiVersions alone gives %s", got)
	}
}

func TestReportedVersions(t *testing.T) {
	releases := files{"1.0.0/a.yaml": configMap("a", "1"), "2.0.0/a.yaml": configMap("a", "2"), "3.0.0/a.yaml": configMap("a", "3")}
	releases["2.0.0/release.yaml"] = "downgradeTo: none"
	for name, c := range map[string]struct{ reported, head, want, says string }{
		"a revert, with no reports": {"", "1.0.0", "a: shop 2.0.0>1.0.0, !downgrade", "the agent takes this revert\n      to review from the versions that clusters report, add --fleet"},
		"the revert of a failure":   {"1.0.0", "1.0.0", "a: shop 1.0.0>1.0.0", "it has not finished the upgrade to 2.0.0"},
		"a real downgrade":          {"2.0.0", "1.0.0", "a: shop 2.0.0>1.0.0, !downgrade", "!revert"},
		"behind":                    {"1.0.0", "3.0.0", "a: shop 1.0.0>3.0.0, upgrade 3.0.0, ~a", "versions that it last reported"},
		"not installed":             {"none", "3.0.0", "a: shop >3.0.0, install 3.0.0, +a", "reports that it is not installed"},
		"no report":                 {"silent", "3.0.0", "a: shop 2.0.0>3.0.0, upgrade 3.0.0, ~a", "has no report"},
		"no report, and no change":  {"silent", "2.0.0", "", "changes nothing"},
		"not in the catalog":        {"0.9.0", "3.0.0", "a: shop 0.9.0>3.0.0, upgrade 3.0.0, ?unknown", "hopwise diff"},
	} {
		t.Run(name, func(t *testing.T) {
			request := review.Request{Base: releases.with(files{cluster: shop("version: 2.0.0")}).fs(), Head: releases.with(files{cluster: shop("version: " + c.head)}).fs()}
			if c.reported != "" {
				request.Reported = func(cluster, installation string) (version.Version, bool) {
					at, _ := version.Parse(c.reported)
					return at, c.reported != "silent" && cluster == "a" && installation == "shop"
				}
			}
			r, err := review.Compare(t.Context(), request)
			if err != nil || outline(r) != c.want {
				t.Fatalf("got %s, %v", outline(r), err)
			}
			says(t, r, c.says)
		})
	}
}

type watchedFS struct {
	fs.FS
	opened *atomic.Bool
}

func (w watchedFS) Open(name string) (fs.File, error) {
	if strings.HasSuffix(name, "/db.yaml") {
		w.opened.Store(true)
	}
	return w.FS.Open(name)
}

func TestOnlyTheNamedProductIsRendered(t *testing.T) {
	base := files{
		"1.0.0/a.yaml": configMap("a", "1"), "2.0.0/a.yaml": configMap("a", "2"), "2.0.0/release.yaml": "requires: {products: {db: '>=2'}}",
		"releases/db/1.0.0/db.yaml": configMap("db", "1"), "releases/db/2.0.0/db.yaml": configMap("db", "2"),
		cluster: "products: {shop: {version: 1.0.0}, db: {version: 1.0.0}}",
	}
	var opened atomic.Bool
	narrowed := func(db string) *review.Review {
		head := base.with(files{cluster: "products: {shop: {version: 2.0.0}, db: {version: " + db + "}}"})
		r, err := review.Compare(t.Context(), review.Request{Base: watchedFS{base.fs(), &opened}, Head: watchedFS{head.fs(), &opened}, Products: []string{"shop"}})
		if err != nil {
			t.Fatal(err)
		}
		return r
	}
	says(t, narrowed("2.0.0"), "It waits for another product", "Other products were not rendered", "!refused")
	if opened.Load() {
		t.Error("db is rendered")
	}
	says(t, narrowed("1.0.0"), "refused: requires")
}
