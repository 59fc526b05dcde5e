package update

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/registry"

	"hopwise.dev/hopwise/pkg/internal/tools/upstream"
	"hopwise.dev/hopwise/test/gitserver"
	"hopwise.dev/hopwise/test/programs"
)

type files = map[string]string

func folderWith(t *testing.T, content files) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range content {
		file := filepath.Join(dir, name)
		must(t, errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(text), 0o644)))
	}
	return dir
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func contentOf(t *testing.T, dir string) files {
	t.Helper()
	content := files{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		data, _ := os.ReadFile(filepath.Join(dir, name)) // A folder has none.
		content[name] = string(data)
		return err
	}))
	return content
}

func configMap(value string) string {
	return "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {v: '" + value + "'}}\n"
}

// widgets is a CRD that stores its first version.
func widgets(versions ...string) string {
	for i, v := range versions {
		versions[i] = fmt.Sprintf("{name: %s, served: true, storage: %t}", v, i == 0)
	}
	return "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com}, " +
		"spec: {group: example.com, names: {kind: Widget}, versions: [" + strings.Join(versions, ", ") + "]}}\n"
}

// tagged returns an upstream with a commit for each list of tags.
func tagged(t *testing.T, manifest func(first string) string, tags ...[]string) *gitserver.Repo {
	repo := gitserver.New(t)
	for _, names := range tags {
		repo.Commit(files{"deploy/all.yaml": manifest(names[0]), "main.go": names[0]})
		for _, name := range names {
			repo.Git("tag", name)
		}
	}
	return repo
}

// run updates a repository, and returns the versions that it added and how many it fetched to try them on a path.
func run(t *testing.T, root string, options Options) (added string, fetched int, change Change) {
	t.Helper()
	var count atomic.Int64
	changes, err := Update(t.Context(), Request{Root: root, Now: time.Now(), Progress: func(line string) {
		if strings.Contains(line, "fetching") {
			count.Add(1)
		}
	}}, options)
	must(t, err)
	for _, result := range changes[0].Added {
		added += " " + path.Base(result.Dir)
	}
	return strings.TrimSpace(added), int(count.Load()), changes[0]
}

func following(t *testing.T, rules, source, installed string, more ...string) string {
	t.Helper()
	root := folderWith(t, files{
		"releases/shop/product.yaml": rules + "\nupstream: {sources: [" + source + "]}",
		"clusters/prod.yaml":         "# Production.\nproducts:\n  shop: {version: " + installed + "} # by hand\n",
	})
	for _, v := range append(more, installed) {
		_, err := upstream.Add(t.Context(), upstream.Request{Root: root, Product: "shop", Version: v})
		must(t, err)
	}
	return root
}

func setMinimumAge(t *testing.T, root string) { addToUpstream(t, root, "minimumAge: 72h") }

func addToUpstream(t *testing.T, root, field string) {
	const product = "releases/shop/product.yaml"
	edited := strings.Replace(contentOf(t, root)[product], "upstream: {", "upstream: {"+field+", ", 1)
	must(t, os.WriteFile(filepath.Join(root, product), []byte(edited), 0o644))
}

