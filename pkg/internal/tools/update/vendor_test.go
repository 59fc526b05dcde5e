package update

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hopwise.dev/hopwise/pkg/internal/tools/upstream"
	"hopwise.dev/hopwise/test/gitserver"
)

const (
	shopRules    = "releases/shop/product.yaml"
	vendorsRules = "# The shop.\nupstream: {sources: [{url: https://example.com/shop.git}]}\nchannels: {stable: 1.0.0}\n" +
		"maxMinors: 5\ndefaults:\n  components: [{name: web, path: ../common}, {name: own}]\n"
)

func job(image string) string {
	return "{apiVersion: batch/v1, kind: Job, metadata: {name: j}, spec: {template: {spec: {containers: [{name: c, image: " + image + "}]}}}}\n"
}

// customer returns a vendor's catalog, and a repository that follows it and runs 1.0.0.
func customer(t *testing.T) (vendor *gitserver.Repo, root string) {
	vendor = gitserver.New(t)
	content := files{shopRules: vendorsRules, "releases/shop/common/web.yaml": strings.Replace(configMap("web"), "name: a", "name: web", 1)}
	for _, v := range []string{"1.0.0", "2.0.0", "2.1.0", "3.0.0"} {
		content["releases/shop/"+v+"/a.yaml"] = configMap(v)
	}
	vendor.Commit(content)
	root = folderWith(t, files{
		shopRules:            "upstream: {catalog: {url: '" + vendor.URL + "'}}\n",
		"clusters/prod.yaml": "products: {shop: {version: 1.0.0}}\n",
	})
	_, err := upstream.Add(t.Context(), upstream.Request{Root: root, Product: "shop", Version: "1.0.0"})
	must(t, err)
	return vendor, root
}

func editFile(t *testing.T, root, name, old, replacement string) {
	t.Helper()
	must(t, os.WriteFile(filepath.Join(root, name), []byte(strings.Replace(contentOf(t, root)[name], old, replacement, 1)), 0o644))
}

func TestAVendorsNewStopAndWithdrawalReachACustomer(t *testing.T) {
	vendor, root := customer(t)
	editFile(t, root, shopRules, "maxMinors: 5\n", "maxMinors: 5\nnamespace: ours # Agreed with the platform team.\n")
	if added, _, change := run(t, root, Options{}); added != "3.0.0" || change.Paths[0].String() != "1.0.0 -> 3.0.0" {
		t.Fatalf("got %+v", change)
	}

	vendor.Commit(files{
		shopRules:                          strings.Replace(vendorsRules, "stable: 1.0.0", "stable: 3.0.0", 1) + "stops: [2.x]\n",
		"releases/shop/1.0.0/release.yaml": "withdrawn: Loses *orders*.\n",
		"releases/shop/2.1.0/release.yaml": "withdrawn: Does not start.\n",
		"releases/shop/3.0.0/release.yaml": "actions: [{name: own, job: m.yaml}, {name: shared, job: ../jobs/m.yaml}]\n",
		"releases/shop/3.0.0/m.yaml":       job("own"),
		"releases/shop/jobs/m.yaml":        job("shared"),
	})
	added, _, change := run(t, root, Options{Bump: "clusters/prod.yaml"})
	if added != "2.0.0" || change.Paths[0].String() != "1.0.0 -> 2.0.0 -> 3.0.0" {
		t.Errorf("got %+v", change)
	}
	var body strings.Builder
	Markdown(&body, []Change{change})
	if first, _, _ := strings.Cut(body.String(), "\n"); first != `**shop** 1.0.0 is withdrawn, and in use in prod: Loses \*orders\*.` {
		t.Errorf("the pull request says:\n%s", &body)
	}
	after := contentOf(t, root)
	rules := after[shopRules]
	if !strings.Contains(rules, "namespace: ours # Agreed") || !strings.Contains(rules, vendor.URL) || strings.Contains(rules, "channels") ||
		after["releases/shop/3.0.0/m.yaml"] != job("own") || after["releases/shop/jobs/m.yaml"] != job("shared") {
		t.Errorf("the repository has %q", after)
	}
	if run(t, root, Options{}); !maps.Equal(contentOf(t, root), after) {
		t.Error("a second run has changed something")
	}
}

