package upstream

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/test/gitserver"
	"hopwise.dev/hopwise/test/programs"
)

const password = "hunter2"

// private starts a server that wants the password, and returns its host.
func private(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, given, _ := r.BasicAuth(); given != password && r.URL.Query().Get("token") != password {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func serve(t *testing.T, content files) http.Handler {
	return http.FileServer(http.Dir(folderWith(t, content)))
}

func TestFromURL(t *testing.T) {
	host := private(t, serve(t, files{"install.yaml": configMap("a"), "download": tarball(t, files{"x/a.yaml": configMap("a")}), "page": "<!DOCTYPE html>\n<p>Hello"}))
	result, added := add(t, Request{Source: "http://" + host + "/install.yaml?token=" + password, Digest: digestOf([]byte(configMap("a")))})
	if added["install.yaml"] != configMap("a") || result.Origin.Source != "http://"+host+"/install.yaml" {
		t.Errorf("added %q from %+v", added, result.Origin)
	}
	base := "http://me:" + password + "@" + host
	_, added = add(t, Request{Source: base + "/download"})
	wantNames(t, added, "a.yaml")
	refuse(t, Request{Source: base + "/missing?token=" + password}, "404")
	refuse(t, Request{Source: base + "/page"}, "web page")
	for _, start := range []string{"http://me:1/", "http://me:%", "me:"} {
		refuse(t, Request{Source: start + password + "@" + host}, "malformed")
	}
}

func TestALoginFollowsARedirectOnlyToItsOwnServer(t *testing.T) {
	content := serve(t, files{"a.yaml": configMap("a")})
	other := private(t, content)
	host := private(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if to, moved := map[string]string{"/here": r.Host, "/there": other}[r.URL.Path]; moved {
			http.Redirect(w, r, "http://"+to+"/a.yaml", http.StatusFound)
			return
		}
		content.ServeHTTP(w, r)
	}))
	add(t, Request{Source: "http://me:" + password + "@" + host + "/here"})
	refuse(t, Request{Source: "http://me:" + password + "@" + host + "/there"}, "401")
}

func TestFromGit(t *testing.T) {
	repo := gitserver.New(t)
	tagged := repo.Commit(files{"deploy/a.yaml": configMap("a"), "main.go": ""})
	repo.Git("tag", "-a", "-m", "Release", "v2.0.0")
	head := repo.Commit(files{"deploy/b.yaml": configMap("b")})
	for _, c := range []struct {
		request      Request
		commit, want string
	}{
		{Request{Source: strings.Replace(repo.URL, "://", "://me:"+password+"@", 1), Paths: []string{"deploy"}}, tagged, "a.yaml"},
		{Request{Source: repo.URL + "//deploy?ref=main"}, head, "a.yaml b.yaml"},
		{Request{Source: "git+" + repo.URL, Ref: head, Paths: []string{"deploy/b.yaml"}}, head, "b.yaml"},
		{Request{Source: "file://" + repo.Dir, Paths: []string{"deploy"}}, tagged, "a.yaml"},
		{Request{Source: repo.Dir, Ref: "HEAD~1", Paths: []string{"deploy"}}, tagged, "a.yaml"},
	} {
		result, added := add(t, c.request)
		wantNames(t, added, c.want)
		if result.Origin.Commit != c.commit {
			t.Errorf("%+v: the origin is %+v", c.request, result.Origin)
		}
	}
	refuse(t, Request{Source: repo.URL, Version: "3.0.0"}, "no tag 3.0.0 or v3.0.0")
	refuse(t, Request{Source: repo.URL, Paths: []string{"charts"}}, "it has no charts")
}

func TestFromGitOverSSH(t *testing.T) {
	repo := gitserver.New(t)
	repo.Commit(files{"deploy/a.yaml": configMap("a")})
	repo.Git("tag", "-a", "-m", "Release", "v2.0.0")
	repo.Commit(files{"deploy/b.yaml": configMap("b")})
	address, identity, hosts := repo.SSH()
	port := strings.TrimSuffix(address[strings.LastIndex(address, ":")+1:], "/repo.git")
	t.Setenv("SSH_AUTH_SOCK", "")
	t.Setenv("HOME", folderWith(t, files{
		".ssh/id_ed25519": string(identity), ".ssh/known_hosts": string(hosts), ".ssh/config": "Host work\nHostName 127.0.0.1\nPort " + port + "\n",
	}))
	for source, want := range (files{address + "//deploy": "a.yaml", "git@work:repo.git//deploy?ref=main": "a.yaml b.yaml"}) {
		_, added := add(t, Request{Source: source})
		wantNames(t, added, want)
	}
}