func TestOnlyWhatThePathNeedsIsAdded(t *testing.T) {
	var tags [][]string
	for minor := range 5 {
		var patches []string
		for patch := range 20 {
			patches = append(patches, fmt.Sprintf("chart-1.%02d.%d", minor, patch))
		}
		tags = append(tags, patches)
	}
	repo := tagged(t, func(first string) string {
		return map[string]string{"00": widgets("v1"), "01": widgets("v1", "v2"), "02": widgets("v2", "v1"), "03": widgets("v2"), "04": widgets("v2")}[first[8:10]]
	}, append(tags, []string{"chart-1.04.20-rc.1", "nightly", "v9.0.0", "chart-9"})...)
	source := "{url: '" + repo.URL + "', ref: 'chart-{{ .Version }}', paths: [deploy]}"
	for name, c := range map[string]struct {
		rules, has, want string
		fetches          int
	}{
		"a stop from CRDs":  {want: "1.2.19 1.4.19", fetches: 4},
		"that is there":     {has: "1.2.3", want: "1.4.19", fetches: 1},
		"every minor":       {rules: "everyMinor: true", want: "1.1.19 1.2.19 1.3.19 1.4.19", fetches: 4},
		"two minors":        {rules: "maxMinors: 2", want: "1.2.19 1.4.19", fetches: 2},
		"the latest patch":  {rules: "latestPatchFirst: true", has: "1.2.3", want: "1.0.19 1.2.19 1.4.19", fetches: 5},
		"a narrow stop":     {rules: "stops: ['>=1.2.3 <=1.2.5']", want: "1.2.5 1.4.19", fetches: 2},
		"a withdrawn patch": {rules: "defaultsFor: [{versions: '1.4.19 || 1.2.19', withdrawn: bad}]", want: "1.2.18 1.4.18", fetches: 4},
	} {
		t.Run(name, func(t *testing.T) {
			root := following(t, c.rules, source, "1.0.0", strings.Fields(c.has)...)
			if added, fetched, _ := run(t, root, Options{Bump: "clusters/prod.yaml"}); added != c.want || fetched > c.fetches {
				t.Errorf("it added %s, with %d fetches", added, fetched)
			}
			after := contentOf(t, root)
			if want := "# Production.\nproducts:\n  shop: {version: " + c.want[len(c.want)-6:] + "} # by hand\n"; after["clusters/prod.yaml"] != want {
				t.Errorf("the cluster file is %q", after["clusters/prod.yaml"])
			}
			run(t, root, Options{Bump: "clusters/prod.yaml"})
			if !maps.Equal(contentOf(t, root), after) {
				t.Error("a second run has changed something")
			}
		})
	}
}

func TestARefusalNamesTheWithdrawnReleaseOnTheWay(t *testing.T) {
	repo := tagged(t, configMap, []string{"v1.0.0", "v1.1.0", "v1.2.0"})
	const rules = "everyMinor: true\ndefaultsFor: [{versions: 1.1.0, withdrawn: loses orders}]"
	root := following(t, rules, "{url: '"+repo.URL+"', paths: [deploy]}", "1.0.0")
	_, err := Update(t.Context(), Request{Root: root, Now: time.Now(), Progress: func(string) {}}, Options{})
	if err == nil || !strings.Contains(err.Error(), "1.1.0 is withdrawn: loses orders") {
		t.Errorf("got %v", err)
	}
}

func TestEachClustersOwnCRDsCount(t *testing.T) {
	repo := gitserver.New(t)
	for i, definition := range []string{widgets("v1"), widgets("v2", "v1"), widgets("v2")} {
		repo.Commit(files{"deploy/a.yaml": configMap("a"), "deploy/crds.yaml.tmpl": "{{ if .Values.crds }}\n" + definition + "{{ end }}"})
		repo.Git("tag", fmt.Sprintf("v1.%d.0", i))
	}
	root := following(t, "defaults: {values: {crds: false}}", "{url: '"+repo.URL+"', paths: [deploy]}", "1.0.0")
	must(t, os.WriteFile(filepath.Join(root, "clusters/with.yaml"), []byte("products: {shop: {version: 1.0.0, values: {crds: true}}}"), 0o644))
	if added, _, change := run(t, root, Options{}); added != "1.1.0 1.2.0" {
		t.Errorf("it added %s, for %+v", added, change)
	}
}

