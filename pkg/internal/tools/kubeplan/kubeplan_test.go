package kubeplan

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

type files = map[string]string

type failer interface{ Fatal(...any) }

const configMap = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"

func planFor(t failer, content files, target string) *Plan {
	tree := fstest.MapFS{}
	for name, text := range content {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	repository := catalog.Open(tree)
	names, _ := repository.ClusterNames()
	var clusters []*catalog.Cluster
	for _, name := range names {
		cluster, err := repository.Cluster(name)
		if err != nil {
			t.Fatal(err)
		}
		clusters = append(clusters, cluster)
	}
	p, err := For(context.Background(), repository, clusters, version.MustParse(target+".0"))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// shop has a release 1.N.0 for each text, which is the range that it supports and, after a bar, its manifest.
func shop(rules string, releases ...string) files {
	content := files{"releases/shop/product.yaml": rules, "clusters/prod.yaml": "{kubernetesVersion: 1.24.9, products: {shop: {version: 1.0.0}}}"}
	for minor, text := range releases {
		supports, manifest, _ := strings.Cut(text, "|")
		dir := fmt.Sprintf("releases/shop/1.%d.0/", minor)
		content[dir+"release.yaml"] = fmt.Sprintf("supports: {kubernetes: %q}", supports)
		content[dir+"a.yaml"] = cmp.Or(manifest, configMap)
	}
	return content
}

func widgets(versions ...string) string {
	for i, v := range versions {
		versions[i] = fmt.Sprintf("{name: %s, served: true, storage: %t}", v, i == 0)
	}
	return "|{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com}, " +
		"spec: {group: example.com, names: {kind: Widget}, versions: [" + strings.Join(versions, ", ") + "]}}"
}

func TestPlans(t *testing.T) {
	const budget = "|{apiVersion: policy/v1beta1, kind: PodDisruptionBudget, metadata: {name: a}}"
	const series = "defaultsFor: [{versions: 1.1.x, supports: {kubernetes: 1.24 - 1.25}}, {versions: 1.2.x, supports: {kubernetes: 1.25 - 1.26}}, " +
		"{versions: 1.3.x, supports: {kubernetes: 1.26 - 1.27}}]"
	for name, c := range map[string]struct {
		files files
		want  string
	}{
		"in turns": {shop("", "1.24", "1.24 - 1.25", "1.25 - 1.26"),
			"1. shop 1.0.0 -> 1.1.0\n2. Kubernetes 1.24 -> 1.25\n3. shop 1.1.0 -> 1.2.0\n4. Kubernetes 1.25 -> 1.26\n"},
		"silence is no support":        {shop("", ""), "2. Kubernetes 1.25 -> 1.26 (unknown: shop 1.0.0 does not say"},
		"what is known is worth a hop": {shop("", "", "1.24 - 1.26", ""), "1. shop 1.0.0 -> 1.1.0\n2. Kubernetes 1.24 -> 1.25\n3. Kubernetes 1.25 -> 1.26\n"},
		"behind already": {shop("everyMinor: true", "1.20", "1.22", "1.24 - 1.26"),
			"1. shop 1.0.0 -> 1.1.0 (unsupported: shop 1.1.0 supports Kubernetes 1.22)\n2. shop 1.1.0 -> 1.2.0\n"},
		"an API goes away": {shop("", "1.24 - 1.26"+budget, "1.24 - 1.26"), "policy/v1beta1 (it was removed in Kubernetes 1.25)\n1. shop 1.0.0 -> 1.1.0\n"},
		"a stop for a CRD": {shop("", "1.24"+widgets("v1"), "1.24"+widgets("v2", "v1"), "1.24 - 1.26"+widgets("v2")),
			"1. shop 1.0.0 -> 1.1.0\n2. shop 1.1.0 -> 1.2.0\n"},
		"a gap": {shop("", "1.24", "1.25 - 1.26"),
			"shop gets no further than 1.0.0, which is unsupported on Kubernetes 1.25\n  1.0.0 supports Kubernetes 1.24\n  1.1.0 supports Kubernetes 1.25 - 1.26\n"},
		"no rest on an unknown release": {shop("everyMinor: true", "1.24", "", "", "1.24 - 1.26"), "3. shop 1.2.0 -> 1.3.0\n4. Kubernetes 1.24 -> 1.25\n"},
		"unknown is not behind":         {shop("everyMinor: true", "", "1.25 - 1.26", "1.24 - 1.26"), "1. Kubernetes 1.24 -> 1.25 (unknown"},
		"stuck where the API goes":      {shop("", "1.24 - 1.26"+budget), "1.0.0, which is unsupported on Kubernetes 1.25\n"},
		"beyond the rules":              {shop("upstream: {knownUpTo: '1.0', sources: [{url: ../shop.git}]}", "1.24", "1.24 - 1.26"), "1.1.0 (1.1.0 is newer than the rules"},
		"no catching up through what cannot be applied": {
			shop("everyMinor: true", "1.20", "1.24|{apiVersion: extensions/v1beta1, kind: Ingress, metadata: {name: a}}", "1.22", "1.24 - 1.26"),
			"no further than 1.0.0, which is unsupported on Kubernetes 1.24\n  1.0.0 supports Kubernetes 1.20\n  1.1.0 has Ingress",
		},
		"releases to fetch": {shop(series, "1.24"), "1.24\n  run: hopwise update shop --to 1.1.x\n  run: hopwise update shop --to 1.2.x\n$"},
	} {
		var text strings.Builder
		planFor(t, c.files, "1.26").Text(&text)
		if !strings.Contains(text.String()+"$", c.want) {
			t.Errorf("%s: got\n%s", name, &text)
		}
	}
}

func TestClustersWithTheSameWayShareIt(t *testing.T) {
	content := shop("", "1.24", "1.24 - 1.25")
	content["clusters/twin.yaml"] = content["clusters/prod.yaml"]
	content["clusters/ahead.yaml"] = "{kubernetesVersion: 1.25.3, products: {shop: {version: 1.1.0}}}"
	content["clusters/past.yaml"] = "{kubernetesVersion: 1.26.0, products: {shop: {version: 1.1.0}}}"
	p := planFor(t, content, "1.25")
	if len(p.Products) != 2 || p.Products[0].Verdict != plan.Supported || len(p.Steps) != 2 || !slices.Equal(p.Steps[1].Clusters, []string{"prod", "twin"}) {
		t.Errorf("got %+v", p)
	}
}

// The model states the rules again over plain numbers. Product N is named pN, and its release M is 1.M.0.
type (
	modelProduct struct {
		everyMinor bool
		releases   []modelRelease
	}
	// A modelRelease supports Kubernetes from 1.low to 1.high, and requires the product other at a minor from least to most.
	modelRelease struct{ low, high, other, least, most int }
	model        []modelProduct
	modelState   struct {
		kubernetes int
		at         [3]int
	}
)

const first, last, noOrder = 30, 33, 1000

func (m model) isSound(s modelState) bool {
	for i, p := range m {
		r := p.releases[s.at[i]]
		if s.kubernetes < r.low || s.kubernetes > r.high || (r.other != i && (s.at[r.other] < r.least || s.at[r.other] > r.most)) {
			return false
		}
	}
	return true
}

// fewestHops tries every order, and returns noOrder if none arrives.
func (m model) fewestHops(s modelState, known map[modelState]int) int {
	if hops, isKnown := known[s]; isKnown {
		return hops
	} else if !m.isSound(s) {
		return noOrder
	} else if s.kubernetes == last {
		return 0
	}
	best := m.fewestHops(modelState{s.kubernetes + 1, s.at}, known)
	for i, p := range m {
		for to := s.at[i] + 1; to < len(p.releases) && (!p.everyMinor || to == s.at[i]+1); to++ {
			next := s
			next.at[i] = to
			best = min(best, 1+m.fewestHops(next, known))
		}
	}
	known[s] = best
	return best
}

func drawModel(t *rapid.T) (m model) {
	products := rapid.IntRange(1, 3).Draw(t, "products")
	for range products {
		p := modelProduct{everyMinor: rapid.Bool().Draw(t, "everyMinor")}
		for minor := range 5 {
			r := modelRelease{low: first - 1 + rapid.IntRange(max(minor-3, 0), max(minor, 1)).Draw(t, "low"), other: rapid.IntRange(0, products-1).Draw(t, "other")}
			r.high = first + minor + rapid.IntRange(0, 2).Draw(t, "high")
			r.least = rapid.IntRange(0, minor).Draw(t, "least")
			r.most = r.least + 4 - rapid.IntRange(0, 4).Draw(t, "most")
			p.releases = append(p.releases, r)
		}
		m = append(m, p)
	}
	return m
}

func (m model) files() files {
	content := files{"clusters/prod.yaml": fmt.Sprintf("kubernetesVersion: 1.%d.4\nproducts:\n", first)}
	for i, p := range m {
		content["clusters/prod.yaml"] += fmt.Sprintf("  p%d: {version: 1.0.0}\n", i)
		content[fmt.Sprintf("releases/p%d/product.yaml", i)] = fmt.Sprint("everyMinor: ", p.everyMinor)
		for minor, r := range p.releases {
			dir := fmt.Sprintf("releases/p%d/1.%d.0/", i, minor)
			content[dir+"a.yaml"] = configMap
			content[dir+"release.yaml"] = fmt.Sprintf("supports: {kubernetes: 1.%d - 1.%d}\n", r.low, r.high)
			if r.other != i {
				content[dir+"release.yaml"] += fmt.Sprintf("requires: {products: {p%d: 1.%d - 1.%d}}", r.other, r.least, r.most)
			}
		}
	}
	return content
}

func TestThePlanAgreesWithBruteForce(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("1") // It takes any number.
	}
	exists := map[bool]int{}
	rapid.Check(t, func(t *rapid.T) {
		m := drawModel(t)
		s := modelState{kubernetes: first}
		want := m.fewestHops(s, map[modelState]int{})
		exists[want < noOrder]++
		p := planFor(t, m.files(), fmt.Sprint("1.", last))
		if (len(p.Obstacles) == 0) != (want < noOrder) || (want < noOrder && len(p.Steps) != want+last-first) {
			t.Fatalf("%d hops are needed, and the plan is %+v", want, p)
		}
		for _, step := range p.Steps {
			if step.Kind == OfKubernetes {
				s.kubernetes++
			} else {
				i := step.Name[1] - '0'
				to := int(version.MustParse(step.To).Minor())
				if m[i].everyMinor && to != s.at[i]+1 {
					t.Fatalf("%s skips a minor version", step)
				}
				s.at[i] = to
			}
			if !m.isSound(s) || step.Verdict != plan.Supported {
				t.Fatalf("all is not well after %s, in %v", step, p.Steps)
			}
		}
	})
	if exists[true] == 0 || exists[false] == 0 {
		t.Errorf("the catalogs are all alike: %v", exists)
	}
}
