package render

import (
	"fmt"
	"testing"

	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// fleet has clusters that inherit one entry. Each but the first two differs in something that a rendering may read.
var fleet = []string{
	"labels: {tier: a}", "labels: {tier: b}", "kubernetesVersion: 1.31.0", "apiVersions: [example.com/v1]",
	"mirrors: {docker.io: mirror.example.com}", "vars: {SITE: a}", "vars: {SITE: b}", "products: {shop: {values: {key: own}}}",
}

// renderFleet renders for each cluster of the fleet, with one cache. It checks each result against a rendering with none.
func renderFleet(t *testing.T, release files, entry string) (rendered []*Release) {
	t.Helper()
	all := release.with(files{"/stream.yaml": "vars: {SITE: none}\nproducts: {shop: {version: 1.0.0, " + entry + "}}"})
	for i, settings := range fleet {
		all[fmt.Sprintf("/clusters/c%d.yaml", i)] = "extends: ../stream.yaml\n" + settings
	}
	repository := catalog.Open(all.fs())
	product, err := repository.Product("shop")
	if err != nil {
		t.Fatal(err)
	}
	var cache Cache
	for i := range fleet {
		cluster, err := repository.Cluster(fmt.Sprint("c", i))
		if err != nil {
			t.Fatal(err)
		}
		in := Input{Files: repository.Files(), Release: product.Releases[0], Cluster: cluster, Entry: cluster.Entries[0]}
		alone := mustRender(t, in)
		in.Cache = &cache
		rendered = append(rendered, mustRender(t, in))
		equal(t, jsonOf(rendered[i]), jsonOf(alone))
	}
	return rendered
}

func TestClustersShareARenderingOnlyIfItIsTheSame(t *testing.T) {
	asking := configMap("a", `k: "{{ .Capabilities.KubeVersion }} {{ .Capabilities.APIVersions.Has "example.com/v1" }} {{ .Values.key }}"`)
	chart := files{"Chart.yaml": chartFile("app"), "templates/a.yaml": asking, "templates/b.yaml": configMap("b", "k: ${SITE}")}
	for name, test := range map[string]struct {
		release  files
		entry    string
		isShared bool
	}{
		"a chart":                           {release: chart, isShared: true},
		"an image":                          {release: withActions("- {name: a, job: job.yaml}").with(files{"job.yaml": job}), isShared: true},
		"variables":                         {release: chart, entry: "substitute: true"},
		"a template that reads the cluster": {release: files{"a.yaml.tmpl": configMap("a", `k: "{{ .Cluster.Name }}"`)}},
		"values that read the cluster": {release: chart.with(files{
			"release.yaml": `components: [{name: app, path: ., values: {key: "{{ .Cluster.Name }}"}}]`,
		})},
		"an action that reads the cluster": {release: withActions(`- {name: a, approval: "{{ .Cluster.Name }}"}`)},
	} {
		t.Run(name, func(t *testing.T) {
			rendered := renderFleet(t, test.release, test.entry)
			equal(t, rendered[0].original != nil && rendered[0].original == rendered[1].original, test.isShared)
		})
	}
}
