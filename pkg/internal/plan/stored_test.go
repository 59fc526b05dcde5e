package plan

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// crdRelease is a release with one CRD. The model shares no code with the planner. Release i of a list is 1.i.0.
type crdRelease struct {
	listed, served []int
	storage        int
	// moves is set if it has a storageVersion action, to its own storage version.
	moves bool
}

var crdReleases = rapid.Custom(func(t *rapid.T) crdRelease {
	r := crdRelease{storage: rapid.IntRange(1, 3).Draw(t, "storage"), moves: rapid.IntRange(0, 4).Draw(t, "moves") == 2}
	for v := 1; v <= 3; v++ {
		state := rapid.SampledFrom([]string{"served", "listed", "gone"}).Draw(t, "state")
		if v == r.storage || state != "gone" {
			r.listed = append(r.listed, v)
		}
		if v == r.storage || state == "served" {
			r.served = append(r.served, v)
		}
	}
	return r
})

func (r crdRelease) manifest() string {
	var versions []string
	for _, v := range r.listed {
		versions = append(versions, fmt.Sprintf("{name: v%d, served: %t, storage: %t}", v, slices.Contains(r.served, v), v == r.storage))
	}
	return "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com}, " +
		"spec: {group: example.com, names: {kind: Widget}, versions: [" + strings.Join(versions, ", ") + "]}}"
}

// bestPath tries every path to the last release, and returns nil if none arrives.
func bestPath(all []crdRelease, from int, needsShared bool) (best []int) {
	if from == len(all)-1 {
		return []int{}
	}
	for to := from + 1; to < len(all); to++ {
		a := all[from]
		b := all[to]
		skipsMove := slices.ContainsFunc(all[from+1:to], func(r crdRelease) bool { return r.moves })
		keeps := slices.Contains(b.listed, a.storage) || (b.moves && slices.Contains(a.served, b.storage))
		shares := slices.ContainsFunc(a.served, func(v int) bool { return slices.Contains(b.served, v) })
		if rest := bestPath(all, to, needsShared); rest != nil && !skipsMove && keeps && (shares || !needsShared) {
			if path := append([]int{to}, rest...); best == nil || len(path) <= len(best) {
				best = path
			}
		}
	}
	return best
}

// crdCatalog makes the last release of the defaults alone, if anyVersion is set.
func crdCatalog(all []crdRelease, anyVersion bool) fstest.MapFS {
	files := fstest.MapFS{}
	put := func(name, format string, args ...any) {
		files[name] = &fstest.MapFile{Data: fmt.Appendf(nil, format, args...)}
	}
	put("clusters/a.yaml", "products: {shop: {version: 1.%d.0}}", len(all)-1)
	for i, r := range all {
		rules := fmt.Sprintf("components: [{name: crd, path: ../crds/%d.yaml}], actions: []", i)
		if r.moves {
			rules = strings.Replace(rules, "[]", fmt.Sprintf("[{name: move-%d, storageVersion: {select: {name: '*.example.com'}, to: v%d}}]", i, r.storage), 1)
		}
		put(fmt.Sprintf("releases/shop/crds/%d.yaml", i), "%s", r.manifest())
		if anyVersion && i == len(all)-1 {
			put("releases/shop/product.yaml", "{anyVersion: true, defaults: {%s}}", rules)
		} else {
			put(fmt.Sprintf("releases/shop/1.%d.0/release.yaml", i), "{%s}", rules)
		}
	}
	return files
}

func TestPathsPastCRDsAgreeWithBruteForce(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		if err := seed.Value.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	seen := map[string]bool{}
	rapid.Check(t, func(r *rapid.T) {
		all := rapid.SliceOfN(crdReleases, 4, 7).Draw(r, "releases")
		repository := catalog.Open(crdCatalog(all, rapid.Bool().Draw(r, "anyVersion")))
		cluster, err := repository.Cluster("a")
		if err != nil {
			r.Fatal(err)
		}
		for from := range len(all) - 1 {
			want := bestPath(all, from, true)
			warns := false
			if want == nil {
				want = bestPath(all, from, false)
				warns = want != nil
			}
			planner := Planner{Context: t.Context(), Repository: repository, Cluster: cluster, Entry: cluster.Entries[0]}
			planner.From = version.MustParse(fmt.Sprintf("1.%d.0", from))
			found, err := planner.Plan()
			if (err != nil) != (want == nil) {
				r.Fatalf("from %d: got %v, want %v", from, err, want)
			}
			seen[fmt.Sprint(min(len(want), 2), warns)] = true
			if err != nil {
				continue
			}
			same := func(hop Hop, minor int) bool { return hop.To.String() == fmt.Sprintf("1.%d.0", minor) }
			if !slices.EqualFunc(found.Hops, want, same) || strings.Contains(fmt.Sprint(found.Warnings), "clients stop working") != warns {
				r.Fatalf("from %d: got %v and %q, want %v", from, found.Hops, found.Warnings, want)
			}
		}
	})
	if !seen["0 false"] || !seen["2 false"] || !seen["1 true"] {
		t.Errorf("the catalogs are too easy: they gave only %v", seen)
	}
}
