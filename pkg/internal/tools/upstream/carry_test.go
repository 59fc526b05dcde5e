package upstream

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const job = `apiVersion: batch/v1
kind: Job
metadata: {name: work}
spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: work}]}}}
`

func TestCarriesReleaseFileForward(t *testing.T) {
	root := folderWith(t, files{
		"releases/shop/0.9.0/a.yaml": configMap("a"), "releases/shop/3.0.0/a.yaml": configMap("a"),
		"releases/shop/1.0.0/a.yaml": configMap("a"), "releases/shop/1.0.0/jobs/backup.yaml": job, "releases/shop/1.0.0/migrate.yaml": job,
		"releases/shop/1.0.0/release.yaml": strings.ReplaceAll(`# Ask the shop team first.
withdrawn: loses orders
upgradeFrom: ">=0.9" # see the notes
actions:
  # Orders move.
  - {name: migrate, from: "<1.0.0", job: migrate.yaml, timeout: &slow 20m}
  # Always.
  - {name: backup, job: jobs/backup.yaml, timeout: *slow}
`, "\n", "\r\n"),
	})
	result, added := add(t, Request{Root: root, Source: folderWith(t, files{"b.yaml": configMap("b")})})
	wantNames(t, added, "b.yaml jobs/backup.yaml release.yaml")
	if want := `# Ask the shop team first.

upgradeFrom: ">=0.9" # see the notes
actions:
  # Always.
  - {name: backup, job: jobs/backup.yaml, timeout: &slow 20m}
`; added["release.yaml"] != want {
		t.Errorf("got:\n%s\nwant:\n%s", added["release.yaml"], want)
	}
	if result.Previous != "1.0.0" || !slices.Equal(result.Dropped, []string{"withdrawn", "the one-time action migrate"}) {
		t.Errorf("got %+v", result)
	}
}

func TestComponentPathsLeadToTheNewFiles(t *testing.T) {
	oldChart := tarball(t, chartFiles("shop/", "1.0.0"))
	for name, c := range map[string]struct {
		components  string
		old, source files
		want        string
	}{
		"file named by version": {
			"[{name: app, path: shop-1.0.0.yaml}]", files{"shop-1.0.0.yaml": configMap("a")},
			files{"shop-2.0.0.yaml": configMap("a")}, "shop-2.0.0.yaml",
		},
		"file renamed": {
			"[{name: app, path: all.yaml}]", files{"all.yaml": configMap("a")}, files{"install.yaml": configMap("a")}, "install.yaml",
		},
		"archive, beside the user's own": {
			"[{name: app, path: shop-1.0.0.tgz}, {name: cache, path: cache-4.1.tgz, releaseName: cache}, {name: extra, path: extra}]",
			files{"shop-1.0.0.tgz": oldChart, "cache-4.1.tgz": oldChart, "extra/e.yaml": configMap("e")},
			chartFiles("", "2.0.0"), "app/Chart.yaml app/templates/shop.yaml cache-4.1.tgz extra/e.yaml",
		},
		"chart in a folder": {
			"[{name: app, path: ./chart/}]", chartFiles("chart/", "1.0.0"), chartFiles("", "2.0.0"), "chart/Chart.yaml chart/templates/shop.yaml",
		},
		"same layout": {
			"[{name: crds, path: crds}, {name: app, path: app}]", files{"crds/a.yaml": configMap("a"), "app/b.yaml": configMap("b")},
			files{"crds/c.yaml": configMap("c"), "app/d.yaml": configMap("d")}, "app/d.yaml crds/c.yaml",
		},
	} {
		t.Run(name, func(t *testing.T) {
			repository := files{"releases/shop/1.0.0/release.yaml": "components: " + c.components}
			for name, content := range c.old {
				repository["releases/shop/1.0.0/"+name] = content
			}
			_, added := add(t, Request{Root: folderWith(t, repository), Source: folderWith(t, c.source)})
			delete(added, "release.yaml")
			wantNames(t, added, c.want)
		})
	}
}

func TestWhatUpstreamRemovedStaysRemoved(t *testing.T) {
	root := folderWith(t, files{"releases/shop/product.yaml": "defaults: {components: [{name: a, path: a}, {name: b, path: b}]}"})
	first, _ := add(t, Request{Root: root, Version: "1.0.0", Source: folderWith(t, files{"a/a.yaml": configMap("a"), "b/b.yaml": configMap("b")})})
	check(t, os.WriteFile(filepath.Join(root, first.Dir, "mine.yaml"), []byte(configMap("mine")), 0o644))
	result, err := Add(t.Context(), withDefaults(t, Request{Root: root, Source: folderWith(t, files{"a/a.yaml": configMap("a")})}))
	check(t, err)
	if len(result.Carried) > 0 || !strings.Contains(strings.Join(result.Notes, ""), "2.0.0/b is not there") ||
		!slices.Equal(result.Dropped, []string{"mine.yaml, which release.yaml does not name"}) {
		t.Errorf("got %+v", result)
	}
}

func TestAKustomizationOverTheSourceIsCarriedOrNamed(t *testing.T) {
	overlay := files{"app.yaml": configMap("old"), "extra.yaml": configMap("extra"), "kustomization.yaml": "resources: [app.yaml, extra.yaml]\n"}
	for name, c := range map[string]struct {
		source        files
		want, dropped string
	}{
		"the same file": {files{"app.yaml": configMap("new")}, "app.yaml extra.yaml kustomization.yaml", ""},
		"another file":  {files{"install.yaml": configMap("new")}, "install.yaml", "kustomization.yaml, which names none of the new files"},
		"its own": {
			files{"app.yaml": configMap("new"), "kustomization.yaml": "resources: [app.yaml]\n"}, "app.yaml kustomization.yaml",
			"kustomization.yaml, as the source has its own",
		},
	} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			add(t, Request{Root: root, Version: "1.0.0", Source: folderWith(t, overlay)})
			result, added := add(t, Request{Root: root, Source: folderWith(t, c.source)})
			wantNames(t, added, c.want)
			if strings.Join(result.Dropped, "; ") != c.dropped || added["app.yaml"] != c.source["app.yaml"] {
				t.Errorf("got %+v, with %q", result, added)
			}
		})
	}
}