func TestNewerRulesThatCannotBeTakenChangeNothing(t *testing.T) {
	for want, change := range map[string]files{
		"maxMinors: you have your own, and its makers now have 1": {shopRules: strings.Replace(vendorsRules, "maxMinors: 5", "maxMinors: 1", 1)},
		"shop 1.0.0 in the cluster prod would no longer render":   {"releases/shop/common/web.yaml": "not: a manifest"},
		"would move from the namespace shop to other":             {shopRules: vendorsRules + "namespace: other\n"},
		"cannot be read":      {shopRules: "stopz: [2.x]"},
		"do not fit your own": {shopRules: strings.Replace(vendorsRules, "name: own", "name: other", 1)},
		"needs releases/lib":  {"releases/shop/3.0.0/release.yaml": "components: [{name: own, path: ../../lib}]"},
	} {
		vendor, root := customer(t)
		editFile(t, root, shopRules, "maxMinors: 5\ndefaults:\n", "maxMinors: 9\ndefaults:\n  actions: [{name: ours, after: own, approval: Look.}]\n")
		vendor.Commit(change)
		before := contentOf(t, root)
		_, err := Update(t.Context(), Request{Root: root, Progress: func(string) {}}, Options{Bump: "clusters/prod.yaml"})
		if err == nil || !strings.Contains(err.Error(), want) || !maps.Equal(contentOf(t, root), before) {
			t.Errorf("want %q, got %v", want, err)
		}
		if strings.HasPrefix(want, "maxMinors") {
			_, _, kept := run(t, root, Options{KeepMine: true})
			if !strings.Contains(contentOf(t, root)[shopRules], "maxMinors: 9") || !strings.Contains(kept.Remarks()[0], want) {
				t.Errorf("got %+v", kept)
			}
		}
	}
}

func TestAMigrationThatOnlyOnePatchShipsIsAStop(t *testing.T) {
	repo := gitserver.New(t)
	repo.Commit(files{"elsewhere/a.yaml": configMap("moved")})
	repo.Git("tag", "v1.5.0")
	for _, tag := range []string{"v1.0.0", "v2.0.0", "v2.0.1", "v2.0.2", "v3.0.0"} {
		repo.Git("rm", "-rq", ".")
		content := files{"deploy/a.yaml": configMap(tag)}
		if tag == "v2.0.1" {
			content["deploy/release.yaml"] = "actions: [{name: migrate, from: <2.0.1, job: m.yaml}]"
			content["deploy/m.yaml"] = job("migrate")
		}
		repo.Commit(content)
		repo.Git("tag", tag)
	}
	if added, _, _ := run(t, following(t, "", "{url: '"+repo.URL+"', paths: [deploy]}", "1.0.0"), Options{}); added != "2.0.1 3.0.0" {
		t.Errorf("it added %s", added)
	}
}

func TestTheFirstSourceMayOnlyList(t *testing.T) {
	repo := tagged(t, configMap, []string{"v1.0.0"}, []string{"v1.1.0"})
	downloads := folderWith(t, files{"1.0.0.yaml": configMap("old"), "1.1.0.yaml": configMap("new")})
	root := following(t, "", "{url: '"+repo.URL+"', listOnly: true}, {url: '"+downloads+"/{{ .Version }}.yaml'}", "1.0.0")
	run(t, root, Options{})
	if added, _ := filepath.Glob(filepath.Join(root, "releases/shop/1.1.0/[^.]*")); len(added) != 1 || filepath.Base(added[0]) != "1.1.0.yaml" {
		t.Errorf("it added %q", added)
	}
	editFile(t, downloads, "1.1.0.yaml", "new", "other")
	if _, _, change := run(t, root, Options{}); !strings.Contains(strings.Join(change.Warnings, ""), "has changed 1.1.0") {
		t.Errorf("got %+v", change)
	}
}