func TestAStopMustBeOldEnoughToo(t *testing.T) {
	repo := gitserver.New(t)
	for _, tag := range []string{"v1.0.0", "v1.1.0", "v1.2.0"} {
		repo.Commit(files{"deploy/a.yaml": configMap(tag)})
		repo.Backdate(time.Now().Add(-100 * time.Hour))
		repo.Git("tag", tag)
	}
	repo.Commit(files{"deploy/a.yaml": configMap("backport")})
	repo.Git("tag", "v1.1.1")
	root := following(t, "everyMinor: true", "{url: '"+repo.URL+"', paths: [deploy]}", "1.0.0")
	setMinimumAge(t, root)
	if added, _, _ := run(t, root, Options{}); added != "1.1.0 1.2.0" {
		t.Errorf("it added %s", added)
	}
}

func TestAFailureLeavesTheRepositoryAsItWas(t *testing.T) {
	repo := tagged(t, configMap, []string{"v1.0.0"}, []string{"v1.2.0"})
	repo.Git("rm", "-rq", "deploy")
	repo.Commit(files{"README": "moved"})
	repo.Git("tag", "v1.1.0")
	root := following(t, "everyMinor: true", "{url: '"+repo.URL+"', paths: [deploy]}", "1.0.0")
	before := contentOf(t, root)
	_, err := Update(t.Context(), Request{Root: root, Progress: func(string) {}}, Options{Bump: "clusters/prod.yaml"})
	if err == nil || !strings.Contains(err.Error(), "fetching 1.1.0") || !maps.Equal(contentOf(t, root), before) {
		t.Errorf("got %v, and %q", err, slices.Sorted(maps.Keys(contentOf(t, root))))
	}
}

func TestOnlyToGoesBeyondTheRules(t *testing.T) {
	repo := tagged(t, configMap, []string{"v1.0.0"}, []string{"v1.10.1"}, []string{"v1.11.0"}, []string{"v1.11.1"}, []string{"v7.0.0"})
	root := following(t, "", "{url: '"+repo.URL+"', paths: [deploy]}", "1.0.0")
	addToUpstream(t, root, "knownUpTo: 1.10")
	const beyond = " is newer than the rules, which were written up to 1.10"
	lags, err := Outdated(t.Context(), Request{Root: root, Progress: func(string) {}})
	must(t, err)
	if lag := lags[0]; lag.Upstream != "7.0.0" || !slices.Equal(lag.Hops, []string{"1.10.1"}) || !strings.Contains(fmt.Sprint(lag.Warnings), "7.0.0"+beyond) {
		t.Errorf("got %+v", lag)
	}
	for _, step := range []struct{ to, added, warned string }{
		{"", "1.10.1", "7.0.0"},
		{"1.11.0", "1.11.0", "1.11.0"},
		{"", "1.11.1", "7.0.0"}, // A patch of the minor version that was chosen.
		{"", "", "7.0.0"},
	} {
		added, _, change := run(t, root, Options{To: step.to, Bump: "clusters/prod.yaml"})
		if added != step.added || !strings.Contains(fmt.Sprint(change.Warnings), step.warned+beyond) {
			t.Errorf("%v: it added %q, with %q", step, added, change.Warnings)
		}
	}
}

func TestNothingIsBumpedThroughAHopThatDoesNotRender(t *testing.T) {
	repo := gitserver.New(t)
	for minor, guard := range []string{"", `{{ if hasKey .Values "old" }}{{ fail "old is gone" }}{{ end }}`, ""} {
		repo.Commit(files{"deploy/a.yaml.tmpl": configMap(fmt.Sprint(minor)) + guard})
		repo.Git("tag", fmt.Sprintf("v1.%d.0", minor))
	}
	root := following(t, "everyMinor: true", "{url: '"+repo.URL+"', paths: [deploy]}", "1.0.0")
	must(t, os.WriteFile(filepath.Join(root, "clusters/old.yaml"), []byte("products: {shop: {version: 1.0.0, values: {old: true}}}"), 0o644))
	before := contentOf(t, root)
	_, err := Update(t.Context(), Request{Root: root, Progress: func(string) {}}, Options{Bump: "clusters/old.yaml"})
	if text := fmt.Sprint(err); !strings.Contains(text, "shop 1.1.0 does not render for the cluster old") ||
		!strings.Contains(text, "old is gone") || !maps.Equal(contentOf(t, root), before) {
		t.Errorf("got %v", err)
	}
	if _, _, change := run(t, root, Options{Bump: "clusters/prod.yaml"}); len(change.Bumped) != 1 {
		t.Errorf("the other cluster is not bumped: %+v", change)
	}
}