func TestFromChartRepository(t *testing.T) {
	chart := tarball(t, chartFiles("shop/", "2.0.0"))
	elsewhere := private(t, serve(t, files{"shop.tgz": chart}))
	base := "http://me:" + password + "@" + private(t, serve(t, files{"charts/shop.tgz": chart, "charts/index.yaml": fmt.Sprintf(`
entries:
  shop:
    - {version: 4.0.0, urls: ["http://%s/shop.tgz"]}
    - {version: 3.0.0, urls: [shop.tgz], digest: "00"}
    - {version: v2.0.0, urls: [shop.tgz], digest: %q}
`, elsewhere, strings.TrimPrefix(digestOf([]byte(chart)), "sha256:"))})) + "/charts"
	for _, request := range []Request{{Source: base, Chart: "shop"}, {Source: base + "/index.yaml", Version: "9.0.0", Ref: "v2.0.0"}} {
		result, added := add(t, request)
		wantNames(t, added, "Chart.yaml templates/shop.yaml")
		if result.Origin.Ref != "v2.0.0" || result.Origin.Digest != digestOf([]byte(chart)) {
			t.Errorf("the origin is %+v", result.Origin)
		}
	}
	refuse(t, Request{Source: base, Chart: "shoop"}, `only ["shop"]`)
	refuse(t, Request{Source: base, Chart: "shop", Version: "1.0.0"}, "no version 1.0.0")
	refuse(t, Request{Source: base, Chart: "shop", Version: "3.0.0"}, "the index says")
	refuse(t, Request{Source: base, Chart: "shop", Version: "4.0.0"}, "401") // another server does not get the password
}

func TestFromRegistry(t *testing.T) {
	programs.Need(t, "helm")
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	// With a login in it already, Helm keeps logins in this file and not in the system's keychain.
	logins := filepath.Join(folderWith(t, files{"config.json": `{"auths": {"example.com": {}}}`}), "config.json")
	t.Setenv("HELM_REGISTRY_CONFIG", logins)
	var busy atomic.Bool
	charts := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	host := private(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if busy.Swap(false) {
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		charts.ServeHTTP(w, r)
	}))
	chart := filepath.Join(folderWith(t, files{"shop.tgz": tarball(t, chartFiles("shop/", "2.0.0+k3s1"))}), "shop.tgz")
	for _, args := range [][]string{{"registry", "login", host, "-u", "me", "-p", password}, {"push", chart, "oci://" + host + "/charts"}} {
		if out, err := exec.Command("helm", append(args, "--plain-http")...).CombinedOutput(); err != nil {
			t.Fatalf("helm %s: %v\n%s", args[0], err, out)
		}
	}
	address := host + "/charts/shop"
	busy.Store(true)
	result, added := add(t, Request{Source: "oci://" + address, Version: "v2.0.0+k3s1", PlainHTTP: true})
	wantNames(t, added, "Chart.yaml templates/shop.yaml")
	add(t, Request{Source: "oci://" + address + "@" + result.Origin.Digest, PlainHTTP: true})
	refuse(t, Request{Source: "oci://" + address, PlainHTTP: true}, "no version 2.0.0")
	refuse(t, Request{Source: t.TempDir(), PlainHTTP: true}, "--plain-http is only for")
	refuse(t, Request{Source: "oci://" + address}, "--plain-http")

	check(t, os.Remove(logins))
	refuse(t, Request{Source: "oci://" + address + ":2.0.0+k3s1", PlainHTTP: true}, "helm registry login")
	add(t, Request{Source: "oci://me:" + password + "@" + address + ":2.0.0+k3s1", PlainHTTP: true})
}

func TestRemoteBasesAreCopiedIn(t *testing.T) {
	base := gitserver.New(t)
	base.Commit(files{"base/kustomization.yaml": "resources: [../shared/a.yaml]", "shared/a.yaml": configMap("a")})
	base.Git("tag", "v1")
	server := httptest.NewServer(serve(t, files{"b.yaml": configMap("b")}))
	defer server.Close()
	result, _ := add(t, Request{Source: folderWith(t, files{
		"kustomization.yaml": fmt.Sprintf("resources: ['%s//base?ref=v1', inner]", base.URL), "inner/kustomization.yaml": "resources: ['" + server.URL + "/b.yaml']",
	})})
	if notes := strings.Join(result.Notes, "\n"); strings.Count(notes, "is copied to remote/") != 2 || strings.Contains(notes, "does not render") {
		t.Error(notes)
	}
	base.Commit(files{"base/kustomization.yaml": "resources: ['file://" + base.Dir + "//shared']"})
	refuse(t, Request{Source: base.URL, Ref: "main", Paths: []string{"base"}}, "a path on this machine")
	refuse(t, Request{Source: folderWith(t, files{"kustomization.yaml": "helmCharts: [{name: a}]"})}, "make the chart a component")
}