func TestAVendorWithdrawsItsNewestAndRemovesItsOldest(t *testing.T) {
	vendor, root := customer(t)
	vendor.Commit(files{
		shopRules:                   vendorsRules + "stops: [2.0.x]\ndefaultsFor: [{versions: 2.0.x, actions: [{name: m, job: ../jobs/m.yaml}]}]\n",
		"releases/shop/jobs/m.yaml": job("shared"), "releases/shop/3.0.0/release.yaml": "withdrawn: Does not start.\n",
	})
	if added, _, _ := run(t, root, Options{}); added != "2.0.0 2.1.0" {
		t.Fatalf("it added %s", added)
	}
	vendor.Git("rm", "-rq", "releases/shop/1.0.0", "releases/shop/2.0.0", "releases/shop/jobs")
	vendor.Commit(files{shopRules: vendorsRules})
	_, _, change := run(t, root, Options{})
	if after := contentOf(t, root); change.Paths[0].String() != "1.0.0 -> 2.0.0 -> 2.1.0" ||
		!strings.Contains(after[shopRules], "../jobs/m.yaml") || after["releases/shop/jobs/m.yaml"] == "" {
		t.Errorf("got %+v, and %q", change, after)
	}
}

func TestTheUsersReleaseFileHidesNoRule(t *testing.T) {
	const rule = "defaultsFor: [{versions: 3.x, upgradeFrom: '>=2'}]\n"
	vendor, root := customer(t)
	run(t, root, Options{})
	must(t, os.WriteFile(filepath.Join(root, "releases/shop/3.0.0/release.yaml"), []byte("upgradeFrom: '>=1'"), 0o644))
	vendor.Commit(files{shopRules: vendorsRules + rule})
	_, err := upstream.Add(t.Context(), upstream.Request{Root: root, Product: "shop", Version: "2.0.0"})
	if err == nil || !strings.Contains(err.Error(), "3.0.0/release.yaml: upgradeFrom: you have your own") {
		t.Errorf("got %v", err)
	}

	repo := tagged(t, configMap, []string{"v1.0.0"}, []string{"v2.0.0"}, []string{"v3.0.0"})
	root = following(t, rule, "{url: '"+repo.URL+"', paths: [deploy]}", "1.0.0")
	must(t, os.WriteFile(filepath.Join(root, "releases/shop/1.0.0/release.yaml"), []byte("upgradeFrom: '>=0.9'"), 0o644))
	if added, _, _ := run(t, root, Options{}); added != "2.0.0 3.0.0" {
		t.Errorf("with an upgradeFrom to carry forward, it added %s", added)
	}
}

func TestAWithdrawalThatClosesThePathIsTaken(t *testing.T) {
	vendor, root := customer(t)
	vendor.Commit(files{shopRules: vendorsRules + "stops: [2.1.x]\n"})
	run(t, root, Options{})
	vendor.Commit(files{"releases/shop/2.1.0/release.yaml": "withdrawn: Corrupts orders.\n"})
	_, _, change := run(t, root, Options{Bump: "clusters/prod.yaml"})
	if len(change.Bumped) > 0 || !strings.Contains(strings.Join(change.Warnings, ""), "no path") ||
		!strings.Contains(contentOf(t, root)["releases/shop/2.1.0/release.yaml"], "withdrawn") {
		t.Errorf("got %+v", change)
	}
}

func TestAnEditedJobThatItsMakersRenameIsNeverLeftAsAManifest(t *testing.T) {
	const dir = "releases/shop/3.0.0/"
	vendor, root := customer(t)
	vendor.Commit(files{dir + "release.yaml": "actions: [{name: m, job: a-job.yaml}]", dir + "a-job.yaml": job("theirs")})
	run(t, root, Options{})
	editFile(t, root, dir+"a-job.yaml", "theirs", "ours")
	vendor.Git("mv", dir+"a-job.yaml", dir+"b-job.yaml")
	vendor.Commit(files{dir + "release.yaml": "actions: [{name: m, job: b-job.yaml}]"})
	_, err := Update(t.Context(), Request{Root: root, Progress: func(string) {}}, Options{KeepMine: true})
	if err == nil || !strings.Contains(err.Error(), "a-job.yaml: you have edited it") {
		t.Errorf("got %v", err)
	}
}