func TestARefThatFitsNoTagIsAnError(t *testing.T) {
	repo := tagged(t, configMap, []string{"v1.0.0"})
	root := folderWith(t, files{
		"releases/shop/product.yaml": "upstream: {sources: [{url: '" + repo.URL + "', ref: 'shop-{{ .Version }}'}]}",
		"releases/shop/1.0.0/a.yaml": configMap("a"),
	})
	if _, err := Update(t.Context(), Request{Root: root, Progress: func(string) {}}, Options{}); err == nil || !strings.Contains(err.Error(), "none fits shop-") {
		t.Errorf("got %v", err)
	}
}

func TestAChangedReleaseIsNamedAndKept(t *testing.T) {
	repo := tagged(t, configMap, []string{"v1.0.0"})
	root := folderWith(t, nil)
	_, err := upstream.Add(t.Context(), upstream.Request{Root: root, Product: "shop", Version: "1.0.0", Source: repo.URL, Paths: []string{"deploy"}})
	must(t, err)
	repo.Commit(files{"deploy/all.yaml": configMap("other")})
	repo.Git("tag", "-f", "v1.0.0")
	repo.Git("tag", "v1.1.0")
	added, _, change := run(t, root, Options{}) // With no upstream in product.yaml, the origin serves.
	if added != "1.1.0" || !strings.Contains(strings.Join(change.Warnings, ""), "has changed 1.0.0") || contentOf(t, root)["releases/shop/1.0.0/all.yaml"] != configMap("v1.0.0") {
		t.Errorf("got %+v", change)
	}
	if marks := contentOf(t, root)[".gitattributes"]; strings.Count(marks, "releases/shop/[0-9]*/all.yaml linguist-generated") != 1 {
		t.Errorf(".gitattributes is %q", marks)
	}
}

func packaged(t *testing.T, version, app string) string {
	t.Helper()
	programs.Need(t, "helm")
	dir := folderWith(t, files{"Chart.yaml": fmt.Sprintf("{apiVersion: v2, name: shop, version: %s, appVersion: %s}", version, app), "templates/a.yaml": configMap(version)})
	helm(t, "package", dir, "-d", dir)
	return filepath.Join(dir, "shop-"+version+".tgz")
}

func helm(t *testing.T, args ...string) {
	t.Helper()
	if out, err := exec.Command("helm", args...).CombinedOutput(); err != nil {
		t.Fatalf("helm %s: %v\n%s", args[0], err, out)
	}
}