func TestRemoteBasesAreReadAsKustomizeReadsThem(t *testing.T) {
	for address, want := range (files{
		"github.com/o/r/config/default?ref=v1":        "https://github.com/o/r [config/default] v1",
		"https://example.com/o/r.git/config":          "https://example.com/o/r.git [config] HEAD",
		"https://example.com/a/b/c//config?version=2": "https://example.com/a/b/c [config] 2",
		"git@example.com:o/r/config?ref=v1":           "git@example.com:o/r [config] v1",
		"https://example.com/o/r/v1/install.yaml":     "https://example.com/o/r/v1/install.yaml [] ",
	}) {
		if r := remoteBase(address); fmt.Sprintf("%s %v %s", r.Source, r.Paths, r.Ref) != want {
			t.Errorf("%s gives %+v", address, r)
		}
	}
}

func TestSeveralPathsAndSources(t *testing.T) {
	source := folderWith(t, files{"x/a.yaml": configMap("a"), "x/more/b.yaml": configMap("b"), "y/a.yaml": configMap("other"), "c.yaml": configMap("c")})
	_, added := add(t, Request{Source: source, Paths: []string{"x/a.yaml", "x/more"}})
	wantNames(t, added, "a.yaml more/b.yaml")
	_, added = add(t, Request{Source: filepath.Join(source, "x"), More: []string{filepath.Join(source, "c.yaml")}})
	wantNames(t, added, "a.yaml c.yaml more/b.yaml")
	refuse(t, Request{Source: source, Paths: []string{"x/a.yaml", "y/a.yaml"}}, "two of the files are named a.yaml")
}

func TestAChartTakesItsDependenciesAlong(t *testing.T) {
	chart := func(dir, name, more string) files {
		return files{
			dir + "Chart.yaml":       "apiVersion: v2\nname: " + name + "\nversion: 1.1.0\n" + more,
			dir + "templates/a.yaml": configMap(name),
		}
	}
	server := httptest.NewServer(serve(t, files{
		"db.tgz":     tarball(t, chart("db/", "db", "")),
		"index.yaml": "entries: {db: [{version: 1.2.0, urls: [missing.tgz]}, {version: 1.1.0, urls: [db.tgz]}]}",
	}))
	t.Cleanup(server.Close)
	source := folderWith(t,
		chart("shop/", "shop", "dependencies: [{name: lib, version: 1.1.0, repository: 'file://../lib'}]"),
		chart("lib/", "lib", "dependencies: [{name: db, version: 1.x, repository: '"+server.URL+"'}]"),
		files{"lib/Chart.lock": "dependencies: [{name: db, version: 1.1.0, repository: '" + server.URL + "'}]"},
		chart("old/", "old", "dependencies: [{name: lib, version: 1.0.0, repository: 'file://../lib'}]"),
		chart("loop/", "loop", "dependencies: [{name: loop, version: 1.1.0, repository: 'file://.'}]"))
	_, added := add(t, Request{Source: source, Paths: []string{"shop"}})
	if added["charts/lib/charts/db/templates/a.yaml"] != configMap("db") {
		t.Errorf("got %q", added)
	}
	refuse(t, Request{Source: filepath.Join(source, "shop")}, `depends on lib: the source has no chart at "../lib"`)
	refuse(t, Request{Source: source, Paths: []string{"old"}}, "asks for the version 1.0.0")
	refuse(t, Request{Source: source, Paths: []string{"loop"}}, "nest more than")
}

func TestAChartsVersionMayLackNumbers(t *testing.T) {
	server := httptest.NewServer(serve(t, files{
		"index.yaml": "entries: {shop: [{version: '2'}, {version: 1.10}, {version: v1.3-rc.1}, {version: '1.2'}, {version: 1.2.0}, {version: nightly}]}",
	}))
	t.Cleanup(server.Close)
	offers, err := list(t.Context(), "shop", api.UpstreamSource{URL: server.URL, Chart: "shop"})
	check(t, err)
	var got []string
	for _, o := range offers {
		got = append(got, o.Version.String()+"="+o.ref)
	}
	if want := "1.2.0=1.2.0 1.3.0-rc.1=v1.3-rc.1 1.10.0=1.10 2.0.0=2"; strings.Join(got, " ") != want {
		t.Errorf("got %s", got)
	}
}