// limited answers every third request with 429.
func limited(t *testing.T, on *atomic.Bool, handler http.Handler) string {
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if on.Load() && requests.Add(1)%3 == 1 {
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func TestAChartRepositoryByAppVersionAndAge(t *testing.T) {
	dir := t.TempDir()
	index := "entries:\n  shop:\n"
	for _, chart := range [][3]string{{"9.0.0", "v18.0.0", "2020"}, {"9.1.0", "v18.1.0", "2020"}, {"9.1.1", "v18.1.0", "2020"}, {"9.2.0", "v18.2.0", "2999"}} {
		must(t, os.Rename(packaged(t, chart[0], chart[1]), filepath.Join(dir, chart[0]+".tgz")))
		index += fmt.Sprintf("  - {version: %s, appVersion: %s, created: '%s-01-01T00:00:00.5Z', urls: [%[1]s.tgz]}\n", chart[0], chart[1], chart[2])
	}
	must(t, os.WriteFile(filepath.Join(dir, "index.yaml"), []byte(index), 0o644))
	var busy atomic.Bool
	busy.Store(true)
	source := "{url: 'http://" + limited(t, &busy, http.FileServer(http.Dir(dir))) + "', chart: shop, appVersion: true, into: chart}"
	root := following(t, "defaults: {components: [{name: chart, path: chart}]}", source, "18.0.0")
	setMinimumAge(t, root)
	if added, _, _ := run(t, root, Options{}); added != "18.1.0" || contentOf(t, root)["releases/shop/18.1.0/chart/templates/a.yaml"] != configMap("9.1.1") {
		t.Errorf("it added %s", added)
	}
}

func TestARegistryWithPagedTags(t *testing.T) {
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	t.Setenv("HELM_REGISTRY_CONFIG", filepath.Join(t.TempDir(), "config.json"))
	var busy atomic.Bool
	charts := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	host := limited(t, &busy, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/tags/list") && !r.URL.Query().Has("last") { // The first page has one tag.
			r.URL.RawQuery = "n=1"
			w.Header().Set("Link", `<`+r.URL.Path+`?last=1.0.0>; rel="next"`)
		}
		charts.ServeHTTP(w, r)
	}))
	for _, v := range []string{"1.0.0", "1.1.0", "1.2.0"} {
		helm(t, "push", packaged(t, v, "5"+v[1:]), "oci://"+host+"/charts", "--plain-http")
	}
	busy.Store(true)
	for option, versions := range map[string][2]string{"": {"1.0.0", "1.1.0 1.2.0"}, ", appVersion: true": {"5.0.0", "5.1.0 5.2.0"}} {
		root := following(t, "everyMinor: true", "{url: 'oci://"+host+"/charts/shop', plainHTTP: true"+option+"}", versions[0])
		lags, err := Outdated(t.Context(), Request{Root: root, Progress: func(string) {}})
		if added, _, _ := run(t, root, Options{}); err != nil || added != versions[1] || strings.Join(lags[0].Hops, " ") != added {
			t.Errorf("it added %s, after %+v and %v", added, lags, err)
		}
	}
}

func TestBumpChangesOnlyTheVersion(t *testing.T) {
	for before, after := range map[string]string{
		"\ufeffproducts: {é: 1, shop: {version: \"v1.0.0\"}}":      "\ufeffproducts: {é: 1, shop: {version: \"v2.0.0\"}}",
		"products:\r\n  shop:\r\n    paused: true # why\r\n":       "products:\r\n  shop:\r\n    paused: true # why\r\n    version: 2.0.0\r\n",
		"# Top.\nextends: base.yaml\n":                             "# Top.\nextends: base.yaml\nproducts:\n  shop:\n    version: 2.0.0\n",
		"products: {shop: {version: &v 1.0.0, values: {tag: *v}}}": "products: {shop: {version: &v 2.0.0, values: {tag: *v}}}",
		"products: {a: {version: &v 1.0.0}, shop: {version: *v}}":  "products: {a: {version: &v 1.0.0}, shop: {version: 2.0.0}}",
		"products: {shop: {version: &v 1.0.0}, a: {version: *v}}":  "",
		"products: {shop: {version: 1.x}}":                         "products: {shop: {version: 1.x}}",
		"products: {shop: {version: 3.0.0}}":                       "products: {shop: {version: 3.0.0}}",
	} {
		b, err := readBumpFile(folderWith(t, files{"prod.yaml": before, "base.yaml": "products: {shop: {version: 1.0.0}}"}), "prod.yaml")
		must(t, err)
		if err := b.bump(&Change{Name: "shop", Version: "2.0.0"}, false); (err != nil) != (after == "") || (err == nil && string(b.Text) != after) {
			t.Errorf("%q became %q, with %v", before, b.Text, err)
		}
	}
}
